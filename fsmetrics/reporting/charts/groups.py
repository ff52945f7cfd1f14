"""Figures that set groups of students side by side."""

from collections.abc import Mapping, Sequence
from itertools import cycle, product
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fsmetrics.arrays import Floats
from fsmetrics.reporting.charts.by_metric import add_reference
from fsmetrics.reporting.charts.style import ACCENT, GREY, axis, figure, label_axis, plain, scatter

_COLOURS = (ACCENT, "#E69F00", "#009E73", "#CC79A7", "#D55E00", "#9981F9", "#9FB868", "#56B4E9")
_DASHES = ("solid", "dot", "dashdot", "longdash")
_BETWEEN_PANELS = 0.035


def group_panels(table: pd.DataFrame, panels: Mapping[str, str]) -> go.Figure:
    """A panel for each column that `panels` gives a title, with a dot and its interval for each group."""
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
        ticks: dict[str, Any] = {"range": [-0.03, 1.03], "tickvals": [0, 0.5, 1], "showgrid": True}
        axes[f"xaxis{number}"] = axis(title, domain=domain, anchor="y", side="top", **ticks)
    return figure(traces, 100 + 52 * len(table), yaxis=label_axis(labels), showlegend=False, **axes)


def roc_chart(names: Sequence[str], curves: Floats) -> go.Figure:
    """`curves` is groups by equal strips of the false-alarm rate. A group with one class has none."""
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
        xaxis=axis("False-alarm rate", **square),
        yaxis=axis("Recall", scaleanchor="x", **square),
    )
    chart.update_layout(legend={"x": 0.5, "xanchor": "center"})
    return add_reference(chart, [0, 1], [0, 1], "Chance")
