import streamlit as st

from fsmetrics.dashboard.forms.fit import offer_to_keep
from fsmetrics.dashboard.shell.messages import show_glossary
from fsmetrics.dashboard.widgets.controls import model_choice, place_choice
from fsmetrics.dashboard.widgets.filters import number
from fsmetrics.dashboard.widgets.results import open_run
from fsmetrics.dashboard.widgets.views import show_lead, show_view
from fsmetrics.reporting.views.flagging import threshold_curves_view, threshold_scores_view
from fsmetrics.results.flagging import Thresholded
from fsmetrics.scoring.metrics import METRICS

shown = open_run("Threshold")
run = shown.run
with st.container(horizontal=True):
    model = Thresholded(run, **model_choice(shown), **place_choice(run))
threshold = number(
    "Flag a row when its probability is above", 0.0, 1.0, round(model.own_threshold, 2), 0.01, "threshold"
)
show_lead(model.sentence(threshold))

tp, fp, fn, tn = (int(cell[0]) for cell in model.confusion(threshold))
left, right = st.columns([2, 3])
with left:
    st.markdown(
        f"| | Is positive | Is negative |\n|---|--:|--:|\n| **Flagged** | {tp:,} found | {fp:,} false alarms |\n"
        f"| **Not flagged** | {fn:,} missed | {tn:,} cleared |"
    )
    st.metric("Predicted rate", f"{(tp + fp) / run.tested_rows:.1%}")
    st.metric("Base rate", f"{run.base_rate:.1%}")
with right:
    show_view(threshold_scores_view(model, threshold), titled=False)
offer_to_keep(shown, model, threshold)
show_view(threshold_curves_view(model, threshold))
show_glossary(list(METRICS))
