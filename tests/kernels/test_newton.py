"""The early steps in single precision must not show in the solution."""

import numpy as np
import pytest
from scipy.special import expit

from fsmetrics.engine.backends.compiled.logistic import LogisticFitter
from fsmetrics.engine.splits import Split
from tests.kernels.cases import predict_all

MATRICES = {
    "plain": lambda random, base: base,
    "repeated": lambda random, base: base[:, [0, 0, 0, 1, 1, 2]],
    "nearly repeated": lambda random, base: (
        base[:, [0, 0, 1, 1, 2]] + random.normal(size=(len(base), 5)) / 1e4
    ),
    "heavy tails": lambda random, base: np.sinh(3 * base),
}


def optimum_by_numpy(split, penalty):
    train, test = (np.column_stack([rows, np.ones(len(rows))]) for rows in (split.train, split.test))
    penalties, line = np.append(np.full(split.train.shape[1], penalty), 0), np.zeros(train.shape[1])
    for _ in range(150):
        fitted = expit(train @ line)
        hessian = (train.T * fitted * (1 - fitted)) @ train + np.diag(penalties)
        line -= np.linalg.solve(hessian, train.T @ (fitted - split.labels) + penalties * line) / 2
    return expit(test @ line)


@pytest.mark.parametrize("kind", MATRICES)
@pytest.mark.parametrize(("rows", "noise"), [(60, 0), (300, 1), (30_000, 0.01)])
def test_probabilities_are_the_optimums_to_nine_decimals(kind, rows, noise):
    random = np.random.default_rng(rows)
    base = random.normal(size=(rows, 7))
    labels, matrix = (
        base[:, 0] - base[:, 1] + noise * random.logistic(size=rows) > 0.5,
        MATRICES[kind](random, base),
    )
    split, grid = Split.prepare(matrix, labels, matrix[:50], "none", 0), [{"C": 0.001}, {"C": 1}, {"C": 10}]
    found = predict_all(LogisticFitter(grid, split), [range(matrix.shape[1])])
    np.testing.assert_allclose(
        found, [optimum_by_numpy(split, 1 / point["C"]) for point in grid], rtol=0, atol=1e-9
    )
