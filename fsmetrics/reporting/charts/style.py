"""What every figure shares. Text and backgrounds are left to the page, so that light and dark themes both work."""

import html
import re
import textwrap
from collections import Counter
from collections.abc import Iterable
from typing import Any

import plotly.graph_objects as go

from fsmetrics.scoring.metrics import COST, METRICS, Metric, cost_metric
from fsmetrics.scoring.of_numbers import LEVEL_METRICS, MARK_METRICS

GREY = "#858585"
ACCENT, ORANGE = "#2B87C8", "#E69F00"
BETTER_IS_DARKER = [[0, "#3F92D2"], [0.5, "#B4D5EE"], [1, "#F7FAFC"]]
"""Black text is legible on all of it."""
BY_SIGN = [[0, "#5AA5DC"], [0.5, "#F7FAFC"], [1, "#EBA93A"]]
FONT_SIZE = 15


def plain(text: object, longest: int = 44) -> str:
    """Users' text for Plotly, which would read tags and templates in it."""
    text = str(text)
    return _escaped(text if len(text) <= longest else text[: longest - 1] + "…")


def distinct_labels(names: Iterable[object], longest: int = 44) -> list[str]:
    """Like `plain`, but a long name keeps the part that tells it from the others."""
    texts = [str(name) for name in names]
    labels = {text: _shortened(text, texts, longest) for text in texts}
    alike = Counter(labels.values())
    return [_escaped(text if alike[labels[text]] > 1 else labels[text]) for text in texts]


def _shortened(text: str, others: list[str], longest: int) -> str:
    if len(text) <= longest:
        return text
    shared = max((_shared_start(text, other) for other in others if other != text), default=0)
    head, rest = longest // 3, longest - longest // 3 - 2
    if shared < longest - rest // 2:
        return text[: longest - 1] + "…"
    start = min(shared - rest // 2, len(text) - rest)
    return f"{text[:head]}…{text[start : start + rest]}{'…' * (start + rest < len(text))}"


def _shared_start(text: str, other: str) -> int:
    return next(
        (n for n, (a, b) in enumerate(zip(text, other, strict=False)) if a != b), min(len(text), len(other))
    )


def is_wide(chart: go.Figure) -> bool:
    """Whether its labels or cells need more than a phone's width."""
    layout = chart.layout
    sides = [layout[name].ticktext or () for name in ("yaxis", "yaxis2") if name in layout]
    letters = sum(max((len(re.sub("<[^>]*>", "", label)) for label in side), default=0) for side in sides)
    has_panels = (layout.grid.columns or 1) > 1 or "xaxis3" in layout
    title = len(layout.xaxis.title.text or "") * bool(letters)
    return letters > 26 or letters + title > 58 or len(layout.xaxis.ticktext or ()) > 4 or has_panels


def chart_words(chart: go.Figure | None) -> str:
    """Its legend, and its axes' titles and labels."""
    if chart is None:
        return ""
    axes = chart.layout.xaxis, chart.layout.yaxis
    words = [
        *(trace.name for trace in chart.data if chart.layout.showlegend is not False),
        *(own.title.text for own in axes),
    ]
    return " ".join(filter(None, [*words, *(label for own in axes for label in own.ticktext or ())]))


def wrapped(text: str, width: int = 60) -> str:
    return "<br>".join(map(_escaped, textwrap.wrap(text, width)))


def _escaped(text: str) -> str:
    return html.escape(text, quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def metric_colour(name: str) -> str:
    known = {COST: cost_metric(1), **MARK_METRICS, **LEVEL_METRICS, **METRICS}
    return known[name].colour if name in known else Metric.colour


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


def band(x: Any, low: Any, high: Any) -> dict[str, Any]:
    """A confidence band, for under its line."""
    style = {"fill": "toself", "fillcolor": "rgba(43, 135, 200, 0.15)", "line": {"width": 0}}
    return scatter(
        "lines", [*x, *[*x][::-1]], [*high, *[*low][::-1]], **style, hoverinfo="skip", showlegend=False
    )
