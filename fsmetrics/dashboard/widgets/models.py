"""The model that the Model pages show, and its card."""

from dataclasses import dataclass

import streamlit as st

from fsmetrics.dashboard.shell.loading import from_file
from fsmetrics.dashboard.shell.messages import as_text, failures_shown, show_notes, show_warnings
from fsmetrics.dashboard.shell.navigation import link, next_step
from fsmetrics.dashboard.shell.state import manager, page_view, remember, workspace
from fsmetrics.dashboard.widgets.results import entry_titles, pick_by_address
from fsmetrics.dashboard.widgets.views import download, show_lead, show_view
from fsmetrics.dashboard.widgets.waiting import finished
from fsmetrics.deployment.saved import NEEDS_REFIT, SavedModel
from fsmetrics.reporting.model_documents import card_html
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
    with st.container(horizontal=True):
        next_step("predict", "Score new rows")
        download("Download the model", "model.zip", workspace().result_path(shown.id).read_bytes, shown.id)
        download("Download its card", "card.html", lambda: card_html(saved).encode(), shown.id)
    for section in card_sections(saved):
        st.subheader(section.title, anchor=False)
        for paragraph in section.paragraphs:
            st.markdown(as_text(paragraph))
        if section.points:
            st.markdown("\n".join(f"- {as_text(point)}" for point in section.points))
        for view in section.views:
            show_view(view, titled=False)
    show_notes(saved.record.notes)
