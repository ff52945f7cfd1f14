"""Choose the new rows for a saved model."""

from dataclasses import dataclass

import pandas as pd
import streamlit as st

from fsmetrics.dashboard.forms.log import log_form
from fsmetrics.dashboard.shell.loading import table_of
from fsmetrics.dashboard.widgets.filters import choice, switch
from fsmetrics.dashboard.widgets.views import download
from fsmetrics.deployment.saved import SavedModel
from fsmetrics.discovery.features.new_timing import Retiming
from fsmetrics.discovery.spec import LogSources, LogTables
from fsmetrics.reporting.spreadsheet import csv_bytes
from fsmetrics.tables.ids import guess_student
from fsmetrics.workflows.new_rows import AsWritten, read_new

_UNSCORED_SHOWN = 10_000


@dataclass(frozen=True)
class NewData:
    sources: LogSources
    tables: LogTables
    as_written: AsWritten

    @property
    def columns(self) -> list[str]:
        """Of the table whose rows are scored."""
        return list(
            dict.fromkeys(name for t in self.tables.gradebooks or [self.tables.log] for name in t.kinds)
        )


def new_data_form(saved: SavedModel, purpose: str) -> NewData:
    """The page ends here until the tables can be read. The list and the check share one choice of them."""
    from_log = saved.discovered is not None
    if from_log:
        st.caption(
            "This model reads a log. Give it the same lookups as in training, and the gradebook if it "
            "uses that table's columns."
        )
    label, current = f"a {'log' if from_log else 'table'} {purpose}", st.session_state.get("scored sources")
    sources, tables = log_form(label, "score", current, from_log)
    st.session_state["scored sources"] = sources
    if sources is None or tables is None:
        st.stop()
    return NewData(sources, *read_new(saved, sources, table_of))


def student_choice(saved: SavedModel, new: NewData) -> str | None:
    """Asked only where the model doesn't know. None leaves it to the model."""
    if saved.discovered is not None or saved.student in new.columns:
        return None
    options, usual = ["", *new.columns], guess_student(new.tables.log)
    return choice("Student id", options, lambda name: name or "None", "new-student", usual) or None


def retiming_controls(saved: SavedModel, model_id: str, with_until: bool) -> Retiming:
    """For a model that reads a log as of a time. Next year's date is not this year's."""
    if saved.discovered is None or (timing := saved.discovered.timing).as_of is None:
        return Retiming()
    hint = "The model's scores hold only at the same point of a course as in training."
    as_of = st.text_input(
        "As of", timing.as_of, key=f"as-of-{model_id}", help=hint, width=200, persist_state="session"
    )
    leaves_out = with_until and timing.until and switch("Leave out those who have left", key="list-until")
    return Retiming(as_of.strip() or None, until=timing.until if leaves_out else None)


def show_unscored(unscored: pd.DataFrame, identity: str) -> None:
    if len(unscored):
        with st.expander(f"Not scored ({len(unscored):,})", icon=":material/person_off:"):
            st.dataframe(unscored.head(_UNSCORED_SHOWN).rename(columns=str.capitalize), hide_index=True)
            download("CSV", "unscored.csv", lambda: csv_bytes(unscored), identity, type="tertiary")
