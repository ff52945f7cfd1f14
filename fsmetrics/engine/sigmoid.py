"""Platt's sigmoid, which turns decision values into probabilities."""

from dataclasses import dataclass

import numpy as np

from fsmetrics.arrays import Flags, Floats
from fsmetrics.engine.splits import balanced_weights
from fsmetrics.special import expit, logit

FLAT_SPREAD = 1e-6
"""Decision values with a smaller standard deviation differ by rounding alone, and get a slope of 0."""


@dataclass(frozen=True)
class Sigmoid:
    slope: float
    intercept: float

    def __call__(self, values: Floats) -> Floats:
        return expit(self.slope * values + self.intercept)


def fit_sigmoid(values: Floats, labels: Flags, balanced: bool) -> Sigmoid:
    """Minimise the cross-entropy to Platt's smoothed targets by Newton's method."""
    positives, negatives = labels.sum(), (~labels).sum()
    targets = np.where(labels, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    weights = (balanced_weights(labels) if balanced else np.ones(len(labels))) / len(labels)
    line = np.array([0.0, logit(weights @ targets)])
    centre, spread = values.mean(), values.std()
    if spread < FLAT_SPREAD:
        return Sigmoid(0.0, float(line[1]))
    design = np.column_stack([(values - centre) / spread, np.ones(len(values))])

    def loss(line: Floats) -> float:
        margins = design @ line
        return float(weights @ (np.logaddexp(0, margins) - targets * margins))

    for _ in range(100):
        fitted = expit(design @ line)
        hessian = (design.T * (weights * fitted * (1 - fitted))) @ design + 1e-14 * np.eye(2)
        step = np.linalg.solve(hessian, design.T @ (weights * (fitted - targets)))
        before = loss(line)
        while loss(line - step) > before + 1e-14:
            step /= 2
        line -= step
        if np.abs(step).max() < 1e-10:
            break
    return Sigmoid(float(line[0] / spread), float(line[1] - line[0] * centre / spread))
