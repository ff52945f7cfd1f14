"""The map of a metric: its contours over ROC space, with a model's curve or one step's candidates on it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fsmetrics.arrays import Floats
from fsmetrics.engine.search.protocol import unpacked_points
from fsmetrics.engine.selection import PathStep
from fsmetrics.errors import joined
from fsmetrics.reporting.charts.style import BETTER_IS_DARKER, ORANGE, axis, figure, plain, scatter
from fsmetrics.reporting.views.view import View
from fsmetrics.results.recommendation.sentences import agreeing, in_turn
from fsmetrics.results.run import Run
from fsmetrics.scoring.metrics import Metric
from fsmetrics.scoring.roc_space import BestPoint, MetricMap, binormal_curve

HOW_TO_READ = (
    "Each point is a way to flag: higher finds more of the positive rows, and further right raises more false alarms. "
    "A line joins points with the same score, and darker is better."
)
_GRID = np.linspace(0.002, 0.998, 41)
_SYMBOLS = ("star", "diamond")
_INK = "#111111"


def map_chart(own: MetricMap, traces: Sequence[dict[str, Any]] = ()) -> go.Figure:
    """Its ground is pale in any theme, so what goes on it is dark."""
    contours = {
        "type": "contour",
        "x": _GRID,
        "y": _GRID,
        "z": own.at(_GRID, _GRID[:, None]).round(6),
        "colorscale": BETTER_IS_DARKER,
        "reversescale": not own.metric.lower_is_better,
        "showscale": False,
        "ncontours": 11,
        "contours": {"showlabels": True, "labelfont": {"color": _INK, "size": 12}},
        "line": {"color": "#5B7083", "width": 0.7},
        "hovertemplate": f"{plain(own.metric.title)} %{{z:.2f}}<extra></extra>",
    }
    shares = {"range": [-0.03, 1.03], "tickformat": ".0%", "showgrid": False, "fixedrange": True}
    layout = {"xaxis": axis("False positive rate", **shares), "yaxis": axis("Recall", **shares)}
    return figure([contours, *traces], 400, **layout, showlegend=bool(traces))


def _marked(points: Sequence[Sequence[float]], names: Sequence[str]) -> list[dict[str, Any]]:
    colours = (ORANGE, "#FFFFFF")
    return [
        scatter("markers", [point[0]], [point[1]], name=plain(name, 34), hoverinfo="name", cliponaxis=False)
        | {"marker": {"symbol": symbol, "size": size, "color": colour, "line": {"color": _INK, "width": 1.5}}}
        for point, name, symbol, colour, size in zip(points, names, _SYMBOLS, colours, (21, 13), strict=False)
    ]


def map_view(metric: Metric, base_rate: float, auc: float = 0.8) -> View:
    """With a made-up model's curve."""
    own, curve = MetricMap(metric, base_rate), binormal_curve(auc)
    best = own.best_on(*curve)
    sentence = f"For a model with an AUC of {auc:g}, {metric.title} is best when {_share(best)} are flagged."
    return replace(
        curve_views([own], curve)[0], name=f"map-of-{metric.name}", sentence=sentence, caption=HOW_TO_READ
    )


def curve_views(maps: Sequence[MetricMap], curve: tuple[Floats, Floats]) -> list[View]:
    """One or two metrics' maps, each with the curve and every metric's best point on it."""
    best = [own.best_on(*curve) for own in maps]
    names = [f"Best by {own.metric.title}" for own in maps]
    line = scatter("lines", *curve, showlegend=False, line={"color": _INK, "width": 2.5}, hoverinfo="skip")
    table = pd.DataFrame(best).assign(metric=[own.metric.name for own in maps])[
        ["metric", *BestPoint._fields]
    ]
    return [
        View(
            f"map-{number}",
            own.metric.title,
            "",
            map_chart(own, [line, *_marked(best, names)]),
            table,
            f"{own.metric.title} {'changes with' if own.follows_base_rate else 'is the same at'} "
            f"{'the' if own.follows_base_rate else 'every'} base rate.",
            facts=point,
        )
        for number, (own, point) in enumerate(zip(maps, best, strict=True), 1)
    ]


def best_points_sentence(views: Sequence[View]) -> str:
    """Of two of `curve_views`."""
    first, second = (view.title for view in views)
    one, other = (view.facts for view in views)
    if first == second or abs(one.predicted_rate - other.predicted_rate) < 0.005:
        titles = dict.fromkeys([first, second])
        return f"{joined(titles)} {agreeing(titles, 'is', 'are')} best when {_share(one)} of the rows are flagged."
    return (
        f"{first} is best when {_share(one)} of the rows are flagged, and {second} when {_share(other)} are. "
        f"For one more positive found, {first} accepts {_alarms(one)} there, and {second} {_alarms(other)}."
    )


def _share(point: BestPoint) -> str:
    return "under 1%" if 0 < point.predicted_rate < 0.005 else f"{point.predicted_rate:.0%}"


def _alarms(point: BestPoint) -> str:
    if point.exchange > 999:
        return "any number of false alarms"
    if point.exchange < 0.05:
        return "hardly a false alarm"
    count = f"{point.exchange:.{int(point.exchange < 10)}f}".removesuffix(".0")
    return f"{count} false alarm{'s' * (count != '1')}"


def parting_views(run: Run, metrics: Sequence[str], steps: Sequence[PathStep]) -> list[View]:
    """Two searches' candidates at one step, on the map of each metric that has one. The first view has the sentence."""
    clouds = [unpacked_points(step.candidates) for step in steps]
    if not all(map(len, clouds)):  # a run of an earlier release
        return []
    winners = np.array([cloud[0] for cloud in clouds])
    names = [f"{run.titles[metric]}: {step.feature}" for metric, step in zip(metrics, steps, strict=True)]
    table = pd.DataFrame(winners, columns=["false_positive_rate", "recall"])
    table = table.assign(metric=metrics, feature=[step.feature for step in steps])[
        ["metric", "feature", *table]
    ]
    maps = {
        n: MetricMap(run.metric(name), run.base_rate)
        for n, name in enumerate(metrics)
        if run.metric(name).of_counts
    }
    sentence, views = _parting_sentence(run, table, maps), list[View]()
    for number, own in maps.items():
        dots = scatter(
            "markers",
            *clouds[number].T,
            showlegend=False,
            hoverinfo="skip",
            marker={"color": _INK, "size": 5},
        )
        chart = map_chart(own, [dots, *_marked(winners.tolist(), names)])
        views.append(View(f"parting-{number + 1}", own.metric.title, sentence * (not views), chart, table))
    return views


def _parting_sentence(run: Run, table: pd.DataFrame, maps: dict[int, MetricMap]) -> str:
    places = ". ".join(
        f"{run.titles[row.metric]}'s choice finds {row.recall:.0%} of the positives and flags "
        f"{row.false_positive_rate:.0%} of the negatives"
        for row in table.itertuples()
    )
    reasons = []
    for number, title in enumerate(run.titles.of(table["metric"])):
        if (own := maps.get(number)) is None:
            reasons.append(f"{title} has no map: it goes by the probabilities, at no one threshold.")
            continue
        scores = own.at(table["false_positive_rate"], table["recall"].to_numpy())
        if own.metric.sign * (scores[number] - scores[1 - number]) < 0.005:
            reasons.append(
                f"On {title}'s map its choice is not clearly ahead, so small differences between folds decided."
            )
        else:
            reasons.append(
                f"{title} scores its own choice {scores[number]:.2f}, and the other {scores[1 - number]:.2f}."
            )
    return in_turn(f"{places}.", *reasons)
