"""One score from several folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.scoring.metrics import Metric
from fsmetrics.scoring.predictions import Predictions

AVERAGINGS = {"macro": "fold-averaged", "micro": "pooled"}
"""A score is the mean of the folds' scores, or one score of all their predictions."""


@dataclass(frozen=True)
class FoldedPredictions:
    """Predictions with their folds. The tallies behind one score serve every later one."""

    folds: Sequence[Predictions]

    @cached_property
    def pooled(self) -> Predictions:
        return type(self.folds[0]).pooled(self.folds)

    @cached_property
    def flagged(self) -> Floats:
        """Models by (false positives, true positives), over all the folds."""
        return np.sum([(fold.confusion.fp, fold.confusion.tp) for fold in self.folds], axis=0).T

    def scores(self, metric: Metric, averaging: str) -> Floats:
        return mean_score(self.folds if averaging == "macro" else [self.pooled], metric)


def mean_score(parts: Sequence[Predictions], metric: Metric) -> Floats:
    """One score per model. A part whose labels leave the metric undefined is left out of the mean."""
    usable = [part for part in parts if metric.suits(part)]
    if not usable:
        return np.full(len(parts[0].probabilities), np.nan)
    return sum(map(metric.compute, usable[1:]), metric.compute(usable[0])) / len(usable)
