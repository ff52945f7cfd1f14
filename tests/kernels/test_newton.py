"""The early steps in single precision must not show in the solution."""

import numpy as np
import pytest
from scipy.special import expit

from fsmetrics.kernels.linear import logistic
from fsmetrics.kernels.linear.logistic import LogisticFitter
from fsmetrics.kernels.split import Split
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


def test_only_the_fits_that_single_precision_cannot_solve_are_done_again(monkeypatch):
    base = np.random.default_rng(0).normal(size=(3000, 2))
    labels = base[:, 0] + np.random.default_rng(1).logistic(size=3000) > 0
    split, redone = Split.prepare(base[:, [0, 0, 1]], labels, base[:50, [0, 0, 1]], "none", 0), []
    redo = logistic._fit_in_double_precision
    monkeypatch.setattr(
        logistic, "_fit_in_double_precision", lambda *a: (redone.append(a[2].tolist()), redo(*a))
    )
    found = predict_all(LogisticFitter([{"C": 1}, {"C": 1e4}], split), [[0, 2], [0, 1]])
    assert redone == [[[False, False], [False, True]]]
    twins = Split(split.train[:, :2], labels, split.test[:, :2], "none", 0)
    np.testing.assert_allclose(found[2:], [optimum_by_numpy(twins, p) for p in (1, 1e-4)], rtol=0, atol=1e-9)


@pytest.mark.parametrize("strength", [0.3, 5])
def test_subsets_that_start_from_the_whole_model_reach_their_own_optimum(strength):
    """One of them lacks the column that the whole model rests on."""
    random = np.random.default_rng(0)
    matrix = random.normal(size=(250, 24))
    labels = strength * matrix[:, 0] + matrix[:, 5] + random.logistic(size=250) > 0
    split, grid = Split.prepare(matrix, labels, matrix[:50], "none", 0), [{"C": 0.01}, {"C": 10}]
    subsets = [list(range(start, start + 18)) for start in (0, 1, 6)]
    found = predict_all(LogisticFitter(grid, split), subsets)
    own = [Split(split.train[:, s], labels, split.test[:, s], "none", 0) for s in subsets]
    expected = [optimum_by_numpy(one, 1 / point["C"]) for one in own for point in grid]
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)
    np.testing.assert_array_equal(found[-1:], predict_all(LogisticFitter(grid[1:], split), subsets[-1:]))
