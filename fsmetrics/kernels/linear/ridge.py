"""Ridge regression for many subsets, each solved from its part of one Gram matrix."""

import math
from collections.abc import Sequence
from copy import copy
from typing import Self

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.jit import entry, plain
from fsmetrics.kernels.protocol import GridPoint
from fsmetrics.kernels.split import Split


class RidgeFitter:
    def __init__(self, grid: Sequence[GridPoint], split: Split) -> None:
        self.alphas, self.mean = (
            np.array([point["alpha"] for point in grid], np.float64),
            float(split.labels.mean()),
        )
        self.gram = plain(split.train.T @ split.train, np.float64)
        self.products = plain((split.labels - self.mean) @ split.train, np.float64)
        self.test = plain(split.test.T, np.float64)

    def probabilities(self, subsets: Ints, wanted: Flags) -> Floats:
        """The predicted numbers."""
        answers, size = np.empty((np.count_nonzero(wanted), self.test.shape[1])), subsets.shape[1]
        asked = plain(subsets, np.int64), plain(wanted, np.bool_), self.alphas
        _fit_and_predict(
            *asked, self.gram, self.products, self.mean, self.test, np.empty((size + 1, size)), answers
        )
        return answers

    def tested_on(self, test: Floats) -> Self:
        other = copy(self)
        other.test = plain(test.T, np.float64)
        return other

    def decision_values(self, subset: Ints, point: int) -> tuple[Floats, Floats]:
        raise NotImplementedError("A regression needs no sigmoid")


@entry
def _fit_and_predict(
    subsets: Ints,
    wanted: Flags,
    alphas: Floats,
    gram: Floats,
    products: Floats,
    mean: float,
    test: Floats,
    factor: Floats,
    answers: Floats,
) -> None:
    """The training columns are centred, so the intercept is the label's mean.

    Invariant: after row i, `factor` holds the Cholesky factor of the first i + 1 columns' penalised Gram matrix. Its
    last row is the label's, which the same steps solve forward, and which back substitution turns into the weights.
    """
    size, done = subsets.shape[1], 0
    for number in range(len(subsets)):
        for point in range(len(alphas)):
            if not wanted[number, point]:
                continue
            for row in range(size + 1):
                for column in range(min(row + 1, size)):
                    other = subsets[number, column]
                    value = products[other] if row == size else gram[subsets[number, row], other]
                    for earlier in range(column):
                        value -= factor[row, earlier] * factor[column, earlier]
                    if row == column:
                        factor[row, row] = math.sqrt(max(value + alphas[point], 1e-9))
                    else:
                        factor[row, column] = value / factor[column, column]
            for place in range(answers.shape[1]):
                answers[done, place] = mean
            for row in range(size - 1, -1, -1):
                weight, feature = factor[size, row] / factor[row, row], subsets[number, row]
                for earlier in range(row):
                    factor[size, earlier] -= weight * factor[row, earlier]
                for place in range(answers.shape[1]):
                    answers[done, place] += weight * test[feature, place]
            done += 1
