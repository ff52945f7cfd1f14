"""Sliding windows against the diagonal."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from fsmetrics.arrays import Flags, Floats
from fsmetrics.reporting.charts.style import GREY, axis, figure, scatter
from fsmetrics.scoring.calibration import calibration_windows

_POINTS_PER_LINE = 60
_COLUMNS = 3


@dataclass(frozen=True)
class Panel:
    title: str
    colour: str
    probabilities: Floats
    """Models by rows. Each model gets a line of its own, since pooling them would hide their errors."""


def window_points(labels: Flags, probabilities: Floats, window: int) -> np.ndarray:
    """Models by (mean probability, positive rate) by evenly spaced windows."""
    shown = np.unique(np.linspace(0, len(labels) - window, _POINTS_PER_LINE).astype(int))
    return np.array([np.array(calibration_windows(labels, row, window))[:, shown] for row in probabilities])


def calibration_panels(labels: Flags, panels: Sequence[Panel], window: int) -> go.Figure:
    columns = min(_COLUMNS, len(panels))
    rows = -(-len(panels) // columns)
    traces: list[dict[str, Any]] = []
    layout: dict[str, Any] = {"annotations": []}
    for number, panel in enumerate(panels):
        suffix = str(number + 1) if number else ""
        place = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}", "showlegend": False}
        points = window_points(labels, panel.probabilities, window)
        # A gap after each model's points lets one trace draw all its lines.
        x, y = (
            np.pad(points, ((0, 0), (0, 0), (0, 1)), constant_values=np.nan)
            .swapaxes(0, 1)
            .reshape(2, -1)
            .round(4)
        )
        diagonal = {"color": GREY, "dash": "dash", "width": 1.5}
        traces.append(scatter("lines", [0, 1], [0, 1], line=diagonal, hoverinfo="skip", **place))
        hover = "Mean probability %{x:.2f}<br>Share positive %{y:.2f}<extra></extra>"
        width, opacity = (2.5, 1.0) if len(points) < 4 else (1.2, 0.75)
        line = {"color": panel.colour, "width": width}
        traces.append(scatter("lines", x, y, line=line, opacity=opacity, hovertemplate=hover, **place))
        ticks = {"range": [-0.02, 1.02], "tickvals": [0, 0.5, 1]}
        layout[f"xaxis{suffix}"] = axis(
            "Mean probability" if number >= len(panels) - columns else "", **ticks
        )
        layout[f"yaxis{suffix}"] = axis("" if number % columns else "Share positive", **ticks)
        corner = {
            "xref": f"x{suffix} domain",
            "yref": f"y{suffix} domain",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
            "xanchor": "left",
        }
        layout["annotations"].append({"text": panel.title, "showarrow": False, **corner})
    grid = {"rows": rows, "columns": columns, "pattern": "independent", "xgap": 0.16, "ygap": 0.26}
    return figure(traces, 110 + 240 * rows, grid=grid, **layout)
