from dataclasses import replace

import streamlit as st

from fsmetrics.dashboard.forms.scoring import (
    new_data_form,
    show_unscored,
    student_choice,
    timing_controls,
)
from fsmetrics.dashboard.shell.loading import kept, table_of
from fsmetrics.dashboard.shell.messages import show_notes, show_warnings
from fsmetrics.dashboard.shell.navigation import go
from fsmetrics.dashboard.shell.state import manager, remember, workspace
from fsmetrics.dashboard.widgets.filters import choice, several
from fsmetrics.dashboard.widgets.models import open_model
from fsmetrics.dashboard.widgets.views import download, show_lead, show_view
from fsmetrics.deployment.recalibration import recalibrated
from fsmetrics.deployment.saved import NEEDS_REFIT
from fsmetrics.reporting.model_documents import check_files
from fsmetrics.reporting.outputs import zipped
from fsmetrics.reporting.views.model_check import check_view, checked_curves, checked_group_views, drift_view
from fsmetrics.storage.model_file import model_bytes
from fsmetrics.workflows.new_rows import new_rows
from fsmetrics.workflows.predict import evaluate_model

model = open_model("Check on new data")
st.write("Once new students' results are known, see whether the model still does as well as expected.")
saved, new = model.saved, new_data_form(model.saved, model.id, "with results")
with st.container(horizontal=True, vertical_alignment="bottom"):
    student, label = student_choice(saved, new), None
    if saved.record.label.column not in new.columns:
        label = choice(
            "Results are in", ["", *new.columns], lambda name: name or "Choose a column", "new-label"
        )
    given = {"student": student, **timing_controls(saved, model.id, new)}
    offered = [
        name for name in new.columns if name not in (saved.record.label.column, label, saved.student, student)
    ]
    usual = [report.by for report in saved.expected.groups if report.by in offered] if saved.expected else []
    groups = several(
        "Groups to compare", offered, key="check-groups", usual=usual, placeholder="None", width=360
    )
    if st.button("Check it", type="primary"):
        st.session_state["checked"] = (model.id, new.sources)
if st.session_state.get("checked") != (model.id, new.sources):
    st.stop()

asked = (model.id, new.sources, given, label, groups)
with st.spinner("Checking"):
    checked = kept(
        lambda: evaluate_model(saved, new_rows(saved, new.sources, table_of, given), label, groups),
        "checked",
        asked,
        sources=new.sources.all,
    )
    scores = check_view(checked)
show_lead(scores.sentence)
hint = "It refits the intercept, and the slope if need be, on these rows. The old model stays."
if st.button(
    "Recalibrate, and save as a new model",
    type="primary" if checked.is_miscalibrated else "secondary",
    help=hint,
):
    content = model_bytes(recalibrated(checked, (new.sources.outcomes or new.sources.log).name))
    remember(
        model=manager().store(
            content, f"{workspace().entry(model.id).name}, recalibrated", None, kind="model"
        )
    )
    go("model")
show_warnings(checked.warnings, most=3)
show_view(replace(scores, sentence=""))
for view in checked_curves(checked):
    show_view(view)
if saved.record.training is None:
    st.info(NEEDS_REFIT)
else:
    show_view(drift_view(checked))
for view in checked_group_views(checked):
    show_view(view)
download("Download the tables and the report", "check.zip", lambda: zipped(check_files(checked)), repr(asked))
show_unscored(checked.unscored, repr(asked))
show_notes([note for note in checked.notes if note != NEEDS_REFIT])
