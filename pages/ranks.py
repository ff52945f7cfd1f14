import streamlit as st

from fsmetrics.dashboard.shell.navigation import next_step
from fsmetrics.dashboard.widgets.controls import scoped, show_footnotes
from fsmetrics.dashboard.widgets.filters import choice
from fsmetrics.dashboard.widgets.results import open_run
from fsmetrics.dashboard.widgets.views import show_view
from fsmetrics.reporting.views.ranks import mean_rank_view, ranks_view, run_rank_by_view

whole = open_run("Ranks").run
with st.container(horizontal=True):
    run = scoped(whole)
    raw_scores = choice("Show", ["Ranks", "Raw scores"]) == "Raw scores"
show_view(ranks_view(run, raw_scores), run.titles, titled=False)
show_view(mean_rank_view(run), run.titles)
show_view(run_rank_by_view(run, "classifier"), run.titles)
show_view(run_rank_by_view(run, "averaging"), run.titles)
next_step("calibration", "See the calibration")
show_footnotes(whole)
