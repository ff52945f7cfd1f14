"""Show a saved model, and score a new file with it."""

import streamlit as st

from fsmetrics.dashboard.loading import kept
from fsmetrics.dashboard.log_form import log_form
from fsmetrics.dashboard.messages import as_text, show_notes
from fsmetrics.dashboard.views import download, show_lead, show_preview
from fsmetrics.reporting.spreadsheet import csv_bytes
from fsmetrics.results.model import SavedModel
from fsmetrics.workflows.predict import predict_rows


def describe_model(saved: SavedModel) -> None:
    show_lead(saved.sentence)
    st.markdown("\n".join(f"{number}. {as_text(text)}" for number, text in enumerate(saved.feature_texts, 1)))
    st.caption(as_text(saved.caveat))
    show_notes(saved.record.notes)


def scoring_form(saved: SavedModel, model_id: str) -> None:
    from_log = saved.discovered is not None
    if from_log:
        st.caption(
            "This model reads a log. Give it the same lookups as in training, and the gradebook if it "
            "uses that table's columns."
        )
    sources, tables = log_form(
        "a log to score" if from_log else "a table to score",
        "score",
        st.session_state.get("scored sources"),
        from_log,
    )
    st.session_state["scored sources"] = sources
    if sources is None or tables is None:
        return
    if st.button("Score it", type="primary"):
        st.session_state["scored"] = (model_id, sources)
    if st.session_state.get("scored") == (model_id, sources):
        with st.spinner("Scoring"):
            scored = kept(
                lambda: predict_rows(saved, tables), "scored", model_id, sources, sources=sources.all
            )
        show_lead(scored.sentence)
        show_preview(scored.table)
        download(
            "Download the scores",
            "scores.csv",
            lambda: csv_bytes(scored.table),
            f"{model_id} {sources}",
            type="primary",
        )
        show_notes(scored.notes)
