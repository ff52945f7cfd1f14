"""What a check of a saved model found."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fsmetrics.deployment.evaluation import Checked
from fsmetrics.reporting.charts.style import ACCENT, GREY, axis, figure, label_axis, scatter
from fsmetrics.reporting.views.model_card import group_report_views
from fsmetrics.reporting.views.validation import validation_views
from fsmetrics.reporting.views.view import View

_APART = 0.16


def check_chart(scores: pd.DataFrame, titles: list[str]) -> go.Figure:
    """Each metric's score on the new rows, over the expected one. `scores` is as in scores.csv."""
    rows, traces = np.arange(len(scores)), []
    for name, columns, offset, colour, symbol in (
        ("On these rows", ["score", "low", "high"], -_APART, ACCENT, "circle"),
        ("Expected", ["expected", "expected_low", "expected_high"], _APART, GREY, "diamond"),
    ):
        value, low, high = scores[columns].to_numpy().T
        if np.isfinite(value).any():
            whiskers = {"array": high - value, "arrayminus": value - low, "color": colour, "width": 0}
            marker = {"color": colour, "symbol": symbol, "size": 11}
            hover = f"{name}: %{{x:.3f}}<extra></extra>"
            traces.append(
                scatter(
                    "markers",
                    value,
                    rows + offset,
                    name=name,
                    marker=marker,
                    error_x=whiskers,
                    hovertemplate=hover,
                )
            )
    return figure(
        traces, 130 + 38 * len(rows), xaxis=axis("Score"), yaxis=label_axis(titles), showlegend=True
    )


def check_view(checked: Checked) -> View:
    scores = checked.scores
    marked = [
        f"{scorer.title} (lower is better)" if scorer.lower_is_better else scorer.title
        for scorer in checked.tested.judges.values()
    ]
    caption = (
        "Lines are 95% confidence intervals, from resampling students. A change is called clear if it exceeds the two "
        "intervals' joint margin."
    )
    chart = check_chart(scores[: len(marked)], marked)
    return View("scores", "Scores, beside the expected ones", checked.sentence, chart, scores, caption)


def checked_curves(checked: Checked) -> list[View]:
    return validation_views(checked.tested.validation, checked.saved.outcome)


def checked_group_views(checked: Checked) -> list[View]:
    return group_report_views(checked.group_reports, "On these new rows.")


def drift_view(checked: Checked) -> View:
    drift = checked.drift
    table = drift.assign(
        feature=checked.saved.titles.of(drift["feature"]),
        drifted=drift["drifted"].map({True: "yes", False: "no"}),
    )
    caption = (
        "A column has drifted if its values differ from training by more than another sample of the same students "
        "would. Small changes can pass unseen in a small file, and a change in how features relate to the outcome "
        "shows only in the scores."
    )
    return View("drift", "Drift", checked.drift_sentence, None, table, caption)
