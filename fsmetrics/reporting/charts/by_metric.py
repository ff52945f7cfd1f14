"""Figures with one row for each metric."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fsmetrics.arrays import Floats
from fsmetrics.reporting.charts.style import GREY, axis, figure, label_axis, metric_colour, plain, scatter
from fsmetrics.results.record import Titles

_BELOW = 0.38
_LINE_SYMBOLS = (
    "circle",
    "square",
    "diamond",
    "triangle-up",
    "cross",
    "x",
    "triangle-down",
    "star",
    "pentagon",
)
_MARK_SYMBOLS = ("diamond-open", "x-thin-open", "triangle-up-open")


def metric_chart(
    titles: Titles,
    table: pd.DataFrame,
    value: str,
    title: str,
    *,
    number_format: str = ".3f",
    bars: bool = True,
    repeats: Floats | None = None,
    marks: Mapping[str, str] | None = None,
    line: tuple[float, str] | None = None,
    rows_title: str = "Features selected by",
) -> go.Figure:
    """A bar or dot for each row of the table, with any `low` and `high` as an error bar.

    `repeats` is repeats by the table's index, `marks` gives a legend text to further columns, and `line` is a
    reference value with its text.
    """
    rows, values = np.arange(len(table)), table[value].to_numpy()
    labels = [
        f"{plain(titles[name])}  <b>{_number(v, number_format)}</b>"
        for name, v in zip(table["metric"], values, strict=True)
    ]
    colours = [metric_colour(name) for name in table["metric"]]
    hover = {"showlegend": False, "hovertext": labels, "hoverinfo": "text"}
    if bars:
        traces = [go.Bar(x=values, y=rows, orientation="h", marker_color=colours, width=0.5, **hover)]
    else:
        traces = [scatter("markers", values, rows, marker={"color": colours, "size": 15}, **hover)]
    if "low" in table:
        # Under a bar rather than on it, where its colour would hide them.
        lengths = {"array": table["high"] - values, "arrayminus": values - table["low"], "color": GREY}
        unlisted = {"hoverinfo": "skip", "showlegend": False}
        traces.insert(0, scatter("none", values, rows + _BELOW * bars, error_x=lengths, **unlisted))
    if repeats is not None and len(repeats) > 1:
        ticks = repeats[:, table.index]
        traces.append(
            _marks(ticks.ravel(), np.tile(rows + _BELOW, len(ticks)), "One repeat", "line-ns-open", 7)
        )
    for (column, text), symbol in zip((marks or {}).items(), _MARK_SYMBOLS, strict=False):
        traces.append(_marks(table[column].to_numpy(), rows, text, symbol, 11))
    if line is not None:
        style = {"color": GREY, "dash": "dash", "width": 2}
        traces.append(
            scatter("lines", [line[0]] * 2, [-1, len(rows)], name=line[1], line=style, showlegend=True)
        )
    x_axis = axis(title, showgrid=True, tickformat=".0%" if "%" in number_format else None)
    return figure(traces, 130 + 36 * len(table), xaxis=x_axis, yaxis=label_axis(labels, rows_title))


def _number(value: float, number_format: str) -> str:
    return "undefined" if np.isnan(value) else format(round(value, 12), number_format)


def _marks(x: Floats, y: np.ndarray, name: str, symbol: str, size: int) -> dict[str, Any]:
    marker = {"symbol": symbol, "size": size, "color": GREY, "line": {"width": 2, "color": GREY}}
    return scatter("markers", x, y, name=name, marker=marker, showlegend=True, hovertemplate="%{x:.3f}")


def metric_lines(
    titles: Titles, table: pd.DataFrame, x_title: str, y_title: str, *, x_format: str = "", y_format: str = ""
) -> go.Figure:
    """A line for each metric that is a column, against the index. Symbols tell them apart as well as colours."""
    traces = [
        scatter(
            "lines+markers" if len(table) < 20 else "lines",
            table.index,
            table[name],
            name=plain(titles[name]),
            line={"color": metric_colour(name), "width": 2.5},
            marker={"symbol": symbol, "size": 10},
        )
        for name, symbol in zip(table, cycle(_LINE_SYMBOLS))
    ]
    return figure(
        traces, 440, xaxis=axis(x_title, tickformat=x_format), yaxis=axis(y_title, tickformat=y_format)
    )


def add_reference(chart: go.Figure, x: Any, y: Any, name: str, dash: str = "dash") -> go.Figure:
    return chart.add_scatter(
        x=list(x), y=list(y), name=name, mode="lines", line={"color": GREY, "dash": dash, "width": 2}
    )
