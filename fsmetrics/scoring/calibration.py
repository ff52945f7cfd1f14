"""Calibration by sliding windows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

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
        return np.concatenate([part.cal(copies, self.window) for part in self._parts]).reshape(self.shape)


class _Ascending(NamedTuple):
    """Some models' rows, in order of probability, one model after another."""

    order: Ints
    gaps: Floats
    """Each probability less its label."""
    tied: NDArray[np.int32]
    """The places that share their probability with another."""
    tie: Ints
    """For each of those, the number of its run of equal probabilities."""

    @classmethod
    def of(cls, labels: Flags, models: Floats) -> "_Ascending":
        order = models.argsort(axis=1)
        ascending = np.take_along_axis(models, order, axis=1)
        starts = (np.diff(ascending, axis=1, prepend=-np.inf) != 0).ravel()
        tied = np.flatnonzero(~(starts & np.r_[starts[1:], True])).astype(np.int32)
        gaps = (ascending - np.take_along_axis(labels, order, axis=1)).ravel()
        return cls(order.astype(np.int32), gaps, tied, starts[tied].cumsum(dtype=np.int32) - 1)

    def cal(self, copies: Ints, window: int) -> Floats:
        counts, gaps = copies.take(self.order.ravel()), self.gaps
        if len(self.tied):
            tied, tie, gaps = self.tied.astype(np.intp), self.tie.astype(np.intp), gaps.copy()
            own = counts[tied].astype(np.float64)
            gaps[tied] = (np.bincount(tie, own * gaps[tied]) / np.bincount(tie, own).clip(min=1))[tie]
        totals = gaps.repeat(counts).reshape(len(self.order), -1).cumsum(axis=1)
        sums = totals[:, window:] - totals[:, :-window]
        whole = np.abs(sums, out=sums).sum(axis=1) + np.abs(totals[:, window - 1])
        return whole / (sums.shape[1] + 1) / window


def sliding_mean(values: Floats, window: int) -> Floats:
    """Along the last axis."""
    totals = np.concatenate([np.zeros((*values.shape[:-1], 1)), values.cumsum(axis=-1)], axis=-1)
    return (totals[..., window:] - totals[..., :-window]) / window
