"""AUC's count of pairs for many models, from one sort."""

import numpy as np

from fsmetrics.arrays import Ints
from fsmetrics.jit import entry
from fsmetrics.kernels.simd.integers import either
from fsmetrics.scoring.predictions import Predictions


class CompiledPredictions(Predictions):
    def positives_lead(self) -> Ints:
        wins = np.empty(len(self.probabilities), np.int64)
        _count_wins_twice(self.ascending_keys(last=self.labels), wins)
        return wins - self.positives * self.negatives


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
