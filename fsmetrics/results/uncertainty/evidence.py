"""When a difference is more than luck."""

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.results.run import Run
from fsmetrics.results.uncertainty.spread import Measured
from fsmetrics.special import stdtrit

ROUNDING = 1e-9


def critical_value(run: Run, measure: Measured | None = None, tail: float = 0.025) -> float:
    """Student's t, on the folds or else on the students of the rarer class."""
    if measure is not None and measure.folds is not None:
        units = measure.folds.shape[0] * measure.folds.shape[1]
    else:
        labels, students = run.arrays.labels, run.arrays.students
        units = min(np.count_nonzero(np.bincount(students[side])) for side in (labels, ~labels))
    return float(stdtrit(max(1, units - 1), 1 - tail))


def noise(run: Run, measure: Measured, others: Ints, tail: float = 0.025) -> Floats:
    """How far luck could put each value from the mean of these. Where it is NaN, no comparison holds."""
    return critical_value(run, measure, tail) * measure.errors_against(others) + ROUNDING


def noise_between(run: Run, measure: Measured) -> Floats:
    """For every pair of values."""
    variances = measure.covariance.diagonal()
    errors = np.sqrt((variances[:, None] + variances - 2 * measure.covariance).clip(min=0))
    return critical_value(run, measure) * errors + ROUNDING


def clearly_behind(run: Run, measure: Measured, losses: Floats, among: Ints, least: float = 0) -> Flags:
    """Of those `among`, the ones that trail the better half, allowing for the many comparisons."""
    order = among[np.argsort(losses[among], kind="stable")]
    better, worse = np.split(order, [(len(order) + 1) // 2])
    allowed = np.maximum(noise(run, measure, better, 0.025 / len(among)), least)
    behind = np.zeros(len(losses), dtype=bool)
    behind[worse] = (losses - losses[better].mean() > allowed)[worse]
    return behind


def chance_limits(run: Run, auc: Measured) -> Floats:
    """The AUC that each must pass to be above chance, at the 5% level.

    The variance is doubled, since the rows that test one fold's model train the others'. It is never below that
    of a random ordering, which a bootstrap of a tiny class can miss.
    """
    positives, rows = int(run.arrays.labels.sum()), run.tested_rows
    at_random = (rows + 1) / (12 * max(1, positives * (rows - positives)))
    variances = np.fmax(auc.usable_draws.var(axis=0, ddof=1), at_random)
    return run.outcome.chance + critical_value(run, tail=0.05) * np.sqrt(
        (2 if run.fold_count > 1 else 1) * variances
    )
