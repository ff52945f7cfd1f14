"""Views of one column's groups: for one choice of model, and across the selection metrics."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import cycle, product
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fsmetrics.arrays import Floats
from fsmetrics.reporting.charts.by_metric import add_reference, metric_chart
from fsmetrics.reporting.charts.style import ACCENT, GREY, axis, figure, label_axis, plain, scatter
from fsmetrics.reporting.views.view import View
from fsmetrics.results.groups.finding import gap_finding
from fsmetrics.results.groups.sliced import GAPS, Sliced, gaps_table, groups_table
from fsmetrics.results.recommendation.aims import aim_of
from fsmetrics.results.recommendation.decision import Decision, decision_of
from fsmetrics.results.recommendation.fairness import chance_gap, mean_gap, use_as_feature
from fsmetrics.results.recommendation.leaderboard import ModelRow
from fsmetrics.results.recommendation.sentences import in_turn, row_title
from fsmetrics.results.recommendation.verdict import Verdicts
from fsmetrics.results.record import Titles
from fsmetrics.results.run import Run
from fsmetrics.results.uncertainty.extremes import Contrast, contrast

_COLOURS = (ACCENT, "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#9981F9", "#9FB868", "#56B4E9")
_DASHES = ("solid", "dot", "dashdot", "longdash")
_BETWEEN_PANELS = 0.035


def group_panels(table: pd.DataFrame, panels: Mapping[str, str], of_shares: bool = True) -> go.Figure:
    """A panel for each column that `panels` gives a title, with a dot and its confidence interval for each group."""
    rows, traces, axes = np.arange(len(table)), [], {}
    labels = [
        f"{plain(name, 24)} ({count:,})" for name, count in zip(table["group"], table["rows"], strict=True)
    ]
    colours = [colour for colour, _ in zip(cycle(_COLOURS), rows)]
    for number, (name, title) in enumerate(panels.items(), 1):
        values, low, high = table[name], table[f"{name}_low"], table[f"{name}_high"]
        traces.append(
            scatter(
                "markers+text",
                values,
                rows,
                xaxis=f"x{number}",
                text=[f"{value:.2f}" for value in values],
                textposition="top center",
                marker={"color": colours, "size": 12},
                error_x={"array": high - values, "arrayminus": values - low, "color": GREY},
                hovertext=[f"{start:.2f} to {end:.2f}" for start, end in zip(low, high, strict=True)],
                hoverinfo="text",
                cliponaxis=False,
            )
        )
        domain = [(number - 1) / len(panels) + _BETWEEN_PANELS, number / len(panels)]
        ticks: dict[str, Any] = (
            {"range": [-0.03, 1.03], "tickvals": [0, 0.5, 1]} if of_shares else {"nticks": 4}
        )
        ticks["showgrid"] = True
        axes[f"xaxis{number}"] = axis(title, domain=domain, anchor="y", side="top", **ticks)
    return figure(traces, 100 + 52 * len(table), yaxis=label_axis(labels), showlegend=False, **axes)


def roc_chart(names: Sequence[str], curves: Floats) -> go.Figure:
    """`curves` is groups by equal strips of the false positive rate. A group with one class has none."""
    strips = curves.shape[1]
    x = np.r_[0, (np.arange(strips) + 0.5) / strips, 1]
    traces = [
        scatter("lines", x, np.r_[0, curve, 1], name=plain(name, 32), line={"color": colour, "dash": dash})
        for name, curve, (dash, colour) in zip(names, curves, product(_DASHES, _COLOURS), strict=False)
        if np.isfinite(curve).all()
    ]
    square: dict[str, Any] = {"range": [0, 1.01], "constrain": "domain", "showgrid": True}
    chart = figure(
        traces,
        440 + 24 * (len(traces) // 5),
        xaxis=axis("False positive rate", **square),
        yaxis=axis("Recall", scaleanchor="x", **square),
    )
    chart.update_layout(legend={"x": 0.5, "xanchor": "center"})
    return add_reference(chart, [0, 1], [0, 1], "Chance")


GAP_TITLES = {
    "recall": "Gap in recall",
    "false_alarm_rate": "Gap in false positive rate",
    "abroca": "ABROCA",
    "bias": "Gap in bias",
    "mae": "Gap in MAE",
}
_ERROR_PANELS = {"mean": "True mean", "predicted_mean": "Predicted mean", "bias": "Bias", "mae": "MAE"}
_PANELS = {
    "base_rate": "Base rate",
    "predicted_rate": "Flagged",
    "recall": "Recall",
    "false_alarm_rate": "False positive<br>rate",
    "auc": "AUC",
}
_NO_KEY = pd.DataFrame(index=[0])


def group_views(run: Run) -> list[View]:
    """For the report: every column, for the model in focus."""
    if not run.sliced:
        return []
    decision = decision_of(run)
    return [
        replace(view, name=f"{view.name}-{number}")
        for number, column in enumerate(run.sliced, 1)
        for view in (*model_views(decision, column), *gaps_by_metric_views(decision.evidence, column))
    ]


def figures_table(column: Sliced, choice: tuple[int, ...]) -> pd.DataFrame:
    """Means over the repeats."""
    figures = column.arrays.figures.mean(axis=0)[choice]
    return groups_table([replace(column, arrays=replace(column.arrays, figures=figures))], _NO_KEY).drop(
        columns="by"
    )


def sliced_in_focus(decision: Decision, column: Sliced) -> tuple[Sliced, ModelRow]:
    """The figures that hold the model in focus. An earlier run has the searches' alone."""
    if decision.focus.kind == "search" or column.baselines is None:
        return column, decision.search_in_focus
    return replace(column, arrays=column.baselines), decision.focus


def model_views(decision: Decision, column: Sliced) -> list[View]:
    """Each group's figures; then the gaps, and the ROC curves, where there are any."""
    run, (column, row) = decision.run, sliced_in_focus(decision, column)
    by, is_binary, choice = column.record.by, column.record.is_binary, decision.evidence.board.place_of(row)
    finding, table, model = (
        gap_finding(column, choice),
        figures_table(column, choice),
        f"For {row_title(run, row)}.",
    )
    explained = (
        "Recall is the share of positive rows that are flagged, and the false positive rate the "
        "share of negative ones. "
        f"The table adds CAL, for a group that fills one window of {run.recipe.settings.window} rows."
        if is_binary
        else "Bias is the predicted mean less the true one, and MAE the usual size of an error."
        + " Levels count from 0." * bool(run.outcome.levels)
    )
    stand_in = f"These figures are for {row_title(run, row)}. Add the groups again to get the model in focus."
    first = View(
        "groups",
        f"Results by {by}",
        in_turn(
            finding.sentence(),
            finding.note,
            *use_as_feature(run, by, row),
            stand_in * (row != decision.focus),
        ),
        group_panels(table, _PANELS if is_binary else _ERROR_PANELS, is_binary) if len(table) else None,
        table,
        in_turn(
            model,
            *(remark for remark in finding.remarks() if remark != finding.note),
            f"The bars are 95% confidence intervals, and brackets hold each group's rows. {explained}"
            * bool(len(table)),
        ),
    )
    if not finding.findable:
        return [first]
    return [
        first,
        _gaps_view(column, choice, model),
        *(_roc_views(column, choice, model) if is_binary else ()),
    ]


def _gaps_view(column: Sliced, choice: tuple[int, ...], model: str) -> View:
    table = gaps_table([column.of_choices([[place] for place in choice])], _NO_KEY).drop(columns="by")
    table = table.assign(
        measure=table["measure"].map(GAP_TITLES),
        smallest_findable=np.fmin.reduce(column.arrays.findable, axis=1),
    )
    return View(
        "gaps",
        f"Gaps by {column.record.by}",
        "",
        None,
        table,
        f"{model} A gap is the largest between any two groups in a repeat, averaged over the repeats. Chance is "
        f"its mean when students {'with the same label ' * column.record.is_binary}swap groups at random, "
        f"{column.record.permutations} times, and p is how often it is then as large. "
        "The adjusted p allows for everything that is compared, and decides whether a gap is found."
        + " The smallest findable gap is that of the pair that shows it best."
        * (len(column.record.names) > 2),
    )


def _roc_views(column: Sliced, choice: tuple[int, ...], model: str) -> list[View]:
    record, arrays, abroca = column.record, column.arrays, GAPS.index("abroca")
    gap, (_, chance, _) = arrays.gaps.mean(axis=0)[choice][abroca], arrays.gap_tests[choice][abroca]
    if np.isnan(gap):
        return []
    curves = arrays.curves[choice]
    middles = (np.arange(curves.shape[1]) + 0.5) / curves.shape[1]
    places = pd.MultiIndex.from_product([record.names, middles], names=["group", "false_alarm_rate"])
    between = "the two curves" if len(record.names) == 2 else "the two curves that lie furthest apart"
    view = View(
        "roc-by-group",
        f"ROC curves by {record.by}",
        f"The area between {between} (ABROCA) is {gap:.3f}. Chance alone gives {chance:.3f}, on average.",
        roc_chart(record.names, curves),
        places.to_frame(index=False).assign(recall=curves.ravel()),
        f"{model} Each curve runs through every threshold, and a higher one ranks its group better. The curves are "
        "smoothed and averaged over the repeats, so they may look closer than that area.",
    )
    return [view]


def gaps_by_metric_views(evidence: Verdicts, column: Sliced, measures: Sequence[str] = ()) -> list[View]:
    """Which selection metric widens or narrows the gaps. Empty where none is defined."""
    run, board, measures = evidence.run, evidence.board, measures or column.record.gaps
    measure = board.by_metric(mean_gap(board, [column], measures))
    if np.isnan(measure.values).all():
        return []
    table = measure.table("gap").assign(chance=chance_gap(column, measures))
    if len(measures) > 1:
        each = {f"{name}_gap": board.by_metric(mean_gap(board, [column], [name])).values for name in measures}
        table = table.assign(**each).rename(columns={"abroca_gap": "abroca"})
    table = table.assign(ruled_out=[name in evidence.ruled_out for name in run.metrics]).sort_values(
        "gap", kind="stable"
    )
    title = "Mean gap" if len(measures) > 1 else GAP_TITLES[measures[0]]
    quantity = title if title == "ABROCA" else title[0].lower() + title[1:]
    titles = Titles(run.titles | {name: f"{run.titles[name]} (ruled out)" for name in evidence.ruled_out})
    captions = [
        aim_of(run, "fair").meaning * (len(measures) > 1),
        "Chance is what the same models give when students swap groups at random.",
        "A model can close the gaps by telling no one apart, so a metric is ruled out if its "
        f"{run.outcome.quality_title} is at chance or clearly behind." * bool(evidence.ruled_out),
    ]
    view = View(
        "gaps-by-metric",
        f"Which metric narrows the gaps by {column.record.by}?",
        _ends_sentence(contrast(run, measure, evidence.ruled_out), contrast(run, measure), quantity),
        metric_chart(
            titles,
            table,
            "gap",
            f"{title} (lower is fairer)",
            bars=False,
            repeats=measure.repeats,
            marks={"chance": "Chance"},
        ),
        table,
        " ".join(filter(None, captions)),
    )
    return [view]


def _ends_sentence(competing: Contrast | None, every: Contrast | None, quantity: str) -> str:
    """A metric that is ruled out can't be the fairest, but it is named if it widens the gap most."""
    if competing is None or every is None:
        return "No metric's models beat chance, so their gaps say nothing of which is fairer."
    narrowest = competing.selecting_by("lowest")
    opening = "The" if competing.count == every.count else "Among the metrics whose models predict well, the"
    if competing.is_flat:
        text = f"{opening} {quantity} is {competing.low:.3f} when selecting by {narrowest}."
    else:
        text = (
            f"{opening} {quantity} is narrowest when selecting by {narrowest} ({competing.low:.3f}), and widest "
            f"by {competing.selecting_by('highest')} ({competing.high:.3f}). {competing.significance()}"
        )
    if set(every.highest).isdisjoint(competing.highest):
        text += f" It is {every.high:.3f} by {every.selecting_by('highest')}, which is ruled out."
    return text
