"""The model that the Model pages show, its card, and its list to act on."""

from dataclasses import dataclass
from math import ceil
from typing import Any

import pandas as pd
import streamlit as st

from fsmetrics.dashboard.shell.loading import from_file
from fsmetrics.dashboard.shell.messages import as_text, failures_shown, show_notes, show_warnings
from fsmetrics.dashboard.shell.navigation import link, next_step
from fsmetrics.dashboard.shell.state import manager, page_view, remember, workspace
from fsmetrics.dashboard.widgets.filters import choice
from fsmetrics.dashboard.widgets.results import entry_titles, pick_by_address
from fsmetrics.dashboard.widgets.views import download, show_lead, show_view
from fsmetrics.dashboard.widgets.waiting import finished
from fsmetrics.deployment.doubts import without_shared_marks
from fsmetrics.deployment.fitted import holds_student_rows
from fsmetrics.deployment.reasons import REASONS
from fsmetrics.deployment.saved import NEEDS_REFIT, SavedModel
from fsmetrics.reporting.model_documents import card_file, card_html
from fsmetrics.reporting.views.model_card import card_sections, warnings_about
from fsmetrics.storage.model_file import read_model


@dataclass(frozen=True)
class ShownModel:
    id: str
    saved: SavedModel


def model_upload() -> None:
    with st.expander("Or open a saved model", icon=":material/upload:"), failures_shown():
        if file := st.file_uploader(
            "A model's file", key=f"model-file-{st.session_state.get('models opened')}"
        ):
            read_model(file.getvalue())
            remember(model=manager().store(file.getvalue(), file.name, None, kind="model"))
            st.session_state["models opened"] = file.file_id  # a new key empties the uploader
            st.rerun()


def model_titles() -> dict[str, str]:
    return entry_titles([entry for entry, _ in manager().listing() if entry.kind == "model"])


def picked_model(titles: dict[str, str]) -> ShownModel:
    """The page ends here until the model is fitted."""
    model_id = pick_by_address("Model", "model", titles, label_visibility="collapsed")
    if not finished(model_id):
        st.stop()
    page_view().subject = workspace().entry(model_id).name
    return ShownModel(model_id, from_file(read_model, workspace().result_path(model_id)))


def open_model(title: str) -> ShownModel:
    """The heading of a page that uses a model. The page ends here if there is none."""
    st.title(title, anchor=False)
    if not (titles := model_titles()):
        st.info("You have no model yet.")
        link("model", "Fit one from a run")
        model_upload()
        st.stop()
    shown = picked_model(titles)
    st.caption(as_text(shown.saved.sentence))
    return shown


def show_card(shown: ShownModel) -> None:
    saved = shown.saved
    show_lead(f"{saved.sentence} {saved.flagging_sentence()}")
    show_warnings(warnings_about(saved))
    if saved.record.training is None:
        st.info(NEEDS_REFIT)
    label = "Let me download it with the students' rows that it holds"
    may_leave = not holds_student_rows(saved.recipe.settings) or st.checkbox(
        label, key=f"with-rows-{shown.id}"
    )
    with st.container(horizontal=True):
        next_step("predict", "Get a list for new students")
        if may_leave:
            download(
                "Download the model", "model.zip", workspace().result_path(shown.id).read_bytes, shown.id
            )
        download("Download its card", "card.html", lambda: card_html(saved).encode(), shown.id)
        download("For Word", "card.docx", lambda: card_file(saved, "card.docx"), shown.id)
    for section in card_sections(saved):
        st.subheader(section.title, anchor=False)
        for paragraph in section.paragraphs:
            st.markdown(as_text(paragraph))
        if section.points:
            st.markdown("\n".join(f"- {as_text(point)}" for point in section.points))
        for view in section.views:
            show_view(view, titled=False)
    show_notes(saved.record.notes)


_ROWS_SHOWN = 20_000
_TEXT_WIDTH, _LETTER_WIDTH = 700, 6.5
"""In pixels: what the other columns leave of a page, and one letter."""
_FIRST = ("rank", "student", "line", "probability", "predicted", "prediction", "low", "high")
_PARTS = {"all": "Everyone", "flagged": "Flagged", "marked": "With a warning of their own"}


def show_list(table: pd.DataFrame) -> None:
    is_binary = "prediction" not in table
    table = table.assign(warning=without_shared_marks(table["warning"]))
    if is_binary:
        table = table.assign(predicted=table["predicted"].fillna(0) == 1)
    parts = {"all": table} | ({"flagged": table[table["predicted"]]} if is_binary else {})
    if len(marked := table[table["warning"] != ""]):
        parts["marked"] = marked
    of_levels = [name for name in table if name.startswith("probability_")]
    style: dict[str, Any] = {
        "widget": st.segmented_control,
        "required": True,
        "label_visibility": "collapsed",
    }
    part = choice(
        "Show", list(parts), lambda name: f"{_PARTS[name]} ({len(parts[name]):,})", "list-part", **style
    )
    rows = parts[part].sort_values("rank").head(_ROWS_SHOWN)

    is_named = "student" in table or "line" in table
    hidden = [name for name in ("warning", *REASONS) if (rows[name] == "").all()] + ["row"] * is_named
    order = [
        name
        for name in dict.fromkeys([*_FIRST, *of_levels, "warning", *REASONS, *table])
        if name in table and name not in hidden
    ]
    texts = [name for name in ("warning", *REASONS) if name in order]
    width = max(110, (_TEXT_WIDTH - 40 * len(of_levels)) // max(len(texts), 2))
    headings: dict[str, Any] = {
        "row": "Row",
        "rank": st.column_config.Column("Rank", width=55),
        "student": "Student",
        "line": "Line in the file",
        "probability": st.column_config.NumberColumn("Probability", format="%.3f", width=90),
        "predicted": st.column_config.Column("Flagged", width=70),
        "prediction": "Prediction"
        if of_levels
        else st.column_config.NumberColumn("Prediction", format="%.2f"),
        **{name: st.column_config.NumberColumn(name.capitalize(), format="%.2f") for name in ("low", "high")},
        **{
            name: st.column_config.NumberColumn(name.removeprefix("probability_"), format="%.2f")
            for name in of_levels
        },
        **{name: st.column_config.Column(name.replace("_", " ").capitalize(), width=width) for name in texts},
    }
    longest = max((rows[name].str.len().max() for name in texts), default=0)
    # Streamlit wraps a cell's text only in a tall row.
    lines = min(5, ceil(longest * _LETTER_WIDTH / width))
    height = None if lines <= 1 else max(66, 22 * lines + 12)
    st.dataframe(
        rows[order],
        hide_index=True,
        column_config=headings,
        placeholder="–",
        row_height=height,
        height=min(560, 38 + (height or 35) * max(1, len(rows))),
    )
    reasons = (
        "A flagged row's reasons are the values that raise its score most"
        if is_binary
        else "A row's reasons are the values that raise a high prediction most, or lower a low one"
    )
    cut = f" Only the first {_ROWS_SHOWN:,} are shown; the download has all." * (
        len(parts[part]) > _ROWS_SHOWN
    )
    st.caption(
        f"Click a heading to sort. {reasons}, compared with "
        f"a typical student. They are associations, not causes.{cut}"
    )
