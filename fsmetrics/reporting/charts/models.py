"""A saved model's figures."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fsmetrics.reporting.charts.style import ACCENT, GREY, axis, figure, label_axis, scatter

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
