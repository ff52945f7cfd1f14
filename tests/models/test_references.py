"""The reference models and the small ones, against scikit-learn."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.metrics import brier_score_loss, log_loss
from sklearn.tree import DecisionTreeRegressor

from fsmetrics.engine.cv.inner import TrainingSet
from fsmetrics.engine.lasso import lasso_path
from fsmetrics.engine.models import ridge
from fsmetrics.engine.models.portable import FOREST
from fsmetrics.engine.models.ridge import newton, projections
from fsmetrics.engine.references import ReferenceFits
from fsmetrics.engine.search.protocol import SearchSpace
from fsmetrics.engine.settings import Settings
from fsmetrics.kernels.trees.stored_trees import stored_forest


def drawn(rows, width, seed, odds=lambda x: 1.2 * x[:, 0] - x[:, 1] + 0.5 * x[:, 2] - 1):
    random = np.random.default_rng(seed)
    matrix = random.normal(size=(rows, width))
    return matrix, random.random(rows) < expit(odds(matrix))


def fits_of(matrix, labels, space=None, backend="compiled"):
    space = space or SearchSpace(tuple((column,) for column in range(matrix.shape[1])))
    return ReferenceFits.of(
        TrainingSet(matrix, labels, np.arange(len(labels)) % 4, space, 0), Settings(backend=backend), 200
    )


def predicted(fits, name, matrix):
    return next(fits.probabilities([name], matrix))[1]


def test_newtons_method_finds_scikit_learns_weights():
    matrix, labels = drawn(200, 5, 0)
    design = np.column_stack([np.ones(200), matrix])
    expected = LogisticRegression(C=0.25, tol=1e-12, solver="newton-cholesky").fit(matrix, labels)
    found = newton(design, 1.0 * labels, np.r_[0, [4] * 5], np.zeros(6))
    assert found == pytest.approx(np.r_[expected.intercept_, expected.coef_[0]], abs=1e-6)


@pytest.mark.parametrize(("name", "ratio", "width"), [("ridge", 0, 12), ("ridge", 0, 300), ("lasso", 1, 30)])
@pytest.mark.slow
def test_a_tuned_penalty_does_as_well_as_scikit_learns(name, ratio, width):
    assert np.mean([excess_loss(name, ratio, width, seed) for seed in range(4)]) < 0.007


def excess_loss(name, ratio, width, seed):
    (matrix, labels), (new, truth) = drawn(240, width, seed), drawn(4000, width, 9)
    options = {"solver": "liblinear", "intercept_scaling": 30} if ratio else {}
    peer = LogisticRegressionCV(
        Cs=np.logspace(-3, 1, 9),
        l1_ratios=(ratio,),
        scoring="neg_log_loss",
        use_legacy_attributes=False,
        **options,
    )
    theirs = peer.fit(matrix, labels).predict_proba(new)[:, 1]
    return log_loss(truth, predicted(fits_of(matrix, labels), name, new)) - log_loss(truth, theirs)


@pytest.mark.parametrize("backend", ["compiled", "sklearn"])
def test_the_forest_is_scikit_learns_within_its_own_scatter_and_the_average_is_a_mean(backend):
    (matrix, labels), (new, _) = drawn(300, 6, 3), drawn(500, 6, 4)
    one, other = (
        RandomForestClassifier(200, min_samples_leaf=5, random_state=seed)
        .fit(matrix, labels)
        .predict_proba(new)[:, 1]
        for seed in (0, 1)
    )
    fits = fits_of(matrix, labels, backend=backend)
    ours = predicted(fits, "forest", new)
    assert np.abs(ours - one).mean() < 1.3 * np.abs(other - one).mean()
    assert predicted(fits, "average", new) == pytest.approx((ours + predicted(fits, "ridge", new)) / 2)


def test_splines_find_a_bend_and_what_a_missing_value_tells():
    def with_gaps(rows, seed):
        matrix, labels = drawn(rows, 4, seed, lambda x: 2 * np.abs(x[:, 0]) - 2 + 2 * (x[:, 1] > 0.5))
        matrix[:, 2], matrix[:, 1] = np.where(matrix[:, 1] > 0.5, np.nan, matrix[:, 2]), matrix[::-1, 3]
        return matrix, labels

    fits, (new, truth) = fits_of(*with_gaps(600, 5)), with_gaps(3000, 6)
    scores = {name: brier_score_loss(truth, predicted(fits, name, new)) for name in ("ridge", "splines")}
    assert scores["splines"] < 0.18 < 0.24 < scores["ridge"]


def test_a_projection_is_the_logistic_model_closest_to_the_targets():
    matrix, _ = drawn(300, 6, 7)
    targets = expit(matrix @ [0.1, 1.5, 0, -0.8, 0.3, 0] - 0.5)
    path = list(projections(matrix, targets, [], [[column] for column in range(6)]))
    assert path[3][0] == [1, 3, 4, 0]
    both, sides = np.tile(matrix[:, [1, 3]], (2, 1)), np.repeat([1, 0], 300)
    peer = LogisticRegression(C=1000, tol=1e-12, solver="newton-cholesky").fit(
        both, sides, np.r_[targets, 1 - targets]
    )
    assert path[1][1] == pytest.approx(np.r_[peer.intercept_, peer.coef_[0]], abs=1e-5)


def test_a_small_model_keeps_forced_features_and_whole_blocks():
    fits = fits_of(*drawn(300, 6, 8), SearchSpace(((0, 3), (1,), (2,), (4,)), forced=(5,)))
    assert [fits.model(f"small-{size}").columns for size in (1, 2, 3, 4)] == [
        [5],
        [5],
        [5, 0, 3],
        [5, 0, 3, 1],
    ]


@pytest.mark.parametrize("seed", range(3))
def test_a_stored_tree_that_tries_every_feature_is_scikit_learns(seed):
    matrix, labels = drawn(400, 1, seed, lambda x: np.sin(3 * x[:, 0]))
    matrix[::3] = matrix[::3].round(1)
    rows, copies = np.unique(np.random.default_rng(seed).integers(400, size=400), return_counts=True)
    peer = DecisionTreeRegressor(min_samples_leaf=5).fit(matrix[rows], labels[rows], copies)
    ours = stored_forest(matrix, labels, [(rows, copies)], 1, 5, seed)
    FOREST.check(ours, 1)
    assert FOREST.predict(ours, matrix) == pytest.approx(peer.predict(matrix))


def test_a_rare_yes_is_no_constant_so_a_stored_forest_stops_where_scikit_learns_does():
    (matrix, labels), rare = drawn(300, 3, 1), np.random.default_rng(2).random((300, 13)) < 0.02
    matrix = np.column_stack([matrix, rare])
    peer = RandomForestClassifier(200, min_samples_leaf=5, random_state=0).fit(matrix, labels)
    nodes = len(fits_of(matrix, labels).model("forest").parameters["feature"])
    assert nodes == pytest.approx(sum(tree.tree_.node_count for tree in peer.estimators_), rel=0.15)


def test_the_lasso_kernel_finds_scikit_learns_weights():
    (matrix, labels), strengths = drawn(300, 12, 0), [0.02, 0.1, 1.0]
    used = np.arange(300) % 4 > 0
    for strength, found in zip(
        strengths, lasso_path(matrix, labels, used, strengths, "compiled"), strict=True
    ):
        peer = LogisticRegression(
            C=strength, l1_ratio=1, solver="saga", tol=1e-10, max_iter=10_000, random_state=0
        )
        peer.fit(matrix[used], labels[used])
        assert found[1:] == pytest.approx(peer.coef_[0], abs=2e-4)
        # Its solver stops once the weights rest, so the intercept is held to the optimum's own condition.
        fitted = 1 / (1 + np.exp(-found[0] - matrix[used] @ found[1:]))
        assert fitted.mean() == pytest.approx(labels[used].mean(), abs=1e-4)


def test_a_tall_tables_shortcuts_leave_the_ridge_as_it_is(monkeypatch):
    matrix, labels = drawn(3000, 8, 0)
    given = matrix - matrix.mean(axis=0), labels, np.arange(3000) % 4, [np.linspace(0.5, 2, 8)]
    quick = ridge.tuned_ridge(*given)
    monkeypatch.setattr(ridge, "_ROWS_AT_ONCE", 10_000)
    assert quick == pytest.approx(ridge.tuned_ridge(*given), abs=1e-6)
