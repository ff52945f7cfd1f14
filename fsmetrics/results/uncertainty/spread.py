"""Each metric's answers with their spread, and when a difference is more than sampling variation."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.results.run import Run
from fsmetrics.scoring.resampled import NORMAL_95
from fsmetrics.special import stdtrit

SPREAD_EXPLAINED = (
    "An error bar is a 95% confidence interval. It covers which students were tested, by a paired bootstrap, and how "
    "the folds fell, by the repeats. No model is refitted for it. The ticks are the single repeats. Neither covers "
    "another school or year."
)
WIDENING = 1.5
"""Resampling pulls ranks toward the middle and pushes CAL up, and so understates their variance.
benchmarks/decisions.py checks this."""


@dataclass(frozen=True)
class Measured:
    """One quantity for each selection metric, or for each row of the leaderboard."""

    metrics: list[str]
    repeats: Floats
    """Repeats by metrics."""
    draws: Floats | None = None
    """Bootstrap draws by metrics; None where resampling says nothing."""
    bounds: tuple[float, float] = (0, np.inf)
    folds: Floats | None = None
    """Repeats by outer folds by metrics, for a quantity that only the training rows decide."""
    widening: float = 1
    """What the bootstrap's variance is multiplied by."""

    @cached_property
    def values(self) -> Floats:
        return self.repeats.mean(axis=0)

    @cached_property
    def covariance(self) -> Floats:
        """Of the values, from sampling students and folds. NaN where nothing shows it."""
        if self.folds is not None and self.folds.shape[1] > 1:
            # Repeats reuse the same students, so only the folds count as evidence.
            return _covariance(np.concatenate(self.folds)) / self.folds.shape[1]
        if self.draws is None:
            return np.full((len(self.metrics),) * 2, np.nan)
        students, repeats = self.widening * _covariance(self.usable_draws), len(self.repeats)
        # One repeat can't show the folds' variance, so that is taken to be as large as that of the students.
        return students + (_covariance(self.repeats) / repeats if repeats > 1 else students)

    @cached_property
    def usable_draws(self) -> Floats:
        """Without those that left the quantity undefined. All NaN if most did."""
        assert self.draws is not None
        known = np.isfinite(self.draws)
        usable = known[:, known.any(axis=0)].all(axis=1)
        return self.draws[usable] if 2 * usable.sum() > len(known) else np.full(self.draws.shape, np.nan)

    def errors_against(self, others: Ints) -> Floats:
        """The standard error of each value's difference from the mean of these."""
        shared = self.covariance[:, others].mean(axis=1)
        return np.sqrt((self.covariance.diagonal() - 2 * shared + shared[others].mean()).clip(min=0))

    def table(self, name: str) -> pd.DataFrame:
        columns = {"metric": self.metrics, name: self.values}
        if self.draws is not None and np.isfinite(self.usable_draws).any():
            margin = NORMAL_95 * np.sqrt(self.covariance.diagonal())
            columns |= {
                "low": (self.values - margin).clip(*self.bounds),
                "high": (self.values + margin).clip(*self.bounds),
            }
        if len(self.repeats) > 1:
            columns |= {"lowest_repeat": self.repeats.min(axis=0), "highest_repeat": self.repeats.max(axis=0)}
        return pd.DataFrame(columns)


def _covariance(samples: Floats) -> Floats:
    centred = samples - samples.mean(axis=0, dtype=np.float64)
    return centred.T @ centred / (len(samples) - 1)


def usual_bounds(run: Run) -> tuple[float, float]:
    """Of an error or a rate."""
    return 0, 1 if run.outcome.is_binary else np.inf


def by_key(run: Run, quantity: str) -> Floats:
    """A column of the run's answers, with KEY's four axes."""
    return run.answers[quantity].to_numpy().reshape(run.arrays.scores.shape[:4])


def measured(run: Run, quantity: str) -> Measured:
    """`quantity` is a column of the run's answers."""
    bounds = {"mean_rank": (0, len(run.metrics) - 1), "n_features": (0, np.inf)}.get(
        quantity, usual_bounds(run)
    )
    measure = _averaged(run, by_key(run, quantity), getattr(run.resamples, quantity, None), bounds)
    return replace(measure, widening=WIDENING) if quantity in ("mean_rank", "cal") else measure


def measured_cal(run: Run, window: int) -> Measured:
    """The bootstrap was drawn at the run's own window, and holds for no other."""
    if window == run.recipe.settings.window:
        return measured(run, "cal")
    return Measured(run.metrics, run.cal(window).mean(axis=(1, 2)))


def measured_score(run: Run, scorer: str) -> Measured:
    position = run.scored.index(scorer)
    draws = None if run.resamples is None else run.resamples.score[..., position]
    return _averaged(run, run.arrays.scores[..., position], draws, run.metric(scorer).bounds)


def _averaged(run: Run, values: Floats, draws: Floats | None, bounds: tuple[float, float]) -> Measured:
    """Over classifiers and averagings."""
    return Measured(
        run.metrics, values.mean(axis=(1, 2)), None if draws is None else draws.mean(axis=(1, 2)), bounds
    )


ROUNDING = 1e-9


def critical_value(run: Run, measure: Measured | None = None, tail: float = 0.025) -> float:
    """Student's t, on the folds or else on the students of the rarer class."""
    if measure is not None and measure.folds is not None:
        units = measure.folds.shape[0] * measure.folds.shape[1]
    else:
        units = rarer_students(run)
    return float(stdtrit(max(1, units - 1), 1 - tail))


def noise(run: Run, measure: Measured, others: Ints, tail: float = 0.025) -> Floats:
    """How far sampling variation could put each value from the mean of these. Where it is NaN, no comparison holds."""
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


def chance_limits(run: Run, auc: Measured, tail: float = 0.05) -> Floats:
    """The quality that each must pass to be above chance, by a one-sided test.

    The variance is doubled, since the rows that test one fold's model train the others'. It is never below that
    of a random ordering, which a bootstrap of a tiny class can miss.
    """
    positives, rows = int(run.arrays.labels.sum()), run.tested_rows
    at_random = (
        (rows + 1) / (12 * max(1, positives * (rows - positives))) if run.outcome.is_binary else 1 / rows
    )
    variances = np.fmax(auc.usable_draws.var(axis=0, ddof=1), at_random)
    return run.outcome.chance + critical_value(run, tail=tail) * np.sqrt(
        (2 if run.fold_count > 1 else 1) * variances
    )


def rarer_students(run: Run) -> int:
    """How many tested students the rarer class has. Marks and levels count as two even classes."""
    if not run.outcome.is_binary:
        return run.tested_students // 2
    labels, students = run.arrays.labels, run.arrays.students
    return int(min(np.count_nonzero(np.bincount(students[side])) for side in (labels, ~labels)))
