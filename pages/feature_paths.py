import streamlit as st

from fsmetrics.dashboard.shell.navigation import next_step
from fsmetrics.dashboard.widgets.controls import place_choice, show_footnotes
from fsmetrics.dashboard.widgets.focus import focus_control
from fsmetrics.dashboard.widgets.results import open_run
from fsmetrics.dashboard.widgets.views import show_view
from fsmetrics.reporting.views.features import (
    feature_count_view,
    frequency_view,
    optimism_view,
    stability_view,
)
from fsmetrics.reporting.views.path import path_in_words, path_view

run = open_run("Feature paths", partial=False).run
with st.container(horizontal=True):
    row, place = focus_control(run, searches_only=True).search_in_focus, place_choice(run)
path = path_in_words(run, classifier=row.classifier, averaging=row.averaging, metric=row.metric, **place)
show_view(path_view(path, run.metric(row.metric)), run.titles, titled=False)
for view in (frequency_view, feature_count_view, stability_view, optimism_view):
    show_view(view(run), run.titles)
next_step("why", "See why the metrics differ")
show_footnotes(run)
