import streamlit as st

from fsmetrics.dashboard.forms.fit import flagging_controls
from fsmetrics.dashboard.forms.scoring import (
    new_data_form,
    show_unscored,
    student_choice,
    timing_controls,
)
from fsmetrics.dashboard.shell.loading import kept, table_of
from fsmetrics.dashboard.shell.messages import as_text, show_notes, show_warnings
from fsmetrics.dashboard.widgets.models import open_model, show_list
from fsmetrics.dashboard.widgets.views import download, show_lead
from fsmetrics.deployment.saved import NEEDS_REFIT
from fsmetrics.reporting.spreadsheet import csv_bytes
from fsmetrics.workflows.new_rows import new_rows
from fsmetrics.workflows.predict import predict_rows

model = open_model("List to act on")
saved, new = model.saved, new_data_form(model.saved, model.id, "to score")
with st.container(horizontal=True, vertical_alignment="bottom"):
    student = student_choice(saved, new)
    flagging = flagging_controls(saved.recipe.flagging, f"list-{model.id}", saved.outcome)
    given = {"student": student, **timing_controls(saved, model.id, new)}
    if st.button("Score it", type="primary"):
        st.session_state["scored"] = (model.id, new.sources)
if st.session_state.get("scored") != (model.id, new.sources):
    st.stop()

asked = (model.id, new.sources, given, flagging)
with st.spinner("Scoring"):
    scored = kept(
        lambda: predict_rows(saved, new_rows(saved, new.sources, table_of, given), flagging),
        "scored",
        asked,
        sources=new.sources.all,
    )
if scored.distrust:
    st.error(as_text(scored.distrust), icon=":material/report:")
show_warnings(scored.warnings, most=len(scored.warnings))
if saved.record.training is None:
    st.info(NEEDS_REFIT)
show_lead(scored.sentence)
st.markdown(as_text(scored.explanation))
download("Download the list", "list.csv", lambda: csv_bytes(scored.table), repr(asked), type="primary")
st.caption(
    "The file keeps your table's order, so that you can paste it beside your rows. It has the rank too."
)
show_list(scored.table)
show_unscored(scored.unscored, repr(asked))
show_notes([note for note in scored.notes if note != NEEDS_REFIT])
