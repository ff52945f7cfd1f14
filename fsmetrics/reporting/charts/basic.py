"""Bar charts and heatmaps."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fsmetrics.reporting.charts.by_metric import add_reference
from fsmetrics.reporting.charts.style import (
    BETTER_IS_DARKER,
    axis,
    distinct_labels,
    figure,
    label_axis,
    plain,
)

PALE_BLUE, PALE_ORANGE = "#7DB8E3", "#F0BC5E"
"""Black text is legible on both."""


def bar_chart(
    table: pd.DataFrame,
    colours: Mapping[str, str],
    title: str,
    *,
    rows_title: str = "",
    number_format: str = ".1%",
    stacked: bool = False,
    line: tuple[float, str] | None = None,
) -> go.Figure:
    """A bar for each column that has a colour. The scale is always 0 to 1, so that a change is seen as one."""
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "x": table[name],
            "name": name,
            "marker": {"color": colour},
            "texttemplate": f"%{{x:{number_format}}}",
            "insidetextfont": {"color": "black"},
            "textposition": "inside" if stacked else "outside",
            "insidetextanchor": "middle",
            "cliponaxis": False,
            "textangle": 0,
            "hovertemplate": f"%{{x:{number_format}}}",
            "showlegend": len(colours) > 1,
        }
        for name, colour in colours.items()
    ]
    ticks = ".0%" if "%" in number_format else ".1f"
    chart = figure(
        bars,
        130 + 60 * len(table),
        barmode="stack" if stacked else "group",
        uniformtext={"minsize": 13, "mode": "hide"},
        xaxis=axis(
            title, range=[0, 1.1], tickvals=[0, 0.2, 0.4, 0.6, 0.8, 1], tickformat=ticks, showgrid=True
        ),
        yaxis=label_axis([plain(name) for name in table.index], rows_title),
    ).update_layout(legend_traceorder="normal")
    return add_reference(chart, [line[0]] * 2, [-1, len(table)], line[1]) if line else chart


def heatmap(
    shades: pd.DataFrame,
    texts: pd.DataFrame,
    x_title: str,
    y_title: str,
    hints: pd.DataFrame | None = None,
    colours: Sequence[Any] = BETTER_IS_DARKER,
) -> go.Figure:
    """`shades` run from 0 (dark) to 1 (pale). Its index and columns are the labels, as plain text."""
    rows, columns = distinct_labels(shades.index), distinct_labels(shades.columns)
    hover = [[f"{row} / {column}: " for column in columns] for row in rows] + (
        texts if hints is None else hints
    ).to_numpy(dtype=object)
    cells = {
        "type": "heatmap",
        "z": shades.to_numpy(dtype=float),
        "zmin": 0,
        "zmax": 1,
        "colorscale": colours,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "text": np.asarray(texts).tolist(),
        "texttemplate": "%{text}",
        "textfont": {"size": 15, "color": "black"},
        "hovertext": hover.tolist(),
        "hoverinfo": "text",
    }
    on_two_lines = [name.replace(" ", "<br>", len(name) > 9) for name in columns]
    x_axis = label_axis(on_two_lines, x_title, downward=False, side="top", fixedrange=True)
    return figure(
        [cells], 110 + 36 * len(rows), xaxis=x_axis, yaxis=label_axis(rows, y_title, fixedrange=True)
    )
