"""From a model's outputs to probabilities: Platt's sigmoid, the shift back from equal classes, and recalibration."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Flags, Floats
from fsmetrics.kernels.protocol import FLAT_SPREAD, PROBABILITY_DECIMALS
from fsmetrics.kernels.split import Split, balanced_weights
from fsmetrics.special import cross_entropy, expit, logit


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
    design = np.array([(values - centre) / spread, np.ones(len(values))]).T
    reach = np.abs(design).max(axis=0)

    def loss(line: Floats) -> float:
        return float(weights @ cross_entropy(design @ line, targets))

    for _ in range(100):
        fitted = expit(design @ line)
        hessian = (design.T * (weights * fitted * (1 - fitted))) @ design + 1e-14 * np.eye(2)
        step = np.linalg.solve(hessian, design.T @ (weights * (fitted - targets)))
        # A step that moves no margin by 1 lowers the loss, as curvature then changes by less than e.
        while np.abs(step) @ reach > 1 and loss(line - step) > loss(line) + 1e-14:
            step /= 2
        line -= step
        if np.abs(step).max() < 1e-10:
            break
    return Sigmoid(float(line[0] / spread), float(line[1] - line[0] * centre / spread))


def correction_odds(split: Split, needs_sigmoid: bool) -> float:
    """What to multiply a model's odds by: the training odds under `smote-corrected`, and otherwise 1."""
    saw_equal_classes = split.smote is not None or needs_sigmoid
    if split.imbalance == "smote-corrected" and saw_equal_classes:
        return float(split.labels.sum() / (~split.labels).sum())
    return 1.0


def corrected(probabilities: Floats, odds: float | Floats) -> Floats:
    if np.all(odds == 1):
        return probabilities
    shifted = probabilities * odds
    return (shifted / (shifted + 1 - probabilities)).round(PROBABILITY_DECIMALS)


_FLOORS, LINEAR_FLOOR = (1e-2, 1e-6), 1e-12
_LEAST_SLOPE = 0.01


class Recalibration(NamedTuple):
    """A sigmoid of a model's log odds. It always rises, so it keeps the order of the rows and who is flagged."""

    slope: float
    intercept: float
    floor: float
    """Probabilities are first drawn in to this far from 0 and 1, where naive Bayes and trees often put them."""

    def __call__(self, probabilities: Floats) -> Floats:
        return expit(self.slope * logit(self.floor + (1 - 2 * self.floor) * probabilities) + self.intercept)

    @classmethod
    def of(cls, held_out: Floats, labels: Flags, is_linear: bool = False) -> "Recalibration":
        """A linear model stays one, so that its equation gives its probabilities."""

        def fitted(floor: float) -> "Recalibration":
            values = logit(floor + (1 - 2 * floor) * held_out)
            line = fit_sigmoid(values, labels, balanced=False)
            if line.slope < _LEAST_SLOPE:  # it shows no skill, so everyone gets nearly the base rate
                line = Sigmoid(_LEAST_SLOPE, float(logit(labels.mean()) - _LEAST_SLOPE * values.mean()))
            return cls(line.slope, line.intercept, floor)

        return min(
            map(fitted, (LINEAR_FLOOR,) if is_linear else _FLOORS),
            key=lambda option: np.square(option(held_out) - labels).sum(),
        )


_NEWTON_STEPS = 6


def probability_at_risk(held_out: Floats, labels: Flags, risk: float) -> Floats:
    """For each of many models, the probability that recalibration would turn into this risk.

    Newton's method starts from the base rate, where its steps fall short and so need no damping.
    """
    floor, positives = _FLOORS[0], labels.sum()
    values = logit(floor + (1 - 2 * floor) * held_out)
    centres = values.mean(axis=1)
    values -= centres[:, None]
    targets = np.where(labels, (positives + 1) / (positives + 2), 1 / (len(labels) - positives + 2))
    slopes, intercepts = np.zeros(len(values)), np.full(len(values), logit(targets.mean()))
    for _ in range(_NEWTON_STEPS):
        fitted = expit((slopes[:, None] * values + intercepts[:, None]).clip(-30, 30))
        errors, weights = fitted - targets, fitted * (1 - fitted)
        level, cross = weights.sum(axis=1), (weighted := weights * values).sum(axis=1)
        shift, spread = errors.sum(axis=1), (weighted * values).sum(axis=1) - cross**2 / level + 1e-9
        turn = ((errors * values).sum(axis=1) - cross * shift / level) / spread
        slopes, intercepts = slopes - turn, intercepts - (shift - cross * turn) / level
    at = centres + (logit(np.float64(risk)) - intercepts) / slopes.clip(min=_LEAST_SLOPE)
    return (expit(at.clip(-30, 30)) - floor) / (1 - 2 * floor)
