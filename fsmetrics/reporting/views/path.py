"""A search's path as a chart, and two of them side by side."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fsmetrics.errors import counted
from fsmetrics.reporting.charts.style import GREY, axis, distinct_labels, figure, label_axis, plain, scatter
from fsmetrics.reporting.views.view import View
from fsmetrics.results.record import Titles
from fsmetrics.results.run import Run
from fsmetrics.scoring.metrics import Metric
from fsmetrics.scoring.ranks import TIE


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
        seconds = distinct_labels([*visible["runner_up"].astype("str").fillna(""), *path["feature"]], 32)[
            : len(visible)
        ]
        layout["yaxis2"] = label_axis(seconds + blank, "Runner-up", overlaying="y", side="right")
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


def path_in_words(run: Run, **key: Any) -> pd.DataFrame:
    """One model's path, with discovered features by their descriptions."""
    path = run.path(**key)
    return path.assign(
        **{name: path[name].map(run.feature_titles, na_action="ignore") for name in ("feature", "runner_up")}
    )


def path_view(path: pd.DataFrame, metric: Metric) -> View:
    """`path` holds one model's rows of `paths.csv`."""
    return View(
        "path",
        "One search, step by step",
        f"{_ending(path, metric)} {_opening(path)}.",
        path_chart(path, metric),
        path,
        "Each step makes the change with the best inner score. A runner-up close behind means that the "
        "choice was nearly a tie.",
    )


def _opening(path: pd.DataFrame) -> str:
    actions = path.loc[path["step"] > 0, "action"]
    added, removed = int((actions == "add").sum()), int((actions == "remove").sum())
    if removed and not added:
        return f"This search began with all its candidates, and made {counted(removed, 'removal')}"
    taken_back = f" and {counted(removed, 'removal')}" if removed else ""
    return f"This search began with '{path['feature'].iloc[0]}', and made {counted(added, 'addition')}{taken_back}"


def _ending(path: pd.DataFrame, metric: Metric) -> str:
    kept, merits = path[path["kept"]].iloc[-1], metric.sign * path["inner_score"]
    if pd.isna(kept["inner_score"]):
        return f"The inner {metric.title} was undefined, so it kept the subset of step {kept['step']}."
    score = f"inner {metric.title} of {kept['inner_score']:.3f}"
    if metric.sign * kept["inner_score"] >= merits.max() - TIE:
        return f"The search kept the features of step {kept['step']}, where it had its best {score}."
    best = path.loc[merits.idxmax()]
    return (
        f"It kept the subset of step {kept['step']}, with an {score}, since the run's settings "
        f"prefer it to the larger one of step {best['step']} ({best['inner_score']:.3f})."
    )


def _move(path: pd.DataFrame, step: int, with_fate: bool = True) -> str:
    rows = path[path["step"] == step]
    if rows.empty:
        return "has stopped"
    row = rows.iloc[0]
    if with_fate and not row["kept"]:
        return f"tries {'removing' if row['action'] == 'remove' else 'adding'} '{row['feature']}' (not kept)"
    return f"{'removes' if row['action'] == 'remove' else 'adds'} '{row['feature']}'"


def _moves(titles: Titles, paths: tuple[pd.DataFrame, ...], step: int) -> str:
    return ", and ".join(f"{titles[path['metric'].iloc[0]]} {_move(path, step)}" for path in paths)


def parting_step(first: pd.DataFrame, second: pd.DataFrame) -> int | None:
    steps = range(1, min(first["step"].max(), second["step"].max()) + 1)
    return next((step for step in steps if _move(first, step, False) != _move(second, step, False)), None)


def parting_sentence(titles: Titles, first: pd.DataFrame, second: pd.DataFrame) -> str:
    if (step := parting_step(first, second)) is None:
        return "They take the same steps, for as long as both go on."
    return f"They part at step {step}: {_moves(titles, (first, second), step)}."


def step_sentence(titles: Titles, first: pd.DataFrame, second: pd.DataFrame, step: int) -> str:
    if step == 0:
        return "Step 0: neither search has taken a step yet."
    return f"Step {step}: {_moves(titles, (first, second), step)}."
