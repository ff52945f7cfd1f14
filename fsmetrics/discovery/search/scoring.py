"""How well one feature predicts the outcome, and how easy it is to read."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import prod

import numpy as np
import pandas as pd

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.discovery.deferred import kernel
from fsmetrics.discovery.features.computing import median_of
from fsmetrics.discovery.features.definitions import (
    Aggregate,
    Definition,
    Difference,
    Relative,
    depth_of,
    has_one_value,
    steps_in,
)
from fsmetrics.discovery.logs.columns import is_number, numbers
from fsmetrics.discovery.search.logistic import fit_logistic
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.errors import InputError
from fsmetrics.special import expit
from fsmetrics.tables.labels import binary_label, label_values


@dataclass(frozen=True)
class Target:
    """One number per outcome row: 0 or 1 when the outcome is binary."""

    values: Floats
    binary: bool

    @cached_property
    def mean(self) -> float:
        return float(self.values.mean())


def target_of(outcome: pd.Series, settings: DiscoverySettings) -> tuple[Target, str]:
    """The target and its rule in words, for an outcome without missing values."""
    if outcome.empty:
        raise InputError(f"No row has both a student and a value of '{outcome.name}'. Check both columns.")
    positive = list(settings.positive)
    if is_number(outcome) and not positive and settings.split is None:
        if outcome.nunique() != 2:
            values = numbers(outcome)
            if np.isnan(values).any():
                raise InputError(f"The outcome '{outcome.name}' has infinite values. Mend or blank them.")
            return Target(values, binary=False), str(outcome.name)
        positive = label_values(outcome)[-1:]
    labels, rule = binary_label(outcome, positive, settings.split)
    return Target(labels.astype(np.float64), binary=True), rule


def positive_levels(outcome: pd.Series, settings: DiscoverySettings) -> tuple[str, ...]:
    """The levels that count as 1 when a text outcome is aggregated. A numeric one is aggregated as it is."""
    if is_number(outcome):
        return ()
    known = outcome.dropna()
    present = {level.casefold() for level in label_values(known)}
    # A training set may lack one of several positive values.
    wanted = [level for level in settings.positive if level.strip().casefold() in present]
    return tuple(label_values(known[binary_label(known, wanted or settings.positive)[0]]))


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
    """The median stands in for missing values. None for a constant, or what varies by rounding error alone."""
    scaled = np.empty(len(values))
    mean, spread = _standardise(values, median_of(values) if np.isnan(values.min()) else 0.0, scaled)
    return Standardised(scaled, mean, spread) if 1e-12 * abs(mean) < spread < np.inf else None


@kernel(fastmath={"reassoc", "contract"})
def _standardise(values: Floats, stand_in: float, scaled: Floats) -> tuple[float, float]:
    # Measured from the first value, a constant sums to zero however many rows it has.
    origin, total, squares = stand_in if np.isnan(values[0]) else values[0], 0.0, 0.0
    for row in range(len(values)):
        scaled[row] = (stand_in if np.isnan(values[row]) else values[row]) - origin
        total += scaled[row]
    mean = total / len(values)
    for row in range(len(values)):
        scaled[row] -= mean
        squares += scaled[row] * scaled[row]
    spread = np.sqrt(squares / len(values))
    scale = 1 / spread
    for row in range(len(values)):
        scaled[row] *= scale
    return origin + mean, spread


def dot(a: Floats, b: Floats) -> float:
    # BLAS would wake its threads for every candidate, and its sums would depend on their number.
    return float(np.einsum("i,i->", a, b))


def fit_line(feature: Standardised, target: Target) -> Line:
    if target.binary:
        intercept, slope, explained = fit_logistic(feature.values, target.values, target.mean)
    else:
        intercept = target.mean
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


FEWEST_STUDENTS = 5
_HELD_OUT_SHARE = 0.2
_RESAMPLES = 1000


def held_out_rows(students: Ints, seed: int) -> Flags:
    """The rows of a fifth of the students, whose codes count from 0. None, when they are too few."""
    count = int(students.max()) + 1
    held_out = round(_HELD_OUT_SHARE * count) if count >= FEWEST_STUDENTS else 0
    return np.isin(students, np.random.default_rng(seed).permutation(count)[:held_out])


def rmse_decreases(errors: Floats, null_errors: Floats, students: Ints, seed: int) -> Floats:
    """For each column of errors: the percent decrease in RMSE, and the ends of its 95% interval."""
    result = np.full((errors.shape[1], 3), np.nan)
    if not null_errors.any():
        return result
    distinct, student_of_row = np.unique(students, return_inverse=True)
    squares = np.array([np.bincount(student_of_row, column**2) for column in [null_errors, *errors.T]])
    result[:, 0] = _decrease(squares.sum(axis=1))
    if len(distinct) > 1:
        random, count = np.random.default_rng(seed), len(distinct)
        draws = (np.bincount(random.integers(count, size=count), minlength=count) for _ in range(_RESAMPLES))
        totals = (np.einsum("fs,s->f", squares, drawn.astype(np.float64)) for drawn in draws)
        resampled = [_decrease(total) for total in totals if total[0] > 0]
        result[:, 1:] = np.percentile(resampled, [2.5, 97.5], axis=0).T
    return result


def on_pareto_front(predictiveness: Floats, interpretability: Floats) -> Flags:
    """Whether no other feature is as good on both counts and better on one."""
    points = np.column_stack([predictiveness, interpretability]).round(12)
    beaten = [((points >= point).all(axis=1) & (points > point).any(axis=1)).any() for point in points]
    return ~np.array(beaten, dtype=bool)


def _decrease(totals: Floats) -> Floats:
    return 100 * (1 - np.sqrt(totals[1:] / totals[0]))
