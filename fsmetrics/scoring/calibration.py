"""Calibration by sliding windows."""

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints

WINDOW = 100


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
        order = models.argsort(axis=1)
        ascending = np.take_along_axis(models, order, axis=1)
        starts_tie = np.diff(ascending, axis=1, prepend=-1) != 0
        self.order, self.labels = (
            order.ravel(),
            np.take_along_axis(labels.reshape(-1, order.shape[1]), order, axis=1).ravel(),
        )
        self.tie, self.values = starts_tie.cumsum() - 1, ascending[starts_tie]

    def of(self, copies: Ints) -> Floats:
        """`copies` says how often each row was drawn."""
        if copies.sum() < self.window:
            return np.full(self.shape, np.nan)
        weights = copies[self.order].astype(np.float64)
        counts, positives = np.bincount(self.tie, weights), np.bincount(self.tie, weights * self.labels)
        gaps = (self.values - positives / counts.clip(min=1)).repeat(counts.astype(np.int64))
        return np.abs(sliding_mean(gaps.reshape(*self.shape, -1), self.window)).mean(axis=-1)


def sliding_mean(values: Floats, window: int) -> Floats:
    """Along the last axis."""
    totals = np.concatenate([np.zeros((*values.shape[:-1], 1)), values.cumsum(axis=-1)], axis=-1)
    return (totals[..., window:] - totals[..., :-window]) / window
