"""Calibration by sliding windows."""

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints

WINDOW = 100
_PREDICTIONS_AT_ONCE = 40_000
"""The working arrays then stay in the processor's cache."""


def calibration_windows(labels: Flags, probabilities: Floats, window: int) -> tuple[Floats, Floats]:
    """Each window's mean probability and positive rate; empty with fewer rows than the window."""
    values, tie, counts = np.unique(probabilities, return_inverse=True, return_counts=True)
    # Tied rows take their mean label, or the windows would depend on row order.
    rates = np.bincount(tie, weights=labels) / counts
    return sliding_mean(values.repeat(counts), window), sliding_mean(rates.repeat(counts), window)


def cal(labels: Flags, probabilities: Floats, window: int = WINDOW) -> float:
    """The mean absolute gap over the windows; NaN with fewer rows than the window."""
    predicted, observed = calibration_windows(labels, probabilities, window)
    return float(np.abs(predicted - observed).mean()) if len(predicted) else np.nan


def cal_of_each(labels: Flags, probabilities: Floats, window: int) -> Floats:
    """For models whose rows lie along the last axis."""
    return np.apply_along_axis(lambda row: cal(labels, row, window), -1, probabilities)


class CalOfMany:
    """CAL for every model at once. Resampling doesn't change the rows' order, so they are sorted only once."""

    def __init__(self, labels: Flags, probabilities: Floats, window: int) -> None:
        """The models share their labels, or each has its own."""
        self.shape, self.window = probabilities.shape[:-1], window
        models = probabilities.reshape(-1, probabilities.shape[-1])
        self.order, self.gaps = np.empty(models.shape, np.int32), np.empty(models.shape)
        self.ends_tie = np.ones(models.shape, bool)
        labels = np.broadcast_to(labels.reshape(-1, models.shape[1]), models.shape)
        for model, own in enumerate(models):
            self.order[model] = order = own.argsort()
            ascending = own[order]
            self.gaps[model] = ascending - labels[model][order]
            self.ends_tie[model, :-1] = ascending[1:] != ascending[:-1]

    def of_draws(self, copies: Ints) -> Floats:
        """`copies` is draws by rows: how often each was drawn. The draws come first in the result."""
        cals = np.full((len(copies), len(self.gaps)), np.nan)
        step = max(1, _PREDICTIONS_AT_ONCE // self.gaps.shape[1])
        for models in (slice(first, first + step) for first in range(0, len(self.gaps), step)):
            order, gaps = self.order[models], self.gaps[models].ravel()
            starts = np.flatnonzero(np.roll(self.ends_tie[models], 1))
            for draw in np.flatnonzero(copies.sum(axis=1) >= self.window):
                counts = copies[draw].astype(np.int64)[order.ravel()]
                tied = np.add.reduceat(counts, starts)
                drawn = (np.add.reduceat(counts * gaps, starts) / tied.clip(min=1)).repeat(tied)
                means = sliding_mean(drawn.reshape(len(order), -1), self.window)
                cals[draw, models] = np.abs(means).mean(axis=1)
        return cals.reshape(-1, *self.shape)


def sliding_mean(values: Floats, window: int) -> Floats:
    """Along the last axis."""
    totals = np.concatenate([np.zeros((*values.shape[:-1], 1)), values.cumsum(axis=-1)], axis=-1)
    return (totals[..., window:] - totals[..., :-window]) / window
