"""What every figure shares. Text and backgrounds are left to the page, so that light and dark themes both work."""

import html
import textwrap
from typing import Any

import plotly.graph_objects as go

from fsmetrics.scoring.metrics import METRICS, Metric

GREY = "#858585"
ACCENT = "#2B87C8"
BETTER_IS_DARKER = [[0, "#3F92D2"], [0.5, "#B4D5EE"], [1, "#F7FAFC"]]
"""Black text is legible on all of it."""
FONT_SIZE = 15


def plain(text: object, longest: int = 44) -> str:
    """Users' text for Plotly, which would read tags and templates in it."""
    text = str(text)
    return _escaped(text if len(text) <= longest else text[: longest - 1] + "…")


def wrapped(text: str, width: int = 60) -> str:
    return "<br>".join(map(_escaped, textwrap.wrap(text, width)))


def _escaped(text: str) -> str:
    return html.escape(text, quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def metric_colour(name: str) -> str:
    return METRICS[name].colour if name in METRICS else Metric.colour


def axis(title: str = "", **more: Any) -> dict[str, Any]:
    size = {"size": FONT_SIZE - 1}
    return {
        "title": {"text": title, "font": size},
        "tickfont": size,
        "automargin": True,
        "zeroline": False,
        **more,
    }


def label_axis(labels: list[str], title: str = "", downward: bool = True, **more: Any) -> dict[str, Any]:
    """Positions 0, 1, 2 … with these labels. Unlike a category axis, it keeps equal labels apart."""
    ends = [-0.5, len(labels) - 0.5]
    ticks = {"tickmode": "array", "tickvals": list(range(len(labels))), "ticktext": labels}
    return axis(
        title, **ticks, range=ends[::-1] if downward else ends, showgrid=False, ticklabelstandoff=6, **more
    )


def scatter(mode: str, x: Any, y: Any, **more: Any) -> dict[str, Any]:
    return {"type": "scatter", "mode": mode, "x": x, "y": y, **more}


def figure(traces: list[dict[str, Any]], height: int, **layout: Any) -> go.Figure:
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": {"size": FONT_SIZE - 1}}
    base = {
        "height": height,
        "font": {"size": FONT_SIZE},
        "margin": {"l": 10, "r": 20, "t": 40, "b": 10},
        "legend": legend,
    }
    return go.Figure({"data": traces, "layout": base | layout})


def svg_download(name: str) -> dict[str, Any]:
    """Plotly's toolbar with only its own download button, which needs no browser on the server."""
    options = {"format": "svg", "filename": name}
    return {
        "displaylogo": False,
        "responsive": True,
        "modeBarButtons": [["toImage", "resetScale2d"]],
        "toImageButtonOptions": options,
    }
