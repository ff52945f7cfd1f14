import numpy as np
import pytest
from numpy.testing import assert_allclose

from fsmetrics.kernels.split import Split
from tests.kernels.cases import (
    IMBALANCES,
    both_fitters,
    constant_split,
    predict_all,
    random_split,
    rare_split,
    siblings,
    some_subsets,
    split_of,
)

pytestmark = pytest.mark.parametrize("name", ["nb", "logreg"])


def assert_agree(name, split, subsets):
    compiled, reference = both_fitters(name, split)
    assert_allclose(predict_all(compiled, subsets), predict_all(reference, subsets), rtol=0, atol=1e-6)


@pytest.mark.parametrize("imbalance", IMBALANCES)
def test_probabilities_equal_scikit_learns(name, make_split, imbalance):
    split = make_split(imbalance)
    for size in (1, 2, 5, 11):
        assert_agree(name, split, some_subsets(split, size, 3))


def test_positives_may_be_the_larger_class(name):
    assert_agree(name, random_split(cut=-1), [[0, 1, 2]])


@pytest.mark.parametrize("imbalance", IMBALANCES)
def test_constant_features(name, imbalance):
    assert_agree(name, constant_split(imbalance), [[0, 1], [0, 2], [1, 2]])


@pytest.mark.parametrize("imbalance", IMBALANCES)
@pytest.mark.parametrize("minority", [1, 2, 5])
def test_very_few_minority_rows(name, minority, imbalance):
    assert_agree(name, rare_split(minority, imbalance), [[0, 1], [2, 5]])


def test_a_step_of_siblings(name, make_split):
    split = make_split()
    assert_agree(name, split, siblings(split, [1, 4, 7])[:9])


def test_separable_classes_and_repeated_columns(name):
    values = np.random.default_rng(0).normal(size=200)
    matrix = np.column_stack([values, values, values > 0.5])
    assert_agree(name, split_of(matrix, values > 0.5), [[0, 1], [0, 2]])


@pytest.mark.parametrize("seed", range(8))
def test_heavy_tails_that_make_newton_overshoot(name, seed):
    random = np.random.default_rng(seed)
    matrix = random.standard_cauchy(size=(40, 4)) * 10
    labels = matrix.sum(axis=1) + random.normal(size=40) > 30
    assert_agree(name, Split(matrix, labels, matrix[:9], "none", 0), [[0, 1, 2, 3]])
