"""One score from several folds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import compress

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.scoring.metrics import Metric
from fsmetrics.scoring.predictions import Confusion, Predictions

AVERAGINGS = {"macro": "fold-averaged", "micro": "pooled"}
"""A score is the mean of the folds' scores, or one score of all their predictions."""


@dataclass(frozen=True)
class FoldedPredictions:
    """Predictions with their folds. The counts behind one score serve every later one."""

    folds: Sequence[Predictions]

    @cached_property
    def _counts(self) -> Floats:
        """The cells of `Confusion` by folds by models."""
        return np.array([fold.confusion for fold in self.folds]).swapaxes(0, 1)

    @cached_property
    def flagged(self) -> Floats:
        """Models by (false positives, true positives), over all the folds."""
        return self._counts[1::-1].sum(axis=1).T

    def scores(self, metric: Metric, averaging: str, models: Ints) -> Floats:
        """Of these models. A formula takes all the folds at once, since each of its steps is a call to NumPy."""
        if metric.of_counts is None:
            is_all = len(models) == len(self.folds[0].probabilities)
            parts = self.folds if is_all else [fold.of_models(models) for fold in self.folds]
            return mean_score(parts if averaging == "macro" else [type(parts[0]).pooled(parts)], metric)
        counts = self._counts.take(models, axis=2)
        if averaging != "macro":
            counts = counts.sum(axis=1, keepdims=True)
        usable = [metric.is_defined_for(tp + fn, fp + tn) for tp, fp, fn, tn in counts[:, :, 0].T.tolist()]
        scores = metric.of_counts(Confusion(*counts))
        return reduce(np.add, compress(scores, usable), np.zeros(len(models))) / (sum(usable) or np.nan)


def mean_score(parts: Sequence[Predictions], metric: Metric) -> Floats:
    """One score per model. A part whose labels leave the metric undefined is left out of the mean."""
    usable = [part for part in parts if metric.suits(part)]
    if not usable:
        return np.full(len(parts[0].probabilities), np.nan)
    return sum(map(metric.compute, usable[1:]), metric.compute(usable[0])) / len(usable)
