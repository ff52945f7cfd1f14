from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.tree import DecisionTreeClassifier

from fsmetrics.engine.classifiers import CLASSIFIERS
from fsmetrics.engine.sklearn_fitter import fitted_rows
from fsmetrics.kernels.registry import FITTERS
from fsmetrics.kernels.split import IMBALANCE, Split
from tests.kernels.cases import constant_split, predict_all, random_split, rare_split, some_subsets

GRID = (*CLASSIFIERS["tree"].paper_grid, {"max_depth": 100, "min_samples_leaf": 2})
STUMP = [{"max_depth": 1, "min_samples_leaf": 1}]


def has_tied_cuts(rows, labels, weights, least_in_leaf):
    impurities = []
    for values in rows.astype(np.float32).T:
        order = values.argsort()
        left, positive = weights[order].cumsum(), (weights * labels)[order].cumsum()
        sides = (left[:-1], positive[:-1]), (left[-1] - left[:-1], positive[-1] - positive[:-1])
        sizes = np.arange(1, len(values))
        allowed = (np.diff(values[order]) > 1e-7) & (np.minimum(sizes, sizes[::-1]) >= least_in_leaf)
        impurities += list(sum(ones * (1 - ones / whole) for whole, ones in sides)[allowed])
    return np.sum(np.array(impurities) < min(impurities) + 1e-9) > 1


def share_checked(split, subset):
    """Of the test rows: all but those that pass a node where scikit-learn chose among equals."""
    rows, test, labels = fitted_rows(split, subset), split.test[:, subset], split.fitted_labels
    checked = []
    for point, ours in zip(GRID, predict_all(FITTERS["tree"](GRID, split), [subset]), strict=True):
        peer = DecisionTreeClassifier(**point, random_state=0).fit(rows, labels, split.weights)
        members, visits = (peer.decision_path(part).toarray().T > 0 for part in (rows, test))
        is_certain = np.ones(len(test), bool)
        for node in np.flatnonzero(peer.tree_.children_left >= 0):
            own = members[node]
            if (is_certain & visits[node]).any() and has_tied_cuts(
                rows[own], labels[own], split.weights[own], peer.min_samples_leaf
            ):
                is_certain &= ~visits[node]
        assert_allclose(ours[is_certain], peer.predict_proba(test)[is_certain, 1], rtol=0, atol=1e-12)
        checked.append(is_certain.mean())
    return np.mean(checked)


@pytest.mark.parametrize("imbalance", IMBALANCE)
@pytest.mark.slow
def test_predictions_equal_scikit_learns_wherever_no_cuts_tie(make_split, imbalance):
    split = make_split(imbalance)
    for size in (1, 3, 10):
        assert share_checked(split, some_subsets(split, size, 1)[0]) > 0.7


def test_thousands_of_values_beside_few():
    split = random_split("weights", rows=5800)
    split.train[:, 1] = split.train[:, 1].round()
    assert share_checked(replace(split, test=split.test[:12]), np.arange(3)) > 0.7


def test_more_features_than_a_word_has_bits():
    random = np.random.default_rng(0)
    matrix = (random.random((300, 70)) < 0.5).astype(float)
    labels = matrix[:, [1, 65, 69]].sum(axis=1) + random.normal(size=300) / 2 > 1.5
    assert share_checked(Split(matrix, labels, matrix[:6], "none", 0), np.arange(70)) > 0.6


@pytest.mark.parametrize("imbalance", IMBALANCE)
def test_few_minority_rows_and_constant_features(imbalance):
    assert share_checked(rare_split(2, imbalance), np.array([0, 1])) > 0.5
    assert share_checked(constant_split(imbalance), np.array([0, 1])) == 1


def test_of_equal_cuts_the_earliest_columns_wins():
    train, test = np.array([[0.0, 0], [1, 1]]), np.array([[0.0, 1], [1, 0]])
    fitter = FITTERS["tree"](STUMP, Split(train, np.array([False, True]), test, "none", 0))
    assert_array_equal(predict_all(fitter, [[0, 1]]), [[0, 1]])


@pytest.mark.parametrize("third", [1, 40])
def test_of_a_columns_equal_cuts_the_lowest_wins(third):
    values = np.arange(3.0 * third)[:, np.newaxis]
    split = Split(values, values[:, 0] // third == 1, values[::third], "none", 0)
    assert_array_equal(predict_all(FITTERS["tree"](STUMP, split), [[0]]), [[0, 0.5, 0.5]])
