import streamlit as st

from fsmetrics.dashboard.shell.navigation import next_step
from fsmetrics.dashboard.widgets.controls import show_footnotes
from fsmetrics.dashboard.widgets.filters import choice
from fsmetrics.dashboard.widgets.results import chosen_decision, open_run
from fsmetrics.dashboard.widgets.views import show_view
from fsmetrics.reporting.report import further_views
from fsmetrics.reporting.views.answers import size_views, which_metric_view
from fsmetrics.reporting.views.leaderboard import effects_view, leaderboard_view
from fsmetrics.reporting.views.ranks import baselines_view
from fsmetrics.reporting.views.recommended import recommended_views
from fsmetrics.reporting.views.verdict import classifier_verdicts_view, expected_view
from fsmetrics.reporting.views.view import View

run = open_run("Leaderboard").run
with st.container(horizontal=True, vertical_alignment="bottom"):
    decision = None if run.resamples is None else chosen_decision(run)
show_view(leaderboard_view(run, decision), run.titles, titled=False)
if decision is not None:
    if decision.recommended is not None:
        show_view(expected_view(decision), run.titles)
        if (row := decision.recommended.row).kind == "search":
            show_view(effects_view(run, row.classifier, row.averaging, row.metric), run.titles)
    if decision.recommended and st.toggle(
        "Its calibration, ROC, decision and learning curves"
        if run.outcome.is_binary
        else "Its calibration and learning curves",
        key="curves",
    ):
        for view in recommended_views(decision):
            show_view(view, run.titles)
    for view in (*size_views(decision), *further_views(run)):
        show_view(view, run.titles)
    show_view(which_metric_view(decision), run.titles)
    if decision.verdict.parts:
        show_view(classifier_verdicts_view(decision), run.titles)

caption = (
    "Averages over the classifiers. Mean rank is a metric's average place when the judges rank its models, from 0 "
    "for the best. CAL is the gap between predictions and what happened. "
) + (
    "The predicted rate is the share of rows flagged."
    if run.outcome.is_binary
    else "Spread is the predictions' standard deviation over the label's."
)
show_view(View("summary", "The four answers", "", None, run.summary, caption), run.titles)

st.subheader("Against the baselines", anchor=False)
judge = choice("Judged by", run.reported, run.titles.__getitem__, usual=run.usual_judge)
show_view(baselines_view(run, judge), run.titles, titled=False)
next_step("ranks", "See the ranks")
show_footnotes(run)
