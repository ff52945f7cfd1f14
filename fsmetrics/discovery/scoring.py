"""How well one feature predicts the outcome, and how easy it is to read."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.discovery.definitions import (
    Aggregate,
    Definition,
    Difference,
    Relative,
    depth_of,
    has_one_value,
    steps_in,
)
from fsmetrics.discovery.logistic import fit_logistic
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.discovery.targets import Target
from fsmetrics.special import expit

_RELATIVE_WEIGHTS = {"distance": 0.95, "percentile": 0.9}
_DIFFERENCE_WEIGHT = 0.95


@dataclass(frozen=True, slots=True)
class Line:
    """A one-feature model. For a binary outcome the line gives log odds."""

    intercept: float
    slope: float
    predictiveness: float

    def predict(self, values: Floats, binary: bool) -> Floats:
        linear = self.intercept + self.slope * values
        return expit(linear) if binary else linear


@dataclass(frozen=True)
class Standardised:
    values: Floats
    mean: float
    spread: float


def standardise(values: Floats) -> Standardised | None:
    """None for a constant, including one that varies by rounding error alone."""
    mean = float(values.mean())
    centred = values - mean
    spread = float(np.sqrt(dot(centred, centred) / len(values)))
    if not 1e-12 * abs(mean) < spread < np.inf:
        return None
    centred *= 1 / spread
    return Standardised(centred, mean, spread)


def dot(a: Floats, b: Floats) -> float:
    # BLAS would wake its threads for every candidate, and its sums would depend on their number.
    return float(np.einsum("i,i->", a, b))


def fit_line(feature: Standardised, target: Target) -> Line:
    if target.binary:
        intercept, slope, explained = fit_logistic(feature.values, target.values)
    else:
        intercept = float(target.values.mean())
        centred = target.values - intercept
        slope = dot(feature.values, centred) / len(centred)
        explained = min(slope**2 * len(centred) / dot(centred, centred), 1.0)
    slope /= feature.spread
    return Line(intercept - slope * feature.mean, slope, explained)


def interpretability(
    definition: Definition, settings: DiscoverySettings, outcome_keys: Sequence[str] = ()
) -> float:
    """`outcome_keys` only say whose rows are meant, so they cost nothing unless they are given a weight."""
    depth = depth_of(definition)
    averaged = bool(outcome_keys) and not has_one_value(definition, {settings.student, *outcome_keys})
    weights = [settings.nesting_weight] * (depth + averaged - 1)
    for step in steps_in(definition):
        if isinstance(step, Aggregate):
            free = outcome_keys if settings.student in step.keys else ()
            keys = [key for key in step.keys if key not in free or key in settings.key_weights]
            weights += [settings.calculator_weight(step.calculator), *map(settings.key_weight, keys)]
            if step.filter:
                weights.append(settings.filter_weight(step.filter.column))
        elif isinstance(step, Relative):
            weights.append(_RELATIVE_WEIGHTS[step.measure])
        elif isinstance(step, Difference):
            weights.append(_DIFFERENCE_WEIGHT)
    return float(prod(weights))
