"""Calibration by sliding windows."""

from typing import NamedTuple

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
        labels = np.broadcast_to(labels.reshape(-1, models.shape[1]), models.shape)
        step = max(1, _PREDICTIONS_AT_ONCE // models.shape[1])
        self._parts = [
            _Ascending.of(labels[at : at + step], models[at : at + step])
            for at in range(0, len(models), step)
        ]

    def of(self, copies: Ints) -> Floats:
        """`copies` says how often each row was drawn."""
        if copies.sum() < self.window:
            return np.full(self.shape, np.nan)
        weights = copies.astype(np.float64)
        return np.concatenate([part.cal(weights, self.window) for part in self._parts]).reshape(self.shape)


class _Ascending(NamedTuple):
    """Some models' rows, in order of probability, one model after another."""

    order: Ints
    labels: Flags
    tie: Ints
    values: Floats
    """One for each run of tied rows."""

    @classmethod
    def of(cls, labels: Flags, models: Floats) -> "_Ascending":
        order = models.argsort(axis=1)
        ascending = np.take_along_axis(models, order, axis=1)
        starts_tie = np.diff(ascending, axis=1, prepend=-np.inf) != 0
        own_labels = np.take_along_axis(labels, order, axis=1).ravel()
        return cls(
            order.astype(np.int32), own_labels, starts_tie.cumsum(dtype=np.int32) - 1, ascending[starts_tie]
        )

    def cal(self, copies: Floats, window: int) -> Floats:
        weights, tie = copies.take(self.order.ravel()), self.tie.astype(np.intp)
        counts, positives = np.bincount(tie, weights), np.bincount(tie, weights * self.labels)
        gaps = (self.values - positives / counts.clip(min=1)).repeat(counts.astype(np.int64))
        return np.abs(sliding_mean(gaps.reshape(len(self.order), -1), window)).mean(axis=-1)


def sliding_mean(values: Floats, window: int) -> Floats:
    """Along the last axis."""
    totals = np.concatenate([np.zeros((*values.shape[:-1], 1)), values.cumsum(axis=-1)], axis=-1)
    return (totals[..., window:] - totals[..., :-window]) / window
