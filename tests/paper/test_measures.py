import numpy as np
import pytest
import statsmodels.api as sm
from patsy import cr
from scipy.special import expit, logit
from sklearn import metrics

from fsmetrics.results.features import nogueira_index, nogueira_interval
from fsmetrics.results.validation import Validation


@pytest.fixture(scope="module")
def rows():
    """Three rows for each student, who share a part of their outcome that the model doesn't know."""
    random, students = np.random.default_rng(0), np.arange(900) // 3
    margins = random.normal(-0.5, 1.5, 900)
    labels = 0.6 * margins - 0.4 + random.normal(size=300)[students] + random.logistic(size=900) > 0
    return labels, expit(margins), students


def assert_agrees(score, fit, place):
    assert score.value == pytest.approx(fit.params[place], abs=1e-6)
    assert [score.low, score.high] == pytest.approx(fit.conf_int()[place].tolist(), abs=1e-3)


def test_calibration_is_that_of_statsmodels_with_errors_clustered_by_student(rows):
    labels, risks, students = rows
    found = Validation.of(labels, risks[None], students, False)
    robust = {"cov_type": "cluster", "cov_kwds": {"groups": students}}
    ones, y, binomial = np.ones((900, 1)), 1.0 * labels, sm.families.Binomial()
    assert_agrees(
        found.scores["calibration_slope"], sm.GLM(y, sm.add_constant(logit(risks)), binomial).fit(**robust), 1
    )
    assert_agrees(
        found.scores["calibration_intercept"], sm.GLM(y, ones, binomial, offset=logit(risks)).fit(**robust), 0
    )
    assert_agrees(found.scores["brier"], sm.OLS((risks - y) ** 2, ones).fit(**robust), 0)
    ratio = sm.GLM(y, ones, sm.families.Poisson(), exposure=risks).fit(**robust)
    assert list(vars(found.scores["observed_expected"]).values()) == pytest.approx(
        np.exp([*ratio.params, *ratio.conf_int()[0]]), abs=1e-3
    )

    curve, knots = (
        found.curve("calibration"),
        np.quantile(logit(risks), [0.05, 0.35, 0.65, 0.95], method="nearest"),
    )

    def spline(x):
        return cr(x, knots=knots[1:-1], lower_bound=knots[0], upper_bound=knots[-1])

    smooth = (
        sm.GLM(y, spline(logit(risks)), binomial)
        .fit(**robust)
        .get_prediction(spline(logit(curve["predicted"].to_numpy())))
    )
    assert curve["observed"].to_numpy() == pytest.approx(smooth.predicted_mean, abs=1e-6)
    assert curve[["low", "high"]].to_numpy() == pytest.approx(smooth.conf_int(), abs=1e-3)


def test_the_calibration_of_a_mark_is_a_linear_regression(rows):
    _, risks, students = rows
    marks = 5 + 40 * risks + np.random.default_rng(1).normal(0, 5, 900)
    found = Validation.of(marks, 50 * risks[None], students, False).scores
    robust = {"cov_type": "cluster", "cov_kwds": {"groups": students}}
    assert_agrees(found["calibration_slope"], sm.OLS(marks, sm.add_constant(50 * risks)).fit(**robust), 1)
    assert_agrees(found["calibration_intercept"], sm.OLS(marks - 50 * risks, np.ones(900)).fit(**robust), 0)


def test_the_curves_are_scikit_learns(rows):
    labels, risks, students = rows
    for point in (
        Validation.of(labels, risks[None], students, False).curve("discrimination")[::20].itertuples()
    ):
        flagged = risks >= np.sort(risks)[-round(900 * point.predicted_rate)]
        assert point.recall == pytest.approx(metrics.recall_score(labels, flagged))
        assert point.precision == pytest.approx(metrics.precision_score(labels, flagged))
        assert point.false_positive_rate == pytest.approx(1 - metrics.recall_score(~labels, ~flagged))


def test_net_benefit_is_that_of_dcurves():
    """The figures are those of dcurves 1.1.7 on these rows. It can't be installed beside pandas 3."""
    random = np.random.default_rng(0)
    risks = random.uniform(size=500)
    found = Validation.of(random.uniform(size=500) < risks**1.5, risks[None], np.arange(500), False)
    table = found.curve("decision").set_index("threshold").loc[[0.1, 0.3, 0.5, 0.8]]
    assert table["net_benefit"].tolist() == pytest.approx([0.374889, 0.276286, 0.194, 0.094], abs=1e-6)
    assert table["flag_all"].tolist() == pytest.approx([0.366667, 0.185714, -0.14, -1.85], abs=1e-6)


@pytest.mark.parametrize(
    ("risks", "defined"),
    [
        (np.full(40, 0.3), {"calibration_intercept"}),
        (np.linspace(0.9, 0.1, 40), {"calibration_intercept"}),
        (np.zeros(40), {"calibration_intercept"}),
    ],
    ids=["constant", "separated", "zero"],
)
def test_what_is_undefined_is_left_out(risks, defined):
    found = Validation.of(np.arange(40) < 15, risks[None], np.arange(40), False)
    assert {name for name in found.scores if name.startswith("calibration")} == defined
    assert "calibration" not in found.curves


def test_the_interval_of_stability_is_the_jackknifes():
    random = np.random.default_rng(0)
    subsets = [
        [f"x{n}" for n in np.flatnonzero(random.random(20) < np.linspace(0.95, 0.02, 20) ** 2)]
        for _ in range(80)
    ]
    without_each = np.array([nogueira_index(subsets[:n] + subsets[n + 1 :], 25) for n in range(80)])
    assert nogueira_interval(subsets, 25).margin == pytest.approx(
        1.96 * np.sqrt(79 * without_each.var()), rel=0.05
    )


def test_a_few_equal_subsets_do_not_give_certainty():
    few, many = (nogueira_interval([["a", "b", "c"]] * count, 25) for count in (4, 40))
    assert few.low < many.low < few.value == many.value == 1
