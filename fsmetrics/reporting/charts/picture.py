"""A chart as a picture, for a document that runs no script. Plotly's own export would need a browser."""

import html
import io
import re
from typing import Any

import numpy as np
import plotly.graph_objects as go

from fsmetrics.reporting.charts.style import ACCENT, GREY

WIDTH_INCHES = 6.2
_DASHES = {"dash": "--", "dot": ":", "dashdot": "-."}


def png_of(chart: go.Figure) -> bytes:
    """It draws lines, dots, bands, bars and heatmaps on one pair of axes."""
    from matplotlib.figure import Figure  # slow to import

    picture = Figure((WIDTH_INCHES, min(7, chart.layout.height / 115)), layout="constrained")
    axes = picture.add_subplot()
    for trace in chart.data:
        {"scatter": _scatter, "bar": _bars, "heatmap": _heatmap}[trace.type](axes, trace)
    for side, layout in (("x", chart.layout.xaxis), ("y", chart.layout.yaxis)):
        own = getattr(axes, f"{side}axis")
        own.set_label_text(_text(layout.title.text), fontsize=9)
        own.set_tick_params(labelsize=8)
        if layout.ticktext:
            own.set_ticks(layout.tickvals, list(map(_text, layout.ticktext)))
        if layout.range:
            getattr(axes, f"set_{side}lim")(*layout.range)
    axes.spines[["top", "right"]].set_visible(False)
    if axes.get_legend_handles_labels()[0]:
        picture.legend(loc="outside upper center", ncols=4, frameon=False, fontsize=8)
    picture.savefig(buffer := io.BytesIO(), format="png", dpi=200, metadata={"Software": None})
    return buffer.getvalue()


def _text(marked_up: str | None) -> str:
    """A dollar would start a formula."""
    return html.unescape(re.sub("<[^>]*>", "", (marked_up or "").replace("<br>", "\n"))).replace("$", r"\$")


def _scatter(axes: Any, trace: Any) -> None:
    x, y = np.array(trace.x, float), np.array(trace.y, float)
    label = _text(trace.name) if trace.showlegend is not False else ""
    if trace.fill:
        axes.fill(x, y, color=ACCENT, alpha=0.15, linewidth=0)
    elif "lines" in trace.mode:
        style = {"linestyle": _DASHES.get(trace.line.dash, "-"), "marker": "o" * ("markers" in trace.mode)}
        axes.plot(x, y, color=trace.line.color, label=label, markersize=4, **style)
    elif trace.mode == "markers":
        shape = {"line-ns-open": "|", "diamond": "D"}.get(trace.marker.symbol, "o")
        axes.scatter(x, y, 30, color=trace.marker.color or GREY, marker=shape, label=label, zorder=3)
    if trace.error_x.array is not None:
        lengths = np.nan_to_num([trace.error_x.arrayminus, trace.error_x.array]).clip(min=0)
        axes.errorbar(x, y, xerr=lengths, fmt="none", ecolor=trace.error_x.color or GREY, linewidth=1)


def _bars(axes: Any, trace: Any) -> None:
    rows = range(len(trace.x)) if trace.y is None else trace.y
    bars = axes.barh(rows, trace.x, 0.5, trace.base, color=trace.marker.color)
    if trace.text is not None:
        axes.bar_label(bars, list(map(_text, trace.text)), padding=3, fontsize=8)


def _heatmap(axes: Any, trace: Any) -> None:
    axes.imshow(np.array(trace.z, float), "Blues_r", vmin=-0.9, vmax=1, aspect="auto")
    for (row, column), text in np.ndenumerate(np.array(trace.text)):
        axes.text(column, row, _text(text), ha="center", va="center", fontsize=8)
