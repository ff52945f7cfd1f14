import streamlit as st

from fsmetrics.dashboard.shell.navigation import next_step
from fsmetrics.dashboard.widgets.controls import scoped, show_footnotes
from fsmetrics.dashboard.widgets.filters import choice
from fsmetrics.dashboard.widgets.results import open_run
from fsmetrics.dashboard.widgets.views import show_view
from fsmetrics.reporting.views.ranks import baselines_view, mean_rank_view, ranks_view, run_rank_by_view

whole = open_run("Ranks").run
with st.container(horizontal=True):
    run = scoped(whole)
    raw_scores = choice("Show", ["Ranks", "Raw scores"]) == "Raw scores"
show_view(ranks_view(run, raw_scores), run.titles, titled=False)
show_view(mean_rank_view(run), run.titles)
for column, names in (("classifier", run.classifiers), ("averaging", run.averagings)):
    if len(names) > 1:
        show_view(run_rank_by_view(run, column), run.titles)
st.subheader("Is selection better than none?", anchor=False)
scorer = choice("Evaluation metric", run.reported, run.titles.__getitem__, "judged-by", run.usual_scorer)
show_view(baselines_view(run, scorer), run.titles, titled=False)
next_step("calibration", "See the calibration")
show_footnotes(whole)
