"""Whom a model's outer predictions flag, at any threshold or capacity. Nothing is refitted."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from fsmetrics.arrays import Floats
from fsmetrics.results.outer_scores import judged
from fsmetrics.results.run import Run
from fsmetrics.results.uncertainty.spread import Measured
from fsmetrics.scoring.averaging import mean_score
from fsmetrics.scoring.decision_rule import decide, positives_reached
from fsmetrics.scoring.metrics import AT_CAPACITY, BUILT_IN_METRICS, METRICS, at_capacity
from fsmetrics.scoring.predictions import Confusion, Predictions
from fsmetrics.scoring.resampled import FEWEST_DRAWS, student_draws
from fsmetrics.tables.grouping import without_small_groups


@dataclass(frozen=True)
class Thresholded:
    """One KEY's outer predictions, pooled over the folds, so that every score follows from the counts."""

    run: Run
    repeat: int
    classifier: str
    averaging: str
    metric: str

    @property
    def _key(self) -> tuple[int, ...]:
        run = self.run
        place = run.classifiers.index(self.classifier), run.averagings.index(self.averaging)
        return self.repeat, *place, run.metrics.index(self.metric)

    @property
    def own_threshold(self) -> float:
        """The mean over its folds."""
        return float(self.run.arrays.thresholds[self._key].mean())

    def _at(self, thresholds: Floats) -> Predictions:
        arrays, key = self.run.arrays, self._key
        predicted = np.array([decide(arrays.probabilities[key], threshold) for threshold in thresholds])
        return Predictions(
            arrays.labels, np.broadcast_to(arrays.probabilities[key], predicted.shape), predicted
        )

    def confusion(self, threshold: float) -> Confusion:
        return self._at(np.array([threshold])).confusion

    def scores(self, threshold: float) -> pd.DataFrame:
        """Every metric, with its chance level at this predicted rate."""
        pooled = self._at(np.array([threshold]))
        rate = float(pooled.predicted.mean())
        metrics = {name: at_capacity(metric, self.run.capacity_share) for name, metric in METRICS.items()}
        return pd.DataFrame(
            {
                "metric": name,
                "score": metric.scores(pooled)[0],
                "chance": metric.chance(self.run.base_rate, rate) if metric.chance else np.nan,
            }
            for name, metric in metrics.items()
        )

    def curves(self, metrics: tuple[str, ...]) -> pd.DataFrame:
        """These metrics and the predicted rate, indexed by threshold."""
        thresholds = np.linspace(0, 1, 101)
        pooled = self._at(thresholds)
        columns = {name: METRICS[name].scores(pooled) for name in metrics}
        return pd.DataFrame(
            {**columns, "predicted_rate": pooled.predicted.mean(axis=1)},
            pd.Index(thresholds, name="threshold"),
        )

    def sentence(self, threshold: float) -> str:
        tp, fp, fn, _ = (int(cell[0]) for cell in self.confusion(threshold))
        return (
            f"The model flags {tp + fp:,} of {self.run.tested_rows:,} {self.run.unit}; "
            f"{tp:,} of those {'is' if tp == 1 else 'are'} positive; {fn:,} {'is' if fn == 1 else 'are'} missed."
        )


def left_out_table(run: Run, choice: tuple[int, ...]) -> pd.DataFrame:
    """Scores are means over the repeats. Values with few students are merged, and hidden if still too few."""
    arrays, (classifier, averaging, metric) = run.arrays, choice
    key = np.s_[:, classifier, averaging, metric]
    pooled = Predictions(arrays.labels, arrays.probabilities[key], run.predicted[key])
    names = list(run.record.fold_names)
    groups = without_small_groups("", names, arrays.folds[0], arrays.students, most=len(names))
    parts = (pooled.of_rows(np.flatnonzero(groups.codes == code)) for code in range(len(groups.names)))
    return pd.DataFrame(
        {
            "left_out": name,
            "rows": part.rows,
            "base_rate": part.labels.mean(),
            "predicted_rate": part.predicted.mean(),
            **{judge: np.mean(mean_score([part], METRICS[judge])) for judge in run.outcome.reported},
        }
        for name, part in zip(groups.names, parts, strict=True)
    ).reindex(columns=["left_out", "rows", "base_rate", "predicted_rate", *run.outcome.reported])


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
