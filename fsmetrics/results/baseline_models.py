"""The leaderboard's rows that no search made."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fsmetrics.arrays import Flags, Floats
from fsmetrics.engine.settings import Settings
from fsmetrics.results.outer_scores import flags_by_fold
from fsmetrics.results.run import Run

ALL_FEATURES, BASE_RATE, NO_METRIC = "all-features", "base-rate", "none"


@dataclass(frozen=True)
class Baseline:
    """It has a row of the leaderboard for each averaging, and its own draws in the bootstrap."""

    kind: str
    classifier: str
    metric: str
    title: str
    probabilities: Floats
    """Repeats by averagings by tested rows."""
    thresholds: Floats
    """Repeats by averagings by outer folds."""
    scores: Floats
    """Repeats by averagings by `Run.scored`."""
    n_features: float

    @property
    def name(self) -> tuple[str, str, str]:
        return self.kind, self.classifier, self.metric


def baselines(run: Run) -> list[Baseline]:
    return [*(_all_features(run, name) for name in run.classifiers), _base_rate(run), *_rivals(run)]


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
        arrays.all_features_thresholds[key],
        arrays.all_features_scores[key],
        len(run.features),
    )


def _rivals(run: Run) -> Iterator[Baseline]:
    arrays = run.arrays
    for number, (name, rival) in enumerate(run.record.rivals.items()):
        predictions = arrays.rival_probabilities[:, number], arrays.rival_thresholds[:, number]
        scores = arrays.rival_scores[:, number]
        yield Baseline("rival", name, NO_METRIC, rival.title, *predictions, scores, rival.n_features)


def _base_rate(run: Run) -> Baseline:
    rates = run.arrays.base_rate_probabilities[:, None].repeat(len(run.averagings), axis=1)
    thresholds = base_rate_thresholds(run.recipe.settings, run.arrays.thresholds[:, 0, :, 0])
    scores = run.arrays.base_rate_scores
    return Baseline("baseline", BASE_RATE, NO_METRIC, "The base-rate model", rates, thresholds, scores, 0)


def base_rate_thresholds(settings: Settings, like: Floats) -> Floats:
    """The base-rate model lies exactly at the base rate, so under that rule it predicts the commoner class."""
    return np.full(like.shape, settings.threshold_at(0.5))


def baseline_flags(run: Run, items: Sequence[Baseline]) -> Flags:
    return flags_by_fold(stacked(items, "probabilities"), stacked(items, "thresholds"), run.arrays.folds)
