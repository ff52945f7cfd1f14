import streamlit as st

from fsmetrics.dashboard.controls import metric_choice, show_footnotes
from fsmetrics.dashboard.navigation import next_step
from fsmetrics.dashboard.results import open_run
from fsmetrics.dashboard.views import show_view
from fsmetrics.reporting.views.ranks import baselines_view
from fsmetrics.reporting.views.verdict import verdict_view
from fsmetrics.reporting.views.view import View
from fsmetrics.results.aims import AIMS

run = open_run("Which metric?").run
if run.resamples is not None:
    aim = st.segmented_control(
        "What matters most to you?",
        [name for name in AIMS if AIMS[name].is_offered(run.spec)],
        default="all-round",
        required=True,
        format_func=lambda name: AIMS[name].title,
    )
    show_view(verdict_view(run, aim), run.titles, titled=False)

caption = (
    "Mean rank is a metric's average place when every metric judges its models, from 0 for the best. CAL "
    "is the gap between "
    "probabilities and what happened. The predicted rate is the share of rows flagged."
)
show_view(View("summary", "The four answers", "", None, run.summary, caption), run.titles)

st.subheader("Against the baselines", anchor=False)
show_view(baselines_view(run, metric_choice(run, "Judged by", run.usual_judge)), run.titles, titled=False)
next_step("ranks", "See the ranks")
show_footnotes(run)
