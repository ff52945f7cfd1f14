"""Ridge regression for many subsets, each solved from its part of one Gram matrix."""

import math
from collections.abc import Sequence
from copy import copy
from typing import Self

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.jit import entry, inlined, plain
from fsmetrics.kernels.protocol import GridPoint
from fsmetrics.kernels.split import Split

_FACTOR_CELLS, _MOST_AT_ONCE = 100_000, 200


class RidgeFitter:
    def __init__(self, grid: Sequence[GridPoint], split: Split) -> None:
        self.alphas = np.array([point["alpha"] for point in grid], np.float64)
        self.mean, self.test = float(split.labels.mean()), plain(split.test.T, np.float64)
        products = (split.labels - self.mean) @ split.train
        self.gram = plain(np.vstack([split.train.T @ split.train, products]), np.float64)

    def probabilities(self, subsets: Ints, wanted: Flags) -> Floats:
        """The predicted numbers."""
        (numbers, points), size = np.nonzero(wanted), subsets.shape[1]
        at_once = int(np.clip(_FACTOR_CELLS // size**2, 1, _MOST_AT_ONCE))
        answers, factor = np.empty((len(numbers), self.test.shape[1])), np.empty((size + 1, size, at_once))
        columns = np.full((size + 1, len(numbers)), len(self.gram) - 1, np.int64)
        columns[:size], alphas = subsets[numbers].T, self.alphas[points]
        for start in range(0, len(numbers), at_once):
            own = plain(columns[:, (part := slice(start, start + at_once))], np.int64)
            _solve(own, alphas[part], self.gram, factor)
            _predict(own, factor[size], self.mean, self.test, answers[part])
        return answers

    def tested_on(self, test: Floats) -> Self:
        other = copy(self)
        other.test = plain(test.T, np.float64)
        return other

    def decision_values(self, subset: Ints, point: int) -> tuple[Floats, Floats]:
        raise NotImplementedError("A regression needs no sigmoid")


@entry
def _solve(columns: Ints, alphas: Floats, gram: Floats, factor: Floats) -> None:
    """The last axis holds separate fits, which the processor takes side by side. `gram` ends in the label's row.

    Invariant: after row i, `factor` holds the Cholesky factor of the first i + 1 columns' penalised Gram matrix, with
    its diagonal inverted. The same steps solve the label's row forward, and back substitution makes it the weights.
    """
    size, fits = len(columns) - 1, len(alphas)
    for row in range(size + 1):
        for column in range(min(row + 1, size)):
            own, diagonal = factor[row, column], factor[column, column]
            for fit in range(fits):
                own[fit] = gram[columns[row, fit], columns[column, fit]]
            for earlier in range(column):
                _take_away(own, factor[row, earlier], factor[column, earlier], fits)
            if row == column:
                for fit in range(fits):
                    own[fit] = 1 / math.sqrt(max(own[fit] + alphas[fit], 1e-9))
            else:
                for fit in range(fits):
                    own[fit] *= diagonal[fit]
    for row in range(size - 1, -1, -1):
        weights, diagonal = factor[size, row], factor[row, row]
        for fit in range(fits):
            weights[fit] *= diagonal[fit]
        for earlier in range(row):
            _take_away(factor[size, earlier], weights, factor[row, earlier], fits)


@inlined
def _take_away(values: Floats, first: Floats, second: Floats, count: int) -> None:
    for place in range(count):
        values[place] -= first[place] * second[place]


@entry
def _predict(columns: Ints, weights: Floats, mean: float, test: Floats, answers: Floats) -> None:
    """The training columns are centred, so the intercept is the label's mean."""
    for fit in range(len(answers)):
        own = answers[fit]
        for place in range(len(own)):
            own[place] = mean
        for row in range(len(weights)):
            weight, values = weights[row, fit], test[columns[row, fit]]
            for place in range(len(own)):
                own[place] += weight * values[place]
