"""The nested search for marks and levels, written again the slow and obvious way."""

import json
from functools import cache

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fsmetrics import ForwardSelector, compare_metrics
from fsmetrics.kernels.linear.ridge import RidgeFitter
from fsmetrics.kernels.split import Split
from fsmetrics.scoring.levels import fitted_lines, level_probabilities, log_odds_above
from tests.outcomes.conftest import KINDS, LEVELS, QUICK, marked_class
from tests.samples import assert_same_results

FEATURES, ALPHAS = ["effort", "prior", "absences", "noise"], (0.1, 1.0, 10.0, 100.0, 1000.0)


def median_of(probabilities):
    return (probabilities.cumsum(axis=1) < 0.5).sum(axis=1)


def rps(y, probabilities):
    above = 1 - probabilities.cumsum(axis=1)
    return np.mean([metrics.brier_score_loss(y > cut, above[:, cut]) for cut in range(2)])


SCORES = {
    "marks": {
        "rmse": metrics.root_mean_squared_error,
        "mae": metrics.mean_absolute_error,
        "r2": metrics.r2_score,
        "pearson": lambda y, p: stats.pearsonr(y, p).statistic,
        "spearman": lambda y, p: stats.spearmanr(y, p).statistic,
    },
    "levels": {
        "accuracy": lambda y, p: metrics.accuracy_score(y, median_of(p)),
        "qwk": lambda y, p: metrics.cohen_kappa_score(y, median_of(p), weights="quadratic", labels=[0, 1, 2]),
        "mae": lambda y, p: metrics.mean_absolute_error(y, median_of(p)),
        "mean_f1": lambda y, p: metrics.f1_score(y, median_of(p), average="macro"),
        "rps": rps,
    },
}


@pytest.mark.parametrize(("kind", "averaging"), [("marks", "macro"), ("marks", "micro"), ("levels", "macro")])
def test_every_metric_chooses_predicts_and_scores_as_a_plain_pipeline_does(kind, averaging):
    make, label = KINDS[kind]
    table = make().drop(columns="track").fillna(0)
    run = compare_metrics(table, "mark", grid="paper", patience=1, averaging=averaging, **label, **QUICK)
    y = table["mark"].map(LEVELS.index).to_numpy() if label else table["mark"].to_numpy()
    assert list(run.metrics) == list(SCORES[kind])

    @cache
    def predict(features, alpha, train, test):
        X, train = table[list(features)].to_numpy(), list(train)
        return make_pipeline(StandardScaler(), Ridge(alpha)).fit(X[train], y[train]).predict(X[list(test)])

    for model in run.models.itertuples():
        inner = run.inner_folds.query("fold == @model.fold").set_index("row")["inner_fold"]
        tests, score = [inner.index[inner == fold] for fold in range(2)], SCORES[kind][model.metric]
        sign = -1 if model.metric in ("rmse", "mae", "rps") else 1

        def outputs(features, alpha, rows=None, inner=inner, tests=tests):
            features = tuple(sorted(features))
            held_out = [predict(features, alpha, tuple(inner.index.difference(t)), tuple(t)) for t in tests]
            own = held_out if rows is None else [predict(features, alpha, tuple(inner.index), tuple(rows))]
            if kind == "marks":
                return own
            lines = fitted_lines(np.concatenate(held_out)[None], y[np.concatenate(tests)], 3)[0]
            return [level_probabilities(log_odds_above(part, lines)) for part in own]

        def search(alpha, tests=tests, score=score, sign=sign, outputs=outputs):
            def merit(features):
                found = outputs(features, alpha)
                if averaging == "micro":
                    return score(y[np.concatenate(tests)], np.concatenate(found))
                return np.mean([score(y[test], own) for test, own in zip(tests, found, strict=True)])

            chosen, best = [], -np.inf
            while left := [name for name in FEATURES if name not in chosen]:
                merits = {name: round(sign * merit([*chosen, name]), 11) for name in left}
                if max(merits.values()) <= best:
                    break
                chosen.append(max(merits, key=merits.get))
                best = merits[chosen[-1]]
            return best, chosen

        found = {alpha: search(alpha) for alpha in ALPHAS}
        alpha = max(found, key=lambda alpha: (found[alpha][0], -len(found[alpha][1])))
        assert (json.loads(model.hyperparameters), json.loads(model.features)) == (
            {"alpha": alpha},
            found[alpha][1],
        )
        assert sign * model.inner_score == pytest.approx(found[alpha][0], abs=1e-8)
        rows = run.predictions.query("fold == @model.fold and metric == @model.metric")
        ours = rows.filter(like="probability_") if label else rows["prediction"]
        assert ours.to_numpy() == pytest.approx(outputs(found[alpha][1], alpha, rows["row"])[0], abs=1e-8)

    for own in run.scores.itertuples():
        rows = run.predictions.query("metric == @own.metric")
        parts = [rows] if averaging == "micro" else [part for _, part in rows.groupby("fold")]
        said = [part.filter(like="probability_") if label else part["prediction"] for part in parts]
        scores = [
            SCORES[kind][own.judged_by](y[p["row"]], s.to_numpy()) for p, s in zip(parts, said, strict=True)
        ]
        assert own.score == pytest.approx(np.mean(scores))


def test_the_levels_lines_are_one_logistic_regression_of_every_cut():
    random = np.random.default_rng(0)
    numbers = random.normal(1, 0.5, 4000)
    labels = np.searchsorted([1, 3, 4], 2.5 * numbers + random.logistic(size=4000))
    design = np.column_stack([np.tile(numbers, 3), np.eye(3).repeat(4000, axis=0)])
    peer = LogisticRegression(C=np.inf, fit_intercept=False, solver="newton-cholesky")
    peer.fit(design, np.concatenate([labels > cut for cut in range(3)]))
    assert fitted_lines(numbers[None], labels, 4)[0] == pytest.approx(peer.coef_[0], rel=0.02)


@pytest.mark.parametrize("size", [1, 4, 12])
def test_the_ridge_kernel_is_scikit_learns_even_with_copied_and_constant_columns(size):
    random = np.random.default_rng(size)
    rows = random.normal(size=(50, 12)) * random.lognormal(0, 3, 12)
    rows[:, 1], rows[:, 2] = rows[:, 0], 7
    split = Split.prepare(rows[:10], 1000 + random.normal(size=10), rows[10:], "none", 0)
    subsets = np.sort([random.permutation(12)[:size] for _ in range(6)])
    wanted = random.random((6, len(ALPHAS))) < 0.7
    ours = RidgeFitter([{"alpha": alpha} for alpha in ALPHAS], split).probabilities(subsets, wanted)
    for own, (subset, point) in zip(ours, np.argwhere(wanted), strict=True):
        peer = Ridge(ALPHAS[point]).fit(split.train[:, subsets[subset]], split.labels)
        assert own == pytest.approx(peer.predict(split.test[:, subsets[subset]]), abs=1e-8)


def test_your_own_regressor_gives_what_the_built_in_one_does():
    options = {"metrics": "rmse", **QUICK}
    own = compare_metrics(marked_class(), "mark", classifiers={"mine": Ridge(10.0)}, **options)
    ours = compare_metrics(marked_class(), "mark", **options)
    assert own.arrays.probabilities == pytest.approx(ours.arrays.probabilities)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["levels"])
def test_worker_processes_give_the_same_results(kind, monkeypatch, tmp_path):
    make, label = KINDS[kind]
    alone = compare_metrics(make(), "mark", classifiers="ridge,tree", **label, **QUICK)
    monkeypatch.setenv("FSMETRICS_HOME", str(tmp_path / "other"))
    assert_same_results(
        alone, compare_metrics(make(), "mark", classifiers="ridge,tree", **label, **QUICK | {"jobs": 2})
    )


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("marks", {"estimator": "ridge"}),
        ("marks", {"metric": "mae"}),
        ("marks", {"estimator": Ridge()}),
        ("levels", {"levels": LEVELS}),
    ],
)
def test_the_selector_finds_the_features_of_marks_and_levels(kind, options):
    table = KINDS[kind][0](600)
    selector = ForwardSelector(max_features=2, **options).fit(table[FEATURES], table["mark"])
    assert list(selector.get_feature_names_out()) == ["effort", "prior"]
