"""Why a metric's models do what they do: the features, the threshold and the resampling."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fsmetrics.reporting.charts.by_metric import add_reference
from fsmetrics.reporting.charts.style import ACCENT, GREY, ORANGE, axis, figure, label_axis, plain, scatter
from fsmetrics.reporting.views.view import View
from fsmetrics.reporting.wording import TUNING_IS_EASY
from fsmetrics.results.causes import Stages, stages, usual_rule
from fsmetrics.results.recommendation.sentences import in_turn
from fsmetrics.results.run import Run
from fsmetrics.scoring.decision_rule import AT_BASE_RATE, TUNED

RATE = "predicted_rate"
RULE_TITLES = {0.5: "0.5", AT_BASE_RATE: "The base rate", TUNED: "Tuned"}
_RULE_WORDS = {
    0.5: "keeping the threshold at 0.5",
    AT_BASE_RATE: "a threshold at the base rate",
    TUNED: "a tuned threshold",
}
_COLOURS = {"features": ACCENT, "threshold": ORANGE, "resampling": "#009E73"}
_METHOD = (
    "Each step changes one thing, and is tested on unseen students. The features are those selected under this "
    "threshold. With SMOTE they are selected again, and the base rate is one half. The causes interact, so another "
    "order would share the change out differently. A small step may be sampling variation."
)


_LITTLE = 0.015


def causes_view(
    run: Run,
    metric: str,
    rule: str | float | None = None,
    quantity: str = RATE,
    classifier: str | None = None,
) -> View:
    """For a run with `cause_figures`. `quantity` is the predicted rate, or a metric that the run is scored by."""
    rule = usual_rule(run) if rule is None else rule
    found, title = stages(run, metric, rule, quantity, classifier), run.titles[metric]
    steps = [
        "All features, at 0.5",
        f"Features by {title}",
        f"Threshold: {RULE_TITLES[rule].lower()}",
        "SMOTE",
    ]
    table = pd.DataFrame({"step": steps, quantity: found, "change": [np.nan, *found.changes.values()]})
    is_easy = rule == TUNED and metric in ("recall", "precision")
    reads_none = f"{title} reads no threshold, so its tuned one is the base rate."
    caption = in_turn(
        TUNING_IS_EASY * is_easy,
        reads_none
        * (rule == TUNED and not run.metric(metric).uses_threshold and not run.recipe.settings.cost_ratio),
        _METHOD,
    )
    sentence, chart = _sentence(run, title, found, quantity), _waterfall(run, found, steps, quantity)
    return View(f"causes-{metric}", f"Why {title} does this", sentence, chart, table, caption, facts=found)


def _sentence(run: Run, title: str, found: Stages, quantity: str) -> str:
    if np.isnan(found).any():
        return f"{run.titles[quantity]} is undefined here."
    what, cause = (
        "the share flagged" if quantity == RATE else run.titles[quantity],
        max(found.changes, key=lambda name: abs(found.changes[name])),
    )
    step = found._fields.index(cause)
    before, after = (_text(value, quantity) for value in found[step - 1 : step + 1])
    if abs(found.changes[cause]) < _LITTLE:
        return (
            f"For {title}, {what} hardly changes: it starts at {_text(found.start, quantity)}, and ends "
            f"at {_text(found.resampling, quantity)}."
        )
    causes = {
        "features": "the selected features matter",
        "threshold": "the threshold matters",
        "resampling": "SMOTE matters",
    }
    return f"For {title}, {causes[cause]} most: {what} goes from {before} to {after}."


def _text(value: float, quantity: str) -> str:
    return f"{value:.0%}" if quantity == RATE else f"{value:.3f}"


def _axis(run: Run, quantity: str, opening: str = "") -> dict[str, Any]:
    title = "share flagged" if quantity == RATE else plain(run.titles[quantity])
    return axis(
        opening + title if opening else title[0].upper() + title[1:],
        showgrid=True,
        tickformat=".0%" if quantity == RATE else None,
    )


def _waterfall(run: Run, found: Stages, steps: list[str], quantity: str) -> go.Figure:
    labels = [
        f"{plain(step)}  <b>{_text(value, quantity)}</b>" for step, value in zip(steps, found, strict=True)
    ]
    bars = {
        "type": "bar",
        "orientation": "h",
        "base": [0, *found[:-1]],
        "x": [found.start, *found.changes.values()],
        "marker": {"color": [GREY, *_COLOURS.values()]},
        "width": 0.6,
        "hovertext": labels,
        "hoverinfo": "text",
        "showlegend": False,
    }
    marker = {"symbol": "line-ns-open", "size": 30, "color": GREY, "line": {"width": 3}}
    ends = scatter("markers", found, list(range(4)), marker=marker, showlegend=False, hoverinfo="skip")
    chart = figure([bars, ends], 300, xaxis=_axis(run, quantity), yaxis=label_axis(labels))
    if quantity == RATE:
        chart.update_layout(xaxis_range=[0, 1.02], showlegend=True)
        add_reference(chart, [run.base_rate] * 2, [-1, 4], f"Base rate {run.base_rate:.0%}")
    return chart


def all_causes_view(
    run: Run, rule: str | float | None = None, quantity: str = RATE, classifier: str | None = None
) -> View:
    rule = usual_rule(run) if rule is None else rule
    found = [stages(run, metric, rule, quantity, classifier) for metric in run.metrics]
    table = pd.DataFrame(
        {"metric": metric, "start": own.start, **own.changes, "end": own.resampling}
        for metric, own in zip(run.metrics, found, strict=True)
    )
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "x": table[name],
            "name": name.capitalize(),
            "marker": {"color": colour},
        }
        for name, colour in _COLOURS.items()
    ]
    labels = list(map(plain, run.titles.of(run.metrics)))
    chart = figure(
        bars,
        130 + 44 * len(labels),
        xaxis=_axis(run, quantity, "Change in "),
        yaxis=label_axis(labels, "Features selected by"),
    )
    spreads = [np.ptp([own[stage] for own in found]) for stage in (1, 2, 3)]
    gaps = [f"{100 * gap:.0f} points" if quantity == RATE else f"{gap:.3f}" for gap in spreads]
    what = "the share flagged" if quantity == RATE else run.titles[quantity]
    sentence = (
        f"The largest gap between two metrics in {what} is {gaps[0]} with a threshold of 0.5"
        + f", {gaps[1]} with {_RULE_WORDS[rule]}" * (rule != 0.5)
        + f", and {gaps[2]} with SMOTE."
    )
    is_telling = len(labels) > 1 and np.isfinite(spreads).all()
    return View(
        "causes-by-metric", "The causes, for every metric", sentence * bool(is_telling), chart, table, _METHOD
    )


def why_views(run: Run) -> list[View]:
    """For the report."""
    if run.cause_figures is None:
        return []
    return [all_causes_view(run), *(replace(causes_view(run, metric), caption="") for metric in run.metrics)]
