import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import d2_log_loss_score

from fsmetrics.discovery.features.definitions import Aggregate, Column, Filter
from fsmetrics.discovery.search.scoring import (
    Target,
    fit_line,
    interpretability,
    on_pareto_front,
    rmse_decreases,
    standardise,
)
from fsmetrics.discovery.settings import DiscoverySettings


def logistic_line(x, y):
    return fit_line(standardise(x), Target(y.astype(float), binary=True))


@pytest.mark.parametrize("rows", [60, 6000])
@pytest.mark.parametrize("strength", [0.0, -1.0, 4.0])
@pytest.mark.parametrize("shape", ["normal", "lognormal", "poisson", "standard_cauchy"])
def test_the_logistic_fit_equals_scikit_learns(shape, strength, rows):
    random = np.random.default_rng(1)
    x = getattr(random, shape)(size=rows).astype(float)
    y = random.logistic(size=rows) < strength * (x - 1) - 1
    # Classes that don't overlap have no finite slope to compare.
    y[np.argsort(x)[rows // 8 :: rows // 4]] ^= True
    model = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-12).fit(x[:, None], y)
    line = logistic_line(x, y)
    assert line.predictiveness == pytest.approx(
        d2_log_loss_score(y, model.predict_proba(x[:, None])), abs=1e-8
    )
    assert [line.intercept, line.slope] == pytest.approx([*model.intercept_, *model.coef_[0]], rel=1e-4)


@pytest.mark.parametrize("rows", [200, 5000])
def test_a_far_outlier_on_the_right_side_hides_nothing(rows):
    random = np.random.default_rng(2)
    x = random.normal(size=rows)
    y = random.logistic(size=rows) < 2 * x
    slope = LogisticRegression(C=1e12, tol=1e-10).fit(x[:, None], y).coef_[0, 0]
    assert logistic_line(np.append(x, -1e8), np.append(y, False)).slope == pytest.approx(slope, rel=1e-3)


@pytest.mark.parametrize("rows", [20, 5000])
def test_a_feature_that_separates_the_classes_explains_everything(rows):
    x = np.linspace(0, 1, rows)
    line = logistic_line(x, x < 0.3)
    assert line.predictiveness == pytest.approx(1, abs=1e-6)
    assert -np.inf < line.slope < 0


def test_the_linear_fit_equals_scipys():
    x, noise = np.random.default_rng(3).normal(50, 3, size=(2, 100))
    expected, line = stats.linregress(x, noise - x), fit_line(standardise(x), Target(noise - x, binary=False))
    assert (line.intercept, line.slope) == pytest.approx((expected.intercept, expected.slope))
    assert line.predictiveness == pytest.approx(expected.rvalue**2)


def test_rounding_error_is_not_variation():
    assert standardise(np.array([0.1 + 0.2, 0.3, 0.3])) is None
    assert standardise(np.zeros(3)) is None
    assert standardise(np.full(4_000_000, 0.1)) is None, "a long sum must not drift"
    assert standardise(1.7e9 + np.arange(3.0)) is not None


def test_interpretability_multiplies_the_weights():
    inner = Aggregate("sum", Column("x"), ("student", "unit"), Filter("activity", "quiz"))
    settings = DiscoverySettings(
        "y",
        "student",
        calculator_weights={"sum": 0.5, "max": 0.7},
        key_weights={"unit": 0.3},
        filter_weights={"activity": 0.2},
    )
    assert interpretability(Column("x"), settings) == 1
    assert interpretability(inner, settings) == pytest.approx(0.5 * 0.3 * 0.2)
    outer = Aggregate("max", inner, ("student",))
    assert interpretability(outer, settings) == pytest.approx(0.5 * 0.3 * 0.2 * 0.7 * 0.8)


def test_the_interval_resamples_students_not_rows():
    errors, null_errors = np.random.default_rng(4).normal(size=(2, 200)) * [[1], [2]]
    once = rmse_decreases(errors[:, None], null_errors, np.arange(200), seed=0)[0]
    copied = rmse_decreases(
        errors.repeat(9)[:, None], null_errors.repeat(9), np.arange(200).repeat(9), seed=0
    )
    assert copied[0] == pytest.approx(once)

    def decrease(a, b, axis):
        return 100 * (1 - np.sqrt(np.mean(a**2, axis) / np.mean(b**2, axis)))

    expected = stats.bootstrap((errors, null_errors), decrease, paired=True, method="percentile", rng=0)
    assert once == pytest.approx([decrease(errors, null_errors, 0), *expected.confidence_interval], abs=0.8)


def test_the_pareto_front():
    front = on_pareto_front(np.array([0.9, 0.5, 0.5, 0.2]), np.array([0.3, 1.0, 0.8, 1.0]))
    assert front.tolist() == [True, True, False, False]
