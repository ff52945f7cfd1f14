import numpy as np
import pytest
from numpy.testing import assert_allclose

from fsmetrics.engine.sklearn_fitter import fitted_rows
from fsmetrics.kernels.split import Split
from tests.kernels.cases import (
    IMBALANCES,
    both_fitters,
    constant_split,
    predict_all,
    rare_split,
    some_subsets,
)


def assert_agrees(split, subset):
    compiled, reference = both_fitters("linear-svm", split)
    rows, signs = fitted_rows(split, subset), 2 * split.fitted_labels - 1
    for number, point in enumerate(compiled.grid):
        own, test = compiled.decision_values(subset, number)
        assert_allclose(test, reference.decision_values(subset, number)[1], rtol=0, atol=1e-4)
        # At the optimum, the line is the sum of the rows inside the margin, each by how far it falls short.
        pulls = 2 * point["C"] * split.weights * signs * np.maximum(0, 1 - signs * own)
        assert_allclose(own, rows @ (rows.T @ pulls) + pulls.sum(), rtol=0, atol=1e-6)
    assert_allclose(predict_all(compiled, [subset]), predict_all(reference, [subset]), rtol=0, atol=1e-4)


@pytest.mark.parametrize("imbalance", IMBALANCES)
def test_the_optimum_is_scikit_learns(make_split, imbalance):
    split = make_split(imbalance)
    for size in (1, 4, 11):
        assert_agrees(split, some_subsets(split, size, 1)[0])


@pytest.mark.parametrize("imbalance", IMBALANCES)
def test_few_minority_rows_separable_classes_and_constant_features(imbalance):
    assert_agrees(rare_split(1, imbalance), np.arange(6))
    for subset in ([0, 1], [1, 2, 3]):
        assert_agrees(constant_split(imbalance), np.array(subset))


def test_more_features_than_rows():
    matrix = np.random.default_rng(0).normal(size=(30, 60))
    assert_agrees(Split.prepare(matrix[:20], np.arange(20) < 8, matrix[20:], "smote", 0), np.arange(60))
