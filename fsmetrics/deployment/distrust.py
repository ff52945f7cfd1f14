"""Whether drift moves the predictions so far that a list should not be trusted."""

import numpy as np
import pandas as pd

from fsmetrics.arrays import Floats
from fsmetrics.deployment.saved import SavedModel
from fsmetrics.deployment.summaries import QUANTILES, ColumnSummary
from fsmetrics.errors import counted
from fsmetrics.tables.features import feature_matrix

STRONG = 0.25
"""In standard deviations of the label."""
_ROWS = 500


def distrust(saved: SavedModel, columns: pd.DataFrame, drift: pd.DataFrame) -> str:
    """A sentence, or none. The drifted columns are put back as they were in training, and the rows scored again."""
    details = drift[drift["drifted"]].set_index("feature")["detail"]
    if details.empty:
        return ""
    model, random = saved.model, np.random.default_rng(0)
    columns = columns.iloc[random.permutation(len(columns))[:_ROWS]]
    matrix, owners = (
        feature_matrix(columns, model.features),
        np.array([feature.column for feature in model.features]),
    )
    as_trained, now = matrix.copy(), model.predict(matrix)
    for name in details.index:
        own, summary = owners == name, saved.latest_summaries[name]
        if summary.kind == "level":
            features = [feature for feature in model.features if feature.column == name]
            as_trained[:, own] = feature_matrix(
                _known_levels(columns[name], summary, random).to_frame(), features
            )
        else:
            as_trained[:, own] = _on_training_scale(matrix[:, own.argmax()], summary, random)[:, None]

    def moved(put_back: np.ndarray | bool) -> float:
        return float(np.abs(model.predict(np.where(put_back, as_trained, matrix)) - now).mean())

    if (shift := moved(True)) < STRONG * _label_spread(saved):
        return ""
    worst, others = max(details.index, key=lambda name: moved(owners == name)), len(details) - 1
    subject = f"With {counted(others, 'other drifted column')}, that" if others else "That"
    return (
        f"Don't rely on this list, as '{saved.titles[worst]}' has changed: {details[worst]}. {subject} moves a row's "
        f"{saved.outcome.what} by {shift:.2f} on average. Correct the column, or check the model on labelled rows "
        "like these and recalibrate it."
    )


def _on_training_scale(values: Floats, summary: ColumnSummary, random: np.random.Generator) -> Floats:
    """Each keeps its rank. Blanks beyond training's share get a random one."""
    ranks = (pd.Series(values).rank().to_numpy() - 0.5) / max(1, np.isfinite(values).sum())
    is_lost = np.isnan(values) & (random.random(len(values)) * np.isnan(values).mean() >= summary.missing)
    ranks = np.where(is_lost, random.random(len(values)), ranks)
    shares = [0.05 if share == 0 else 0.95 if share == 1 else share for share in QUANTILES.values()]
    ends = [summary.quantiles[name] for name in QUANTILES]
    # The extremes would stand for far too many rows, so the tails go on as the neighbouring tenths do.
    ends[0], ends[-1] = (
        max(ends[0], 1.5 * ends[1] - 0.5 * ends[2]),
        min(ends[-1], 1.5 * ends[-2] - 0.5 * ends[-3]),
    )
    return np.interp(ranks, shares, ends)


def _known_levels(column: pd.Series, summary: ColumnSummary, random: np.random.Generator) -> pd.Series:
    """Another mix of the known levels is no fault."""
    shares = np.array(list(summary.shares.values()))
    drawn = random.choice(list(summary.shares), len(column), p=shares / shares.sum())
    is_known = column.isin(list(summary.shares)) | (
        column.isna() & (column.isna().mean() <= 2 * summary.missing)
    )
    return column.astype("str").where(is_known, drawn)


def _label_spread(saved: SavedModel) -> float:
    if saved.outcome.is_binary:
        return float(np.sqrt(saved.base_rate * (1 - saved.base_rate)))
    if saved.outcome.levels or (summary := saved.record.label.summary) is None:
        return len(saved.outcome.levels) / 4
    at = summary.quantiles
    return (at["ninetieth"] - at["tenth"]) / 2.56 or (at["most"] - at["least"]) / 4
