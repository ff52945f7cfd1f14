import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fsmetrics.reporting.views.leaderboard import rivals_view
from fsmetrics.results.recommendation.leaderboard import Leaderboard
from fsmetrics.results.subsets import narrowed
from fsmetrics.storage.run_file import read_run, run_bytes
from tests.samples import quick_run

SMALL = {"student": None, "metrics": "auc", "outer_folds": 2, "inner_folds": 2, "imbalance": "none"}


def table_of(signal, rows=240):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(rows, 4)), columns=list("abcd"))
    return X.assign(passed=(signal(X) + 0.3 * random.normal(size=rows) > 0).astype(int))


def test_the_lasso_is_tuned_on_the_studys_inner_folds_as_scikit_learn_would():
    table = table_of(lambda X: X["a"] + 0.3 * X["b"])
    run = read_run(run_bytes(quick_run(table, rivals="lasso,filter", **SMALL)))
    X, y, sizes = table[list("abcd")].to_numpy(), table["passed"].to_numpy(), []
    lasso = LogisticRegression(solver="liblinear", l1_ratio=1, intercept_scaling=30, random_state=0)
    for fold, inner in enumerate(run.arrays.inner_folds[0]):
        train, grid = inner >= 0, {"logisticregression__C": [0.003, 0.01, 0.03, 0.1, 0.3, 1.0]}
        folds = PredefinedSplit(inner[train])
        tuned = GridSearchCV(make_pipeline(StandardScaler(), lasso), grid, scoring="roc_auc", cv=folds)
        expected = tuned.fit(X[train], y[train]).predict_proba(X[~train])[:, 1]
        assert run.arrays.unsearched_probabilities[0, 0, 0, run.arrays.folds[0] == fold] == pytest.approx(
            expected, abs=5e-3
        )
        sizes.append(np.count_nonzero(tuned.best_estimator_[-1].coef_))
    rows = (
        Leaderboard(narrowed(run, averaging=["micro"])).table.query("kind == 'rival'").set_index("classifier")
    )
    assert rows.loc["filter", "auc"] > 0.9
    assert rows.loc["lasso", "n_features"] == pytest.approx(np.mean(sizes), abs=0.5)


def test_a_run_says_which_rivals_the_search_beat():
    curved = table_of(lambda X: X["a"] ** 2 - 0.5)
    view = rivals_view(quick_run(curved, rivals="lasso,boosting", averaging="macro", **SMALL))
    assert view.sentence.endswith(
        "The search beats the lasso. These data can't tell the search from boosting on all features."
    )
    options = {"classifiers": "logreg", "rivals": "boosting", "averaging": "macro", **SMALL}
    run = quick_run(curved, **options)
    assert run.views["rivals"].sentence.endswith("The search loses to boosting on all features.")
    assert "we also fitted boosting on all features (max_depth in 1/2/3), tuned by AUC" in run.methods
    assert (run.verdict["recommended"]["kind"], run.verdict["recommended"]["classifier"]) == (
        "rival",
        "boosting",
    )
    assert quick_run(curved, **options).record.fits_computed == 0
