"""Views of one model for a paper: calibration, curves, net benefit, who was studied and the learning curve."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fsmetrics.errors import counted, joined
from fsmetrics.reporting.charts.style import ACCENT, GREY, ORANGE, axis, band, figure, scatter
from fsmetrics.reporting.views.view import View
from fsmetrics.results.learning_curve import LearningCurve
from fsmetrics.results.record import Titles
from fsmetrics.results.validation import Validation
from fsmetrics.scoring.outcome import Outcome
from fsmetrics.tables.grouping import FEWEST_STUDENTS
from fsmetrics.tables.participants import MOST_COLUMNS, Participants

_USUAL_RECALL, _NEGLIGIBLE = 0.8, 0.01


def _line(x: Any, y: Any, name: str, colour: str = ACCENT, dash: str = "solid") -> dict[str, Any]:
    style = {"color": colour, "dash": dash, "width": 2.5 if dash == "solid" else 1.8}
    return scatter("lines", x, y, name=name, line=style, hovertemplate="%{x:.2f}, %{y:.3f}")


def _chart(traces: list[dict[str, Any]], across: str, up: str, **more: Any) -> go.Figure:
    return figure(traces, 380, xaxis=axis(across, showgrid=True), yaxis=axis(up, showgrid=True, **more))


def validation_views(found: Validation | None, outcome: Outcome) -> list[View]:
    if found is None or not found.curves:
        return []
    views = [_calibration_view(found, outcome)] if "calibration" in found.curves else []
    return views + (
        [*_discrimination_views(found.curve("discrimination")), _decision_view(found.curve("decision"))]
        if outcome.is_binary
        else []
    )


def calibration_sentence(found: Validation) -> str:
    names = {
        "calibration_slope": "calibration slope",
        "calibration_intercept": "calibration intercept",
        "observed_expected": "ratio of observed to expected",
    }
    parts = [f"the {title} is {found.scores[name]}" for name, title in names.items() if name in found.scores]
    return f"With 95% confidence intervals, {joined(parts)}." if parts else ""


def _calibration_view(found: Validation, outcome: Outcome) -> View:
    table = found.curve("calibration")
    x, titles = (
        table["predicted"],
        ("Predicted probability", "Share positive") if outcome.is_binary else ("Prediction", "True mean"),
    )
    traces = [
        band(x, table["low"], table["high"]),
        _line(x, x, "Perfect", GREY, "dash"),
        _line(x, table["observed"], "This model"),
    ]
    caption = (
        "A true model has a slope of 1 and an intercept of 0. A slope below 1 means that its predictions are too "
        "extreme, and an intercept below 0 that they are too high. The curve is a restricted cubic spline, with its "
        f"95% confidence band.{' Levels count from 0.' * bool(outcome.levels)}"
    )
    return View(
        "calibration-curve",
        "Calibration curve",
        calibration_sentence(found),
        _chart(traces, *titles),
        table,
        caption,
    )


def _discrimination_views(table: pd.DataFrame) -> list[View]:
    at, rate = table[table["recall"] >= _USUAL_RECALL - 1e-9].iloc[0], table["precision"].iloc[-1]
    roc = [
        _line([0, 1], [0, 1], "Chance", GREY, "dash"),
        _line(np.r_[0, table["false_positive_rate"]], np.r_[0, table["recall"]], "This model"),
    ]
    precision = [
        _line([0, 1], [rate] * 2, "Chance", GREY, "dash"),
        _line(table["recall"], table["precision"], "This model"),
    ]
    opening = f"To find {at['recall']:.0%} of the positive rows, the model flags"
    return [
        View(
            "roc-curve",
            "ROC curve",
            f"{opening} {at['false_positive_rate']:.0%} of the negative ones.",
            _chart(roc, "False positive rate", "Recall"),
            table[["predicted_rate", "false_positive_rate", "recall"]],
            "Each point is one threshold. AUC is the area under the curve.",
        ),
        View(
            "precision-recall-curve",
            "Precision-recall curve",
            f"{opening} {at['predicted_rate']:.0%} of all rows, and {at['precision']:.0%} of those are positive.",
            _chart(precision, "Recall", "Precision", range=[0, 1.02]),
            table[["predicted_rate", "recall", "precision"]],
            f"Flagging at random has a precision of {rate:.0%}, the base rate.",
        ),
    ]


def useful_thresholds(table: pd.DataFrame) -> tuple[float, float] | None:
    """The longest stretch over which the model is ahead of flagging all and none."""
    is_ahead = table["net_benefit"] > table["flag_all"].clip(lower=0) + 1e-9
    stretches = table["threshold"][is_ahead].groupby((~is_ahead).cumsum()).agg(["min", "max", "size"])
    return None if stretches.empty else tuple(stretches.loc[stretches["size"].idxmax(), ["min", "max"]])


def _decision_view(table: pd.DataFrame) -> View:
    x, top, ends = table["threshold"], table["flag_all"].iloc[0], useful_thresholds(table)
    traces = [
        _line(x, table["flag_all"], "Flag all", ORANGE, "dash"),
        _line([0, 1], [0, 0], "Flag none", GREY, "dot"),
        _line(x, table["net_benefit"], "This model"),
    ]
    top = max(top, table["net_benefit"].max(), 0.01)
    where = f"at thresholds from {ends[0]:.2f} to {ends[1]:.2f}" if ends else "at no threshold"
    return View(
        "decision-curve",
        "Decision curve",
        f"On these rows, the model has more net benefit than flagging all or none {where}.",
        _chart(traces, "Threshold", "Net benefit", range=[-0.2 * top, 1.1 * top]),
        table,
        "Net benefit is the share of rows that are found, less the false positives at the threshold's odds. A "
        "threshold of 0.2 says that finding one is worth four false positives.",
    )


def learning_views(curve: LearningCurve | None, outcome: Outcome) -> list[View]:
    if curve is None:
        return []
    title, gain = outcome.quality_title, curve.gain
    table = pd.DataFrame(
        [(n, s.value, s.low, s.high) for n, s in zip(curve.students, curve.scores, strict=True)],
        columns=["students", outcome.quality, "low", "high"],
    )
    if gain.low > 0 and gain.value >= _NEGLIGIBLE:
        answer = "More students would probably help"
    else:
        answer = (
            "More students would add little"
            if gain.high < 2 * _NEGLIGIBLE
            else "It is not clear that more students would help"
        )
    points = _line(table["students"], table[outcome.quality], "This model") | {
        "mode": "lines+markers",
        "showlegend": False,
    }
    view = View(
        "learning-curve",
        "Would more students help?",
        f"{answer}: going from {curve.students[-2]:,} to {curve.students[-1]:,} changed {title} by {gain.value:+.3f} "
        f"(95% confidence interval {gain.low:+.3f} to {gain.high:+.3f}).",
        _chart(
            [band(table["students"], table["low"], table["high"]), points],
            "Students trained on",
            title[0].upper() + title[1:],
        ),
        table,
        f"{curve.model}, selected and fitted again on a part of each training set, and tested on the same rows. The "
        "next doubling usually adds less than the last. Any features from a log are not discovered again.",
    )
    return [view]


def participant_views(found: Participants | None, titles: Titles | None = None) -> list[View]:
    if found is None:
        return []
    counts, table = dict(found.flow), found.table
    sentence = f"Of {counted(counts['Rows read'], 'row')} read, {counts['Rows analysed']:,} were analysed."
    caption = (
        "Numbers are medians with their quartiles, and categories are counts of rows with their shares. The "
        f"ten commonest levels are named. A level or an outcome of under {FEWEST_STUDENTS} students is not shown."
        + f" These are the first {MOST_COLUMNS} columns of {found.columns:,}."
        * (found.columns > MOST_COLUMNS)
    )
    table = table.assign(Characteristic=table["Characteristic"].map(titles or Titles()))
    return [
        View(
            "flow",
            "From the file to the analysis",
            sentence,
            None,
            pd.DataFrame(found.flow, columns=["step", "count"]),
        ),
        View("participants", "Who was studied", "", None, table, caption),
    ]
