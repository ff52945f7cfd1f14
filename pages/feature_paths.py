import streamlit as st

from fsmetrics.dashboard.shell.messages import show_notes
from fsmetrics.dashboard.shell.navigation import next_step
from fsmetrics.dashboard.widgets.controls import model_choice, place_choice, show_footnotes
from fsmetrics.dashboard.widgets.results import open_run
from fsmetrics.dashboard.widgets.views import show_view
from fsmetrics.reporting.views.features import (
    feature_count_view,
    frequency_view,
    optimism_view,
    stability_view,
)
from fsmetrics.reporting.views.leaderboard import effects_view
from fsmetrics.reporting.views.path import path_view

shown = open_run("Feature paths")
run = shown.run
with st.container(horizontal=True):
    model, place = model_choice(shown), place_choice(run, with_fold=True)
path = run.path(**model, **place)
show_view(path_view(path, run.metric(model["metric"])), run.titles, titled=False)
descriptions = run.record.descriptions
show_notes(
    [f"{name}: {descriptions[name]}" for name in path["feature"] if name in descriptions],
    "The discovered features on this path",
    expanded=True,
)
show_view(effects_view(run, **model), run.titles)
for view in (frequency_view, feature_count_view, stability_view, optimism_view):
    show_view(view(run), run.titles)
next_step("export", "Get the report")
show_footnotes(run)
