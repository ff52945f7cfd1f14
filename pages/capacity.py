import streamlit as st

from fsmetrics.dashboard.forms.fit import save_button
from fsmetrics.dashboard.shell.loading import kept
from fsmetrics.dashboard.shell.state import workspace
from fsmetrics.dashboard.widgets.controls import choice_of_model, show_footnotes
from fsmetrics.dashboard.widgets.filters import number
from fsmetrics.dashboard.widgets.results import open_run
from fsmetrics.dashboard.widgets.views import show_view
from fsmetrics.reporting.views.flagging import gains_view, reach_by_metric_view
from fsmetrics.results.flagging import usual_count
from fsmetrics.scoring.decision_rule import DecisionRule
from fsmetrics.workflows.from_run import ModelChoice

shown = open_run("Capacity", partial=False)
run = shown.run
with st.container(horizontal=True):
    label = f"{run.unit.capitalize()} that staff can contact"
    contacted = number(label, 1, run.tested_rows, usual_count(run), 1, "contacts", typed=True, width=230)
    model = choice_of_model(shown)
show_view(gains_view(run, model, contacted), run.titles, titled=False)
classifier, averaging, metric = model
picked = ModelChoice(run.classifiers[classifier], run.averagings[averaging], run.metrics[metric])
save_button(shown, picked, DecisionRule(capacity=contacted))
with st.spinner("Resampling students for the intervals"):
    by_metric = kept(
        lambda: reach_by_metric_view(run, contacted), "reach", workspace().name, shown.id, contacted
    )
show_view(by_metric, run.titles)
show_footnotes(run)
