"""What the paper's metrics need of many models' predictions, from one pass over them and one sort."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.jit import entry, plain
from fsmetrics.kernels.simd.integers import either
from fsmetrics.scoring.predictions import Confusion, Predictions


class _Tallies(NamedTuple):
    sums: Floats
    """The true positives, the false positives and the squared errors, each by models."""
    keys: Ints
    """As `Predictions.ascending_keys`, but not yet sorted."""


class CompiledPredictions(Predictions):
    @classmethod
    def pooled(cls, folds: Sequence[Self]) -> Self:
        whole, (sums, keys) = super().pooled(folds), zip(*(fold._tallies for fold in folds), strict=True)
        vars(whole)["_tallies"] = _Tallies(np.sum(sums, axis=0), np.concatenate(keys, axis=1))
        return whole

    @cached_property
    def _tallies(self) -> _Tallies:
        probabilities = plain(self.probabilities, np.float64)
        sums, keys = np.empty((3, len(probabilities))), np.empty(probabilities.shape, np.int64)
        flags = plain(self.labels, np.bool_), plain(self.predicted, np.bool_)
        _tally(*flags, probabilities, probabilities.view(np.int64), sums, keys)
        return _Tallies(sums, keys)

    @cached_property
    def confusion(self) -> Confusion:
        tp, fp, _ = self._tallies.sums
        return Confusion(tp, fp, self.positives - tp, self.negatives - fp)

    def mean_squared_error(self) -> Floats:
        return self._tallies.sums[2] / self.rows

    def positives_lead(self) -> Ints:
        keys, wins = self._tallies.keys, np.empty(len(self.probabilities), np.int64)
        keys.sort(axis=1)
        _count_wins_twice(keys, wins)
        return wins - self.positives * self.negatives


@entry
def _tally(
    labels: Flags, predicted: Flags, probabilities: Floats, bits: Ints, sums: Floats, keys: Ints
) -> None:
    for model in range(len(keys)):
        hits, flagged, squares = 0, 0, 0.0
        for row in range(len(labels)):
            keys[model, row] = bits[model, row] << 1 | labels[row]
            hits += predicted[model, row] & labels[row]
            flagged += predicted[model, row]
        for row in range(len(labels)):
            error = probabilities[model, row] - labels[row]
            squares += error * error
        sums[0, model], sums[1, model], sums[2, model] = hits, flagged - hits, squares


@entry
def _count_wins_twice(keys: Ints, wins: Ints) -> None:
    """Of the positive rows over the negative ones. A tie counts once.

    A key is a probability's bits and then its label, so of tied rows the negative ones sort first. Invariant: at a
    positive row, `negatives` counts the negative rows that are no higher, and `beaten` those that are lower.
    """
    for model in range(len(keys)):
        won, negatives, beaten, tied_up_to = 0, 0, 0, -1
        for row in range(keys.shape[1]):
            key = keys[model, row]
            beaten, tied_up_to = either(key > tied_up_to, negatives, beaten), key | 1
            won += -(key & 1) & (negatives + beaten)
            negatives += ~key & 1
        wins[model] = won
