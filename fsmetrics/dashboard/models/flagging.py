"""Whom the model in focus flags: by a threshold, a cost or a capacity."""

import streamlit as st

from fsmetrics.dashboard.forms.fit import save_button
from fsmetrics.dashboard.shell.loading import kept
from fsmetrics.dashboard.shell.state import address, workspace
from fsmetrics.dashboard.widgets.filters import choice, number, part_choice
from fsmetrics.dashboard.widgets.results import ShownRun
from fsmetrics.dashboard.widgets.views import show_view
from fsmetrics.engine.settings import Settings
from fsmetrics.reporting.views.choice import model_in_focus
from fsmetrics.reporting.views.flagging import (
    cost_view,
    gains_view,
    reach_by_metric_view,
    threshold_curves_view,
    threshold_scores_view,
)
from fsmetrics.results.flagging import HeldOut, usual_count, whole_counts
from fsmetrics.scoring.decision_rule import DecisionRule, cost_threshold
from fsmetrics.spec import settings_of

_SHARE, _COUNT = "A share of each class", "A fixed number"


def show_flagging(shown: ShownRun) -> None:
    settings, model = shown.run.recipe.settings, model_in_focus(shown.run)
    usual = "Capacity" if settings.capacity else "Cost" if settings.cost_ratio else "Threshold"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        way, ratio = part_choice("Flag by", ["Threshold", "Cost", "Capacity"], usual, "flag-part"), None
        if way == "Capacity":
            capacity = _capacity(shown)
        elif way == "Cost":
            declared = settings_of(Settings)["cost_ratio"]
            least, most = map(float, declared.bounds or ())
            ratio = number(
                declared.title,
                least,
                most,
                settings.cost_ratio or 5.0,
                1.0,
                "cost",
                True,
                width=240,
                format="%g",
            )
            threshold = cost_threshold(ratio)
        else:
            label = "Flag a row when its probability is above"
            threshold = number(label, 0.0, 1.0, round(model.own_threshold, 2), 0.01, "threshold", width=320)
    if way == "Capacity":
        _show_capacity(shown, model, capacity)
    else:
        _show_threshold(shown, model, threshold, ratio)


def _capacity(shown: ShownRun) -> float:
    """A share is the usual one, since a count from this class could flag the whole of a smaller one."""
    run, is_count = shown.run, (shown.run.recipe.settings.capacity or 0) >= 1 or "contacts" in address()
    if (
        choice("Staff can contact", [_SHARE, _COUNT], key="capacity-as", usual=_COUNT if is_count else _SHARE)
        == _COUNT
    ):
        return number(
            run.unit.capitalize(), 1, run.tested_rows, usual_count(run), 1, "contacts", typed=True, width=160
        )
    usual = min(99.9, max(0.1, round(100 * run.capacity_share, 1)))
    return round(number("Percent", 0.1, 99.9, usual, 1.0, "percent", True, width=160, format="%g") / 100, 10)


def _show_capacity(shown: ShownRun, model: HeldOut, capacity: float) -> None:
    run = shown.run
    contacted = int(capacity) if capacity >= 1 else max(1, round(capacity * run.tested_rows))
    show_view(gains_view(model, contacted), run.titles, titled=False)
    save_button(shown, DecisionRule(capacity=capacity))
    with st.spinner("Resampling students for the intervals"):
        by_metric = kept(
            lambda: reach_by_metric_view(run, contacted), "reach", workspace().name, shown.id, contacted
        )
    show_view(by_metric, run.titles)


def _show_threshold(shown: ShownRun, model: HeldOut, threshold: float, ratio: float | None) -> None:
    run, (left, right) = shown.run, st.columns([3, 2], gap="medium")
    with left:
        show_view(
            threshold_curves_view(model, threshold) if ratio is None else cost_view(model, ratio),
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
        save_button(shown, DecisionRule(threshold), ratio)
        st.caption(
            "Probabilities are those that the saved model would give, and counts are means over the repeats."
        )
    show_view(threshold_scores_view(model, threshold), run.titles)
