"""Whom a model's outer predictions flag, at any threshold or capacity. Nothing is refitted."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd

from fsmetrics.arrays import Floats
from fsmetrics.results.costs import ExpectedCost
from fsmetrics.results.outer_scores import evaluated
from fsmetrics.results.recommendation.leaderboard import Leaderboard, ModelRow
from fsmetrics.results.recommendation.sentences import row_title
from fsmetrics.results.run import Run
from fsmetrics.results.uncertainty.spread import Measured
from fsmetrics.scoring.averaging import mean_score
from fsmetrics.scoring.decision_rule import AT_BASE_RATE, BY_COST, cost_threshold, decide, positives_reached
from fsmetrics.scoring.metrics import (
    AT_CAPACITY,
    BUILT_IN_METRICS,
    COST,
    METRICS,
    Metric,
    at_capacity,
    cost_metric,
    without_synonyms,
)
from fsmetrics.scoring.predictions import Predictions
from fsmetrics.scoring.resampled import FEWEST_DRAWS, Resampled, student_draws
from fsmetrics.tables.grouping import without_small_groups


@dataclass(frozen=True)
class HeldOut:
    """One model's outer predictions, pooled over the folds. Every figure is a mean over their repeats."""

    run: Run
    title: str
    probabilities: Floats
    """Repeats by rows."""
    own_threshold: float
    """About the one that the run flagged it by."""

    @classmethod
    def of_search(cls, run: Run, repeat: int, classifier: str, averaging: str, metric: str) -> "HeldOut":
        """With its probabilities as they are."""
        key = (
            repeat,
            run.classifiers.index(classifier),
            run.averagings.index(averaging),
            run.metrics.index(metric),
        )
        title = row_title(run, ModelRow.searched(run, classifier, averaging, metric))
        return cls(run, title, run.arrays.probabilities[key][None], float(run.arrays.thresholds[key].mean()))

    @classmethod
    def of_row(cls, board: Leaderboard, row: ModelRow) -> "HeldOut":
        """With the probabilities that it would give once saved, so that a threshold means the same there."""
        run, (risks, rates) = board.run, board.of_row(row)
        settings = replace(run.recipe.settings, imbalance="none")
        own = settings.threshold_at(run.base_rate)
        if not row.is_reference and settings.threshold not in (AT_BASE_RATE, BY_COST):
            own = float(np.quantile(risks, 1 - rates.mean()))
        return cls(run, row_title(run, row), risks, own)

    def _at(self, thresholds: Floats) -> list[Predictions]:
        """For each repeat, with the thresholds in the models' place."""
        shape = len(thresholds), self.run.tested_rows
        return [
            Predictions(self.run.arrays.labels, np.broadcast_to(own, shape), decide(own, thresholds[:, None]))
            for own in self.probabilities
        ]

    def counts(self, threshold: float) -> list[float]:
        """In the order of `Confusion`."""
        return np.mean([own.confusion for own in self._at(np.array([threshold]))], axis=0)[:, 0].tolist()

    def scores(self, threshold: float) -> pd.DataFrame:
        """Every metric, with its chance level at this predicted rate."""
        run, repeats = self.run, self._at(np.array([threshold]))
        rate = float(np.mean([own.predicted for own in repeats]))
        metrics = {
            name: at_capacity(metric, run.capacity_share)
            for name, metric in without_synonyms(METRICS).items()
        }
        return pd.DataFrame(
            {
                "metric": name,
                "score": mean_score(repeats, metric)[0],
                "chance": metric.chance(run.base_rate, rate) if metric.chance else np.nan,
            }
            for name, metric in (metrics | run.recipe.settings.formula_metrics).items()
        )

    def curves(self, metrics: Iterable[Metric]) -> pd.DataFrame:
        """These metrics and the predicted rate, indexed by threshold."""
        thresholds = np.linspace(0, 1, 101)
        repeats = self._at(thresholds)
        columns = {metric.name: mean_score(repeats, metric) for metric in metrics}
        rates = np.mean([own.predicted.mean(axis=1) for own in repeats], axis=0)
        return pd.DataFrame({**columns, "predicted_rate": rates}, pd.Index(thresholds, name="threshold"))

    def sentence(self, threshold: float) -> str:
        tp, fp, fn, _ = whole_counts(self.counts(threshold))
        return (
            f"The model flags {tp + fp:,} of {self.run.tested_rows:,} {self.run.unit}. "
            f"It finds {tp:,} of the {tp + fn:,} positive ones, and misses {fn:,}."
        )

    def cost(self, ratio: float) -> ExpectedCost:
        """At the threshold that this ratio sets."""
        run, metric = self.run, cost_metric(ratio)
        flags = decide(self.probabilities, cost_threshold(ratio))
        scores = Resampled(run.arrays.labels, self.probabilities, flags, _with_draws(run)).scores(metric)
        measure = Measured([COST], scores[:, :1], scores[:, 1:].mean(axis=0)[:, None], metric.bounds)
        return ExpectedCost(ratio, run.base_rate, *measure.table(COST).loc[0, [COST, "low", "high"]])

    def reached(self, contacted: np.ndarray) -> Floats:
        """The positive rows among each number of highest probabilities."""
        return np.mean(
            [positives_reached(self.run.arrays.labels, own, contacted) for own in self.probabilities], axis=0
        )

    @property
    def roc(self) -> tuple[Floats, Floats]:
        """The false positive rate and the recall, from flagging none to all."""
        rows, positives = self.run.tested_rows, int(self.run.arrays.labels.sum())
        found = self.reached(contacted := np.linspace(0, rows, min(rows, _POINTS) + 1))
        return (contacted - found) / max(1, rows - positives), found / max(1, positives)


def whole_counts(counts: Sequence[float]) -> tuple[int, int, int, int]:
    """Means over repeats, rounded so that each class keeps its total."""
    tp, fp, fn, tn = counts
    return round(tp), round(fp), round(tp + fn) - round(tp), round(fp + tn) - round(fp)


def _with_draws(run: Run) -> Floats:
    """Rows by weights: the rows as they are, and then the bootstrap's draws."""
    count = FEWEST_DRAWS if run.resamples is None else len(run.resamples.score)
    draws = islice(student_draws(run.arrays.students, run.recipe.settings.seed), count)
    return np.column_stack([np.ones(run.tested_rows), *draws])


def left_out_table(board: Leaderboard, row: ModelRow) -> pd.DataFrame:
    """Scores are means over the repeats. Values with few students are merged, and hidden if still too few."""
    run, arrays, pooled = board.run, board.run.arrays, board.predictions_of(row)
    names = list(run.record.fold_names)
    level, said = ("base_rate", "predicted_rate") if run.outcome.is_binary else ("mean", "predicted_mean")
    groups = without_small_groups("", names, arrays.folds[0], arrays.students, most=len(names))
    parts = (pooled.of_rows(np.flatnonzero(groups.codes == code)) for code in range(len(groups.names)))
    return pd.DataFrame(
        {
            "left_out": name,
            "rows": part.rows,
            level: part.labels.mean(),
            said: (part.predicted if run.outcome.is_binary else part.probabilities).mean(),
            **{scorer: np.mean(mean_score([part], run.metric(scorer))) for scorer in run.outcome.reported},
        }
        for name, part in zip(groups.names, parts, strict=True)
    ).reindex(columns=["left_out", "rows", level, said, *run.outcome.reported])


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


def gains(model: HeldOut, contacted: int) -> Gains:
    run = model.run
    reached, positives = float(model.reached(np.array([contacted]))[0]), int(run.arrays.labels.sum())
    return Gains(contacted, reached, run.tested_rows, positives, run.unit, run.record.label_rule)


def gains_curve(model: HeldOut, through: int) -> pd.DataFrame:
    rows, positives = model.run.tested_rows, int(model.run.arrays.labels.sum())
    contacted = np.unique(
        np.r_[np.linspace(0, rows, _POINTS + 1).round().astype(np.int64), through, positives]
    )
    return pd.DataFrame(
        {
            "contacted": contacted,
            "reached": model.reached(contacted),
            "chance": contacted * positives / rows,
            "perfect_model": np.minimum(contacted, positives),
        }
    )


def recall_by_metric(run: Run, contacted: int) -> Measured:
    """Recall at this capacity, averaged over classifiers and averagings, with a bootstrap of its own."""
    arrays = run.arrays
    scorer = at_capacity(BUILT_IN_METRICS[AT_CAPACITY], contacted / run.tested_rows)

    pooled = ["micro"] * len(run.averagings)
    unread = np.zeros(arrays.probabilities.shape, bool)
    scores = evaluated(
        arrays.labels, arrays.probabilities, unread, arrays.folds, pooled, [scorer], _with_draws(run)
    )
    by_repeat = scores[..., 0, :].mean(axis=(1, 2))
    return Measured(run.metrics, by_repeat[..., 0], by_repeat[..., 1:].mean(axis=0).T, (0, 1))
