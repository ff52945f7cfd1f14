"""One search, step by step."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fsmetrics.reporting.charts.style import GREY, axis, distinct_labels, figure, label_axis, plain, scatter
from fsmetrics.scoring.metrics import Metric


def path_chart(
    path: pd.DataFrame, metric: Metric, *, shown: int | None = None, room: int = 0, runners_up: bool = True
) -> go.Figure:
    """`path` holds one model's rows of `paths.csv`. Steps past `shown` stay hidden, and `room` lines charts up."""
    room = max(room, len(path))
    path, colour = path.reset_index(drop=True), metric.colour
    visible = path.iloc[:shown]
    kept = int(path["kept"].sum())

    def points(rows: pd.DataFrame, name: str, column: str = "inner_score", **style: Any) -> dict[str, Any]:
        mode = "lines+markers" if "line" in style else "markers"
        return scatter(mode, rows[column], rows.index, name=name, hovertemplate="%{x:.4f}", **style)

    hollow = {"symbol": "circle-open", "size": 11, "color": colour, "line": {"width": 2}}
    traces = [
        points(
            visible[:kept], "Up to the subset kept", line={"color": colour, "width": 3}, marker={"size": 11}
        ),
        points(visible[kept - 1 :], "Tried after it", line={"color": colour, "dash": "dot"}, marker=hollow),
        points(
            visible[kept - 1 : kept], "Subset kept", marker={"symbol": "star", "size": 22, "color": colour}
        ),
    ]
    blank = [""] * (room - len(visible))
    title = "Feature added or removed" if (path["action"] == "remove").any() else "Feature added"
    layout = {"yaxis": label_axis(_step_labels(path)[:shown] + blank, title)}
    if runners_up:
        cross = {"symbol": "x-thin-open", "size": 9, "color": GREY, "line": {"width": 2}}
        traces.append(points(visible, "Runner-up", "runner_up_score", marker=cross, yaxis="y2"))
        rivals = distinct_labels([*visible["runner_up"].fillna(""), *path["feature"]], 32)[: len(visible)]
        layout["yaxis2"] = label_axis(rivals + blank, "Runner-up", overlaying="y", side="right")
    scores = path[["inner_score", "runner_up_score"] if runners_up else ["inner_score"]].to_numpy(dtype=float)
    low, high = (np.nanmin(scores), np.nanmax(scores)) if np.isfinite(scores).any() else (0, 1)
    margin = 0.08 * (high - low) or 0.01
    x_axis = axis(f"Inner {plain(metric.title)}", range=[low - margin, high + margin], showgrid=True)
    return figure(traces, 150 + 32 * room, xaxis=x_axis, showlegend=runners_up, **layout)


def _step_labels(path: pd.DataFrame) -> list[str]:
    removes = path["action"] == "remove"
    labels = [
        f"{step}. {'<b>remove</b> ' * is_removal}{name}"
        for step, name, is_removal in zip(
            path["step"], distinct_labels(path["feature"]), removes, strict=True
        )
    ]
    return ["0. All features", *labels[1:]] if len(path) > 1 and removes.iloc[1:].all() else labels


def mark_row(chart: go.Figure, row: int) -> None:
    chart.add_hrect(row - 0.5, row + 0.5, fillcolor=GREY, opacity=0.25, line_width=0, layer="below")
