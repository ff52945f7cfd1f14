"""Gaussian naive Bayes, as scikit-learn's `GaussianNB`."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Flags, Floats
from fsmetrics.engine.backends.compiled.exponential import expit
from fsmetrics.engine.backends.compiled.fitter import CompiledFitter
from fsmetrics.engine.backends.compiled.integers import most
from fsmetrics.engine.backends.compiled.lanes import WIDTH, load, multiply_add, spread, store, total
from fsmetrics.engine.backends.compiled.sampling import SampledBatch, pad, take_up
from fsmetrics.engine.classifiers import GridPoint
from fsmetrics.engine.splits import Split
from fsmetrics.jit import entry, inlined

SMOOTHING = 1e-9
"""This share of the largest feature's variance is added to every variance."""


class _Classes(NamedTuple):
    """Weights are equal within a class, so they move the prior and nothing else."""

    shares: Floats
    """For the negative and the positive class: each row's share of it."""
    positive_rate: float
    prior_log_odds: float


class NaiveBayesFitter(CompiledFitter):
    def __init__(self, grid: Sequence[GridPoint], split: Split) -> None:
        super().__init__(grid, split)
        labels, weights = split.fitted_labels, split.weights
        self._classes = _Classes(
            np.stack([pad(members / members.sum()) for members in (~labels, labels)]),
            float(labels.mean()),
            math.log(weights[labels].sum() / weights[~labels].sum()),
        )

    def _predict(self, batch: SampledBatch, wanted: Flags, answers: Floats) -> None:
        means, variances = np.empty((2, len(batch.fitted), 2))
        _fit_and_predict(batch, wanted, self._classes, means, variances, answers)


@inlined
def _moments(values: Floats, shares: Floats) -> tuple[float, float, float, float]:
    """The negative and the positive class's means, then their variances."""
    # Summing offsets from a real row gives a constant column a variance of exactly 0.
    negative, positive = spread(0.0), spread(0.0)
    for row in range(0, len(values), WIDTH):
        offsets = load(values, row) - values[0]
        negative = multiply_add(offsets, load(shares, (0, row)), negative)
        positive = multiply_add(offsets, load(shares, (1, row)), positive)
    negative_mean, positive_mean = values[0] + total(negative), values[0] + total(positive)
    negative, positive = spread(0.0), spread(0.0)
    for row in range(0, len(values), WIDTH):
        from_negative, from_positive = load(values, row) - negative_mean, load(values, row) - positive_mean
        negative = multiply_add(from_negative * from_negative, load(shares, (0, row)), negative)
        positive = multiply_add(from_positive * from_positive, load(shares, (1, row)), positive)
    return negative_mean, positive_mean, total(negative), total(positive)


@inlined
def _fit(fitted: Floats, classes: _Classes, means: Floats, variances: Floats) -> float:
    """Fill in each feature's class moments, and return the largest variance over both classes together."""
    rate, widest = classes.positive_rate, 0.0
    for feature in range(len(fitted)):
        moments = _moments(fitted[feature], classes.shares)
        means[feature, 0], means[feature, 1], variances[feature, 0], variances[feature, 1] = moments
        gap = means[feature, 1] - means[feature, 0]
        within = (1 - rate) * variances[feature, 0] + rate * variances[feature, 1]
        widest = most(widest, within + rate * (1 - rate) * gap * gap)
    return widest


@inlined
def _add_evidence(values: Floats, means: Floats, variances: Floats, extra: float, log_odds: Floats) -> None:
    negative, positive = 0.5 / (variances[0] + extra), 0.5 / (variances[1] + extra)
    offset = 0.5 * math.log(positive / negative)
    for row in range(0, len(values), WIDTH):
        from_negative, from_positive = load(values, row) - means[0], load(values, row) - means[1]
        evidence = from_negative * from_negative * negative - from_positive * from_positive * positive
        store(log_odds, row, load(log_odds, row) + (evidence + offset))


@entry
def _fit_and_predict(
    batch: SampledBatch, wanted: Flags, classes: _Classes, means: Floats, variances: Floats, answers: Floats
) -> None:
    done = 0
    for subset in range(len(wanted)):
        take_up(batch, subset)
        extra = SMOOTHING * _fit(batch.fitted, classes, means, variances)
        for point in range(wanted.shape[1]):
            if not wanted[subset, point]:
                continue
            test, answer = batch.test, answers[done]
            for row in range(0, len(answer), WIDTH):
                store(answer, row, spread(classes.prior_log_odds))
            if extra > 0:
                for feature in range(len(test)):
                    _add_evidence(test[feature], means[feature], variances[feature], extra, answer)
            for row in range(0, len(answer), WIDTH):
                store(answer, row, expit(load(answer, row)))
            done += 1
