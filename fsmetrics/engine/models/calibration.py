"""From a model's outputs to probabilities: Platt's sigmoid, the shift back from equal classes, and recalibration."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Flags, Floats
from fsmetrics.kernels.protocol import FLAT_SPREAD, PROBABILITY_DECIMALS
from fsmetrics.kernels.split import Split, balanced_weights
from fsmetrics.special import cross_entropy, expit, logit

_RIDGE = np.array([1e-14, 0, 1e-14])


@dataclass(frozen=True)
class Sigmoid:
    slope: float
    intercept: float

    def __call__(self, values: Floats) -> Floats:
        return expit(self.slope * values + self.intercept)


def fit_sigmoid(values: Floats, labels: Flags, balanced: bool) -> Sigmoid:
    """Minimise the cross-entropy to Platt's smoothed targets by Newton's method."""
    positives = np.count_nonzero(labels)
    targets = np.where(labels, (positives + 1) / (positives + 2), 1 / (len(labels) - positives + 2))
    weights = (balanced_weights(labels) if balanced else np.ones(len(labels))) / len(labels)
    slope, intercept, centre, spread = 0.0, float(logit(weights @ targets)), values.mean(), values.std()
    if spread < FLAT_SPREAD:
        return Sigmoid(slope, intercept)
    values = (values - centre) / spread
    moments, reach = np.array([weights, weights * values, weights * values**2]), np.abs(values).max()

    def loss(slope: float, intercept: float) -> float:
        return float(weights @ cross_entropy(slope * values + intercept, targets))

    for _ in range(100):
        fitted = expit(slope * values + intercept)
        level, cross, square = (moments @ (fitted * (1 - fitted)) + _RIDGE).tolist()
        of_intercept, of_slope = (moments[:2] @ (fitted - targets)).tolist()
        turn = (of_slope - cross * of_intercept / level) / (square - cross**2 / level)
        shift = (of_intercept - cross * turn) / level
        # A step that moves no margin by 1 lowers the loss, as curvature then changes by less than e.
        while (move := abs(turn) * reach + abs(shift)) > 1 and (
            loss(slope - turn, intercept - shift) > loss(slope, intercept) + 1e-14
        ):
            turn, shift = turn / 2, shift / 2
        slope, intercept = slope - turn, intercept - shift
        if move < 1e-6:  # the error left is about its square
            break
    return Sigmoid(float(slope / spread), float(intercept - slope * centre / spread))


def correction_odds(split: Split, needs_sigmoid: bool) -> float:
    """What to multiply a model's odds by: the training odds under `smote-corrected`, and otherwise 1."""
    saw_equal_classes = split.smote is not None or needs_sigmoid
    if split.imbalance == "smote-corrected" and saw_equal_classes:
        return float(split.labels.sum() / (~split.labels).sum())
    return 1.0


def corrected(probabilities: Floats, odds: float | Floats) -> Floats:
    if not np.count_nonzero(odds != 1):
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
