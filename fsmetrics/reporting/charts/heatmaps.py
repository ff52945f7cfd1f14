"""A table of numbers as coloured cells."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from fsmetrics.reporting.charts.style import BETTER_IS_DARKER, distinct_labels, figure, label_axis


def heatmap(
    shades: pd.DataFrame, texts: pd.DataFrame, x_title: str, y_title: str, hints: pd.DataFrame | None = None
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
        "colorscale": BETTER_IS_DARKER,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
        "text": np.asarray(texts).tolist(),
        "texttemplate": "%{text}",
        "textfont": {"size": 15, "color": "black"},
        "hovertext": hover.tolist(),
        "hoverinfo": "text",
    }
    x_axis = label_axis(columns, x_title, downward=False, side="top", fixedrange=True)
    return figure(
        [cells], 110 + 36 * len(rows), xaxis=x_axis, yaxis=label_axis(rows, y_title, fixedrange=True)
    )
