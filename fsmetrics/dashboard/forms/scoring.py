"""Choose the new rows for a saved model."""

from dataclasses import dataclass

import pandas as pd
import streamlit as st

from fsmetrics.dashboard.forms.log import log_form
from fsmetrics.dashboard.shell.messages import as_text
from fsmetrics.dashboard.widgets.filters import choice
from fsmetrics.dashboard.widgets.views import download
from fsmetrics.deployment.saved import SavedModel
from fsmetrics.discovery.tables import LogTables
from fsmetrics.reporting.spreadsheet import csv_bytes
from fsmetrics.tables.ids import guess_student
from fsmetrics.tables.sources import Sources

_UNSCORED_SHOWN = 10_000


@dataclass(frozen=True)
class NewData:
    sources: Sources
    tables: LogTables

    @property
    def columns(self) -> list[str]:
        """Of the table whose rows are scored."""
        return list(
            dict.fromkeys(name for t in self.tables.gradebooks or [self.tables.log] for name in t.kinds)
        )


def new_data_form(saved: SavedModel, model_id: str, purpose: str) -> NewData:
    """The page ends here until the tables can be read. The list and the check share one choice of them."""
    from_log = saved.discovered is not None
    if from_log:
        st.caption(
            "This model reads a log. Under More tables, give it the roster and any lookups, as in training."
        )
    label, current = (
        f"a {'log' if from_log else 'table'} {purpose}",
        st.session_state.get(f"scored-{model_id}"),
    )
    sources, tables = log_form(label, f"score-{model_id}", current, from_log, saved.recipe.tables)
    st.session_state[f"scored-{model_id}"] = sources
    if sources is None or tables is None:
        st.stop()
    return NewData(sources, tables)


def student_choice(saved: SavedModel, new: NewData) -> str | None:
    """Asked only where the model doesn't know. None leaves it to the model."""
    if saved.discovered is not None or saved.student in new.columns:
        return None
    options, usual = ["", *new.columns], guess_student(new.tables.log)
    return choice("Student id", options, lambda name: name or "None", "new-student", usual) or None


def timing_controls(saved: SavedModel, model_id: str, new: NewData) -> dict[str, str | None]:
    """For a model that reads a log as of a time. Next year's date is not this year's."""
    if saved.discovered is None or (timing := saved.discovered.timing).as_of is None:
        return {}
    hint = "The model's scores hold only at the same point of a course as in training."
    as_of = st.text_input(
        "As of", timing.as_of, key=f"as-of-{model_id}", help=hint, width=200, persist_state="session"
    )
    if not timing.until or timing.until in new.columns or not new.tables.gradebooks:
        return {"as_of": as_of.strip() or None}
    until = st.selectbox(
        "Who has already left?",
        ["", *new.columns],
        None,
        lambda name: name or "Nobody",
        key=f"until-{model_id}",
        help=as_text(f"In training, the column '{timing.until}' said when a student left."),
        width=220,
    )
    return {"as_of": as_of.strip() or None, "until": until}


def show_unscored(unscored: pd.DataFrame, identity: str) -> None:
    if len(unscored):
        with st.expander(f"Not scored ({len(unscored):,})", icon=":material/person_off:"):
            st.dataframe(unscored.head(_UNSCORED_SHOWN).rename(columns=str.capitalize), hide_index=True)
            download("CSV", "unscored.csv", lambda: csv_bytes(unscored), identity, type="tertiary")
