"""Gaussian naive Bayes, as scikit-learn's `GaussianNB`.

Subsets differ only in SMOTE's rows, so each column's sums over the real rows are taken once.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.jit import entry, inlined
from fsmetrics.kernels.base import CompiledFitter
from fsmetrics.kernels.protocol import GridPoint
from fsmetrics.kernels.simd.integers import most, unsigned
from fsmetrics.kernels.simd.lanes import expit, multiply_add, totals
from fsmetrics.kernels.simd.memory import load, spread, store
from fsmetrics.kernels.simd.vectors import WIDTH
from fsmetrics.kernels.smote.draws import Draws
from fsmetrics.kernels.smote.sampling import SampledBatch, synthetic_value, synthetic_values
from fsmetrics.kernels.split import Split

SMOOTHING = 1e-9
"""This share of the largest feature's variance is added to every variance."""


class _Classes(NamedTuple):
    """Weights are equal within a class, so they move the prior and nothing else."""

    means: Floats
    squares: Floats
    """These two are columns by classes, over the real rows. The squares are of the distances from the mean."""
    sizes: Floats
    """With SMOTE's rows."""
    oversampled: int
    prior_log_odds: float


class NaiveBayesFitter(CompiledFitter):
    def __init__(self, grid: Sequence[GridPoint], split: Split) -> None:
        super().__init__(grid, split)
        labels, weights = split.fitted_labels, split.weights
        means, squares = np.empty((2, split.train.shape[1], 2))
        for label in (0, 1):
            offsets = split.train.T.compress(split.labels == label, axis=1)
            first = offsets[:, 0].copy()
            offsets -= first[:, None]  # so that a constant column has a variance of exactly 0
            offsets -= (shift := offsets.mean(axis=1))[:, None]
            means[:, label], squares[:, label] = first + shift, np.square(offsets, out=offsets).sum(axis=1)
        self._classes = _Classes(
            means,
            squares,
            np.bincount(labels).astype(np.float64),
            int(split.smote is not None and split.smote.label),
            math.log(weights[labels].sum() / weights[~labels].sum()),
        )

    def _predict(self, batch: SampledBatch, wanted: Flags, answers: Floats) -> None:
        means, variances = np.empty((2, batch.subsets.shape[1], 2))
        _fit_and_predict(batch, wanted, self._classes, means, variances, answers)


@inlined
def _synthetic_sums(draws: Draws, column: int, partners: Ints, centre: float) -> tuple[float, float]:
    """Of their distances from the centre, and of the squares of those."""
    sums, squares, whole_lanes = spread(0.0), spread(0.0), len(partners) & -WIDTH
    for draw in range(0, whole_lanes, WIDTH):
        offsets = synthetic_values(draws, column, partners, draw) - centre
        sums, squares = sums + offsets, multiply_add(offsets, offsets, squares)
    whole_sum, whole_squares = totals((sums, squares))
    for draw in range(whole_lanes, len(partners)):
        offset = synthetic_value(draws, column, partners, draw) - centre
        whole_sum, whole_squares = whole_sum + offset, whole_squares + offset * offset
    return whole_sum, whole_squares


@inlined
def _fit(batch: SampledBatch, subset: int, classes: _Classes, means: Floats, variances: Floats) -> float:
    """Fill in each feature's class moments, and return the largest variance over both classes together."""
    grown, shares = unsigned(classes.oversampled), (1 / classes.sizes[0], 1 / classes.sizes[1])
    rate, widest = classes.sizes[1] / (classes.sizes[0] + classes.sizes[1]), 0.0
    for feature in range(len(means)):
        column = unsigned(batch.subsets[subset, feature])
        for label in range(2):
            means[feature, label] = classes.means[column, label]
            variances[feature, label] = classes.squares[column, label] * shares[label]
        sums, squares = _synthetic_sums(batch.draws, column, batch.partners[subset], means[feature, grown])
        shift = sums * shares[grown]
        means[feature, grown] += shift
        variances[feature, grown] += squares * shares[grown] - shift * shift
        gap = means[feature, 1] - means[feature, 0]
        within = (1 - rate) * variances[feature, 0] + rate * variances[feature, 1]
        widest = most(widest, within + rate * (1 - rate) * gap * gap)
    return widest


@inlined
def _add_evidence(values: Floats, means: Floats, variances: Floats, extra: float, log_odds: Floats) -> None:
    negative, positive = 0.5 / (variances[0] + extra), 0.5 / (variances[1] + extra)
    offset, negative_mean, positive_mean = 0.5 * math.log(positive / negative), means[0], means[1]
    for row in range(0, len(values), WIDTH):
        from_negative, from_positive = load(values, row) - negative_mean, load(values, row) - positive_mean
        evidence = from_negative * from_negative * negative - from_positive * from_positive * positive
        store(log_odds, row, load(log_odds, row) + (evidence + offset))


@entry
def _fit_and_predict(
    batch: SampledBatch, wanted: Flags, classes: _Classes, means: Floats, variances: Floats, answers: Floats
) -> None:
    done = 0
    for subset in range(len(wanted)):
        extra = SMOOTHING * _fit(batch, subset, classes, means, variances)
        for point in range(wanted.shape[1]):
            if not wanted[subset, point]:
                continue
            answer = answers[done]
            for row in range(0, len(answer), WIDTH):
                store(answer, row, spread(classes.prior_log_odds))
            if extra > 0:
                for feature in range(len(means)):
                    values = batch.test_columns[batch.subsets[subset, feature]]
                    _add_evidence(values, means[feature], variances[feature], extra, answer)
            for row in range(0, len(answer), WIDTH):
                store(answer, row, expit(load(answer, row)))
            done += 1
