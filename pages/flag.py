import streamlit as st

from fsmetrics.dashboard.forms.fit import save_button
from fsmetrics.dashboard.shell.loading import kept
from fsmetrics.dashboard.shell.messages import show_glossary
from fsmetrics.dashboard.shell.state import workspace
from fsmetrics.dashboard.widgets.controls import row_choice
from fsmetrics.dashboard.widgets.filters import number, part_choice
from fsmetrics.dashboard.widgets.results import open_run
from fsmetrics.dashboard.widgets.views import show_view
from fsmetrics.engine.settings import Settings
from fsmetrics.reporting.views.flagging import (
    cost_view,
    gains_view,
    reach_by_metric_view,
    threshold_curves_view,
    threshold_scores_view,
)
from fsmetrics.results.flagging import HeldOut, usual_count, whole_counts
from fsmetrics.scoring.decision_rule import DecisionRule, cost_threshold
from fsmetrics.scoring.metrics import METRICS
from fsmetrics.spec import settings_of
from fsmetrics.workflows.from_run import ModelChoice

shown = open_run("Whom to flag", partial=False)
run, settings = shown.run, shown.run.recipe.settings

with st.container(horizontal=True, vertical_alignment="bottom"):
    board, row = row_choice(shown)
    model, picked = HeldOut.of_row(board, row), ModelChoice(*row[:3])
    usual = "Capacity" if settings.capacity else "Cost" if settings.cost_ratio else "Threshold"
    way = part_choice("Flag by", ["Threshold", "Cost", "Capacity"], usual)
    if way == "Capacity":
        label = f"{run.unit.capitalize()} that staff can contact"
        contacted = number(label, 1, run.tested_rows, usual_count(run), 1, "contacts", typed=True, width=230)
    elif way == "Cost":
        declared = settings_of(Settings)["cost_ratio"]
        least, most = map(float, declared.bounds or ())
        ratio = number(
            declared.title, least, most, settings.cost_ratio or 5.0, 1.0, "cost", True, width=240, format="%g"
        )
        threshold = cost_threshold(ratio)
    else:
        label = "Flag a row when its probability is above"
        threshold = number(label, 0.0, 1.0, round(model.own_threshold, 2), 0.01, "threshold", width=320)

if way == "Capacity":
    show_view(gains_view(model, contacted), run.titles, titled=False)
    save_button(shown, picked, DecisionRule(capacity=contacted))
    with st.spinner("Resampling students for the intervals"):
        by_metric = kept(
            lambda: reach_by_metric_view(run, contacted), "reach", workspace().name, shown.id, contacted
        )
    show_view(by_metric, run.titles)
else:
    left, right = st.columns([3, 2], gap="medium")
    with left:
        show_view(
            cost_view(model, ratio) if way == "Cost" else threshold_curves_view(model, threshold),
            titled=False,
        )
    with right:
        tp, fp, fn, tn = whole_counts(model.counts(threshold))
        st.markdown(
            f"| | Is positive | Is negative |\n|---|--:|--:|\n| **Flagged** | {tp:,} found | {fp:,} false alarms |\n"
            f"| **Not flagged** | {fn:,} missed | {tn:,} cleared |"
        )
        with st.container(horizontal=True):
            st.metric("Predicted rate", f"{(tp + fp) / run.tested_rows:.1%}")
            st.metric("Base rate", f"{run.base_rate:.1%}")
        save_button(shown, picked, DecisionRule(threshold), ratio if way == "Cost" else None)
        st.caption(
            "Probabilities are those that the saved model would give, and counts are means over the repeats."
        )
    show_view(threshold_scores_view(model, threshold), run.titles)
show_glossary([*METRICS, *settings.formula_metrics], settings)
