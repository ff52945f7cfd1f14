import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.calibration import CalibratedClassifierCV
from sklearn.frozen import FrozenEstimator
from sklearn.svm import SVC

from fsmetrics.engine.models.calibration import fit_sigmoid
from fsmetrics.engine.sklearn_fitter import fitted_rows
from fsmetrics.kernels.split import balanced_weights
from fsmetrics.kernels.svm import rbf
from tests.kernels.cases import (
    IMBALANCES,
    both_fitters,
    constant_split,
    predict_all,
    random_split,
    rare_split,
    some_subsets,
)


def assert_values_agree(split, subset):
    """Returns how far we and the default SVC are from the optimum, on average."""
    compiled, _ = both_fitters("svm", split)
    rows = fitted_rows(split, subset)
    every_row = np.vstack([rows, split.test[:, subset]])
    gaps = []
    for number, point in enumerate(compiled.grid):
        exact, default = (
            SVC(**point, tol=tol).fit(rows, split.fitted_labels, split.weights) for tol in (1e-7, 1e-3)
        )
        optimum = exact.decision_function(every_row)
        ours = np.concatenate(compiled.decision_values(subset, number)) - optimum
        theirs = default.decision_function(every_row) - optimum
        shares = np.abs(exact.dual_coef_[0]) / (point["C"] * split.weights[exact.support_])
        if split.imbalance == "weights" and not np.any((shares > 1e-9) & (shares < 1 - 1e-9)):
            # With no free vector a range of intercepts is optimal, and rounding picks libsvm's.
            ours, theirs = ours - ours.mean(), theirs - theirs.mean()
        # A tolerance of 1e-3 on the optimum's conditions lets single values stray several times as far.
        assert np.abs(ours).max() < 1e-2 + np.abs(theirs).max(), point
        gaps.append([np.abs(ours).mean(), np.abs(theirs).mean()])
    return np.mean(gaps, axis=0)


@pytest.mark.parametrize("imbalance", IMBALANCES)
@pytest.mark.slow
def test_decision_values_are_as_near_the_optimum_as_scikit_learns(make_split, imbalance):
    split = make_split(imbalance)
    ours, theirs = sum(assert_values_agree(split, some_subsets(split, size, 1)[0]) for size in (1, 3, 9))
    assert ours < 1.5 * theirs


@pytest.mark.parametrize("imbalance", IMBALANCES)
@pytest.mark.parametrize("minority", [1, 2, 5])
def test_very_few_minority_rows(minority, imbalance):
    assert_values_agree(rare_split(minority, imbalance), np.array([0, 3]))


@pytest.mark.parametrize("imbalance", IMBALANCES)
def test_constant_features(imbalance):
    split = constant_split(imbalance)
    assert_values_agree(split, np.array([1, 2]))
    compiled, reference = both_fitters("svm", split)
    assert_allclose(predict_all(compiled, [[0, 1]]), predict_all(reference, [[0, 1]]), rtol=0, atol=1e-9)


@pytest.mark.parametrize("imbalance", IMBALANCES)
def test_probabilities_are_the_reference_sigmoid_of_the_decision_values(make_split, imbalance):
    split = make_split(imbalance)
    compiled, _ = both_fitters("svm", split)
    subset = some_subsets(split, 3, 1)[0]
    for point, probabilities in enumerate(predict_all(compiled, [subset])):
        own, test = compiled.decision_values(subset, point)
        sigmoid = fit_sigmoid(own, split.fitted_labels, split.balances_sigmoid)
        assert_allclose(probabilities, sigmoid(test), rtol=0, atol=1e-7)


def test_the_reference_sigmoid_equals_scikit_learns():
    split = random_split("none")
    model = SVC().fit(split.train, split.labels)
    expected = CalibratedClassifierCV(FrozenEstimator(model)).fit(split.train, split.labels)
    sigmoid = fit_sigmoid(model.decision_function(split.train), split.labels, balanced=False)
    found = sigmoid(model.decision_function(split.test))
    assert_allclose(found, expected.predict_proba(split.test)[:, 1], rtol=0, atol=1e-4)


def test_the_balanced_sigmoid_zeroes_the_weighted_gradient():
    split = random_split("none")
    values, labels = split.train[:, 0], split.labels
    targets = np.where(labels, (labels.sum() + 1) / (labels.sum() + 2), 1 / ((~labels).sum() + 2))
    residuals = balanced_weights(labels) * (fit_sigmoid(values, labels, balanced=True)(values) - targets)
    assert_allclose([residuals.sum(), residuals @ values], 0, atol=1e-8)


@pytest.mark.parametrize("budget", [0, 20_000])
@pytest.mark.parametrize("imbalance", ["smote", "none"])
def test_a_small_row_cache_changes_nothing(monkeypatch, budget, imbalance):
    compiled, _ = both_fitters("svm", random_split(imbalance))
    expected = predict_all(compiled, [[0, 1, 2], [1, 2, 3]])
    monkeypatch.setattr(rbf, "CACHE_BYTES", budget)
    assert_array_equal(predict_all(compiled, [[0, 1, 2], [1, 2, 3]]), expected)


def test_the_row_cache_of_a_tall_table_keeps_to_its_budget():
    assert rbf.RowCache.allocate(features=5, cells=60_000, width=70_000).rows.nbytes <= rbf.CACHE_BYTES
