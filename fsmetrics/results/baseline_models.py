"""The leaderboard's rows that no search made."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.results.run import Run

ALL_FEATURES, BASE_RATE, NO_METRIC = "all-features", "base-rate", "none"


@dataclass(frozen=True)
class Yardstick:
    """It has a row of the leaderboard for each averaging, and its own draws in the bootstrap."""

    kind: str
    classifier: str
    metric: str
    title: str
    probabilities: Floats
    """Repeats by averagings by tested rows."""
    uncorrected: Floats
    scores: Floats
    """Repeats by averagings by `Run.scored`."""
    n_features: float

    @property
    def name(self) -> tuple[str, str, str]:
        return self.kind, self.classifier, self.metric


def yardsticks(run: Run) -> list[Yardstick]:
    return [*(_all_features(run, name) for name in run.classifiers), _base_rate(run), *_rivals(run)]


def tuning_metric(run: Run) -> str:
    """The metric that tuned the all-features models of the leaderboard."""
    return "auc" if "auc" in run.metrics else run.metrics[0]


def stacked(items: Sequence[Yardstick], field: str) -> Floats:
    """One of their arrays with KEY's axes: the yardsticks take the classifiers' place, with one metric."""
    return np.stack([getattr(item, field) for item in items], axis=1)[:, :, :, None]


def _all_features(run: Run, classifier: str) -> Yardstick:
    arrays = run.arrays
    key = np.s_[:, run.classifiers.index(classifier), :, run.metrics.index(tuning_metric(run))]
    return Yardstick(
        "baseline",
        classifier,
        ALL_FEATURES,
        f"{run.titles[classifier]} with all features",
        arrays.all_features_probabilities[key],
        arrays.all_features_uncorrected[key],
        arrays.all_features_scores[key],
        len(run.features),
    )


def _rivals(run: Run) -> Iterator[Yardstick]:
    arrays = run.arrays
    for number, (name, rival) in enumerate(run.record.rivals.items()):
        predictions = arrays.rival_probabilities[:, number], arrays.rival_uncorrected[:, number]
        scores = arrays.rival_scores[:, number]
        yield Yardstick("rival", name, NO_METRIC, rival.title, *predictions, scores, rival.n_features)


def _base_rate(run: Run) -> Yardstick:
    rates = run.arrays.base_rate_probabilities[:, None].repeat(len(run.averagings), axis=1)
    return Yardstick(
        "baseline", BASE_RATE, NO_METRIC, "The base-rate model", rates, rates, run.arrays.base_rate_scores, 0
    )
