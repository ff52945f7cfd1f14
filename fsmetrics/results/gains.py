"""Whom staff reach if they contact so many rows, highest probability first. All folds' rows make one list."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from fsmetrics.arrays import Floats
from fsmetrics.results.outer_scores import judged
from fsmetrics.results.run import Run
from fsmetrics.results.uncertainty.spread import Measured
from fsmetrics.scoring.decision_rule import positives_reached
from fsmetrics.scoring.metrics import AT_CAPACITY, BUILT_IN_METRICS, at_capacity
from fsmetrics.scoring.resampled import FEWEST_DRAWS, student_draws

_POINTS = 200


@dataclass(frozen=True)
class Gains:
    """The facts that the sentence on one choice of model is made from."""

    contacted: int
    reached: float
    """A mean over the repeats, with rows tied at the cut counted in proportion."""
    rows: int
    positives: int
    unit: str
    label_rule: str

    @property
    def by_chance(self) -> float:
        return self.contacted * self.positives / self.rows

    @property
    def at_best(self) -> int:
        return min(self.contacted, self.positives)

    def sentence(self) -> str:
        whom = "who" if self.unit == "students" else "that"
        verb = "is" if self.positives == 1 else "are"
        return (
            f"Contact {self.contacted:,} of the {self.rows:,} {self.unit}, and reach {count_text(self.reached)} of "
            f"the {self.positives:,} {whom} {verb} positive ({self.label_rule}). Picking at random would reach "
            f"{count_text(self.by_chance)}, and a perfect model {self.at_best:,}."
        )


def count_text(count: float) -> str:
    """A mean or a tie can make a count fractional."""
    if abs(count - round(count)) < 1e-6:
        return f"{count:,.0f}"
    return f"about {count:,.0f}" if count >= 10 else f"about {count:.1f}"


def usual_count(run: Run) -> int:
    """The run's capacity in whole rows."""
    return max(1, round(run.capacity_share * run.tested_rows))


def gains(run: Run, choice: tuple[int, ...], contacted: int) -> Gains:
    reached, positives = float(_reached(run, choice, np.array([contacted]))[0]), int(run.arrays.labels.sum())
    return Gains(contacted, reached, run.tested_rows, positives, run.unit, run.record.label_rule)


def gains_curve(run: Run, choice: tuple[int, ...], through: int) -> pd.DataFrame:
    rows, positives = run.tested_rows, int(run.arrays.labels.sum())
    contacted = np.unique(
        np.r_[np.linspace(0, rows, _POINTS + 1).round().astype(np.int64), through, positives]
    )
    return pd.DataFrame(
        {
            "contacted": contacted,
            "reached": _reached(run, choice, contacted),
            "chance": contacted * positives / rows,
            "perfect_model": np.minimum(contacted, positives),
        }
    )


def _reached(run: Run, choice: tuple[int, ...], contacted: np.ndarray) -> Floats:
    repeats = np.moveaxis(run.arrays.probabilities, 0, -2)[choice]
    return np.mean([positives_reached(run.arrays.labels, own, contacted) for own in repeats], axis=0)


def recall_by_metric(run: Run, contacted: int) -> Measured:
    """Recall at this capacity, averaged over classifiers and averagings, with a bootstrap of its own."""
    arrays = run.arrays
    judge = at_capacity(BUILT_IN_METRICS[AT_CAPACITY], contacted / run.tested_rows)
    count = FEWEST_DRAWS if run.resamples is None else len(run.resamples.score)
    weights = np.column_stack(
        [np.ones(run.tested_rows), *islice(student_draws(arrays.students, run.recipe.settings.seed), count)]
    )
    pooled = ["micro"] * len(run.averagings)
    unread = np.zeros(arrays.probabilities.shape, bool)
    scores = judged(arrays.labels, arrays.probabilities, unread, arrays.folds, pooled, [judge], weights)
    by_repeat = scores[..., 0, :].mean(axis=(1, 2))
    return Measured(run.metrics, by_repeat[..., 0], by_repeat[..., 1:].mean(axis=0).T, (0, 1))
