"""The leaderboard's rows that no search made."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.engine.baselines import ALL_FEATURES, size_of_small
from fsmetrics.results.outer_scores import decided_by_fold
from fsmetrics.results.run import Run
from fsmetrics.scoring.outcome import Outcome

BASE_RATE, NO_METRIC = "base-rate", "none"


@dataclass(frozen=True)
class Baseline:
    """It has a row of the leaderboard for each averaging, and its own draws in the bootstrap."""

    kind: str
    classifier: str
    metric: str
    title: str
    probabilities: Floats
    """Repeats by averagings by tested rows."""
    risks: Floats
    thresholds: Floats
    """Repeats by averagings by outer folds."""
    scores: Floats
    """Repeats by averagings by `Run.scored`."""
    n_features: float

    @property
    def name(self) -> tuple[str, str, str]:
        return self.kind, self.classifier, self.metric


def baselines(run: Run) -> list[Baseline]:
    return [*(_all_features(run, name) for name in run.classifiers), _base_rate(run), *_unsearched(run)]


def tuning_metric(run: Run) -> str:
    """The metric that tuned the all-features models of the leaderboard."""
    return run.outcome.quality if run.outcome.quality in run.metrics else run.metrics[0]


def stacked(items: Sequence[Baseline], field: str) -> Floats:
    """One of their arrays with KEY's axes: the baselines take the classifiers' place, with one metric."""
    return np.stack([getattr(item, field) for item in items], axis=1)[:, :, :, None]


def _all_features(run: Run, classifier: str) -> Baseline:
    arrays = run.arrays
    key = np.s_[:, run.classifiers.index(classifier), :, run.metrics.index(tuning_metric(run))]
    return Baseline(
        "baseline",
        classifier,
        ALL_FEATURES,
        f"{run.titles[classifier]} with all features",
        arrays.all_features_probabilities[key],
        arrays.all_features_risks[key],
        arrays.all_features_thresholds[key],
        arrays.all_features_scores[key],
        len(run.features),
    )


def _unsearched(run: Run) -> Iterator[Baseline]:
    arrays, record = run.arrays, run.record
    kinds = ["rival"] * len(record.rivals) + [
        "small" if size_of_small(n) else "reference" for n in record.references
    ]
    parts = arrays.unsearched_probabilities, arrays.unsearched_risks, arrays.unsearched_thresholds
    for number, (name, model) in enumerate([*record.rivals.items(), *record.references.items()]):
        metric = reference_metric(name, run.outcome) if kinds[number] == "reference" else NO_METRIC
        probabilities, risks, thresholds, scores = (
            part[:, number] for part in (*parts, arrays.unsearched_scores)
        )
        yield Baseline(
            kinds[number],
            name,
            metric,
            model.title,
            probabilities,
            risks,
            thresholds,
            scores,
            model.n_features,
        )


def reference_metric(name: str, outcome: Outcome) -> str:
    """The lasso's tells it from the rival of that name, which is tuned by AUC."""
    return "logloss" if name == "lasso" and outcome.is_binary else NO_METRIC


def _base_rate(run: Run) -> Baseline:
    rates = run.arrays.base_rate_probabilities[:, None].repeat(len(run.averagings), axis=1)
    thresholds = run.arrays.base_rate_thresholds[:, None].repeat(len(run.averagings), axis=1)
    title = f"The {simplest_title(run).lower()}"
    scores = run.arrays.base_rate_scores
    return Baseline("baseline", BASE_RATE, NO_METRIC, title, rates, rates, thresholds, scores, 0)


def baseline_flags(run: Run, items: Sequence[Baseline]) -> Any:
    return decided_by_fold(
        run.outcome, stacked(items, "probabilities"), stacked(items, "thresholds"), run.arrays.folds
    )


def simplest_title(run: Run) -> str:
    """Of the model that says the same of everyone."""
    return "Base-rate model" if run.outcome.is_binary else "Mean-only model"
