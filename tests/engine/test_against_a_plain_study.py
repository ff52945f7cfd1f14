"""The whole method, written again the slow and obvious way with a pipeline."""

import json

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import matthews_corrcoef, root_mean_squared_error
from sklearn.preprocessing import StandardScaler

from fsmetrics.engine.cv.folds import derived_seed
from fsmetrics.engine.sklearn_fitter import OrderedNeighbours
from tests.samples import quick_run, small_class

MERIT = {
    "mcc": lambda y, p: matthews_corrcoef(y, p > 0.5 + 1e-9),
    "rmse": lambda y, p: -root_mean_squared_error(y, p),
}


def predict(X, y, train, test, features, C, seed):
    columns = [name for name in X if name in features]
    smote = SMOTE(random_state=seed, k_neighbors=OrderedNeighbours(6))
    model = LogisticRegression(C=C, solver="newton-cholesky", tol=1e-12)
    pipeline = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), smote, model)
    return pipeline.fit(X.loc[train, columns], y[train]).predict_proba(X.loc[test, columns])[:, 1]


def plain_search(X, y, inner, C, seed, metric, averaging):
    def merit(features):
        tests = [inner.index[inner == fold] for fold in range(2)]
        found = [
            predict(X, y, inner.index.difference(t), t, features, C, derived_seed(seed, n))
            for n, t in enumerate(tests)
        ]
        if averaging == "micro":
            return MERIT[metric](y[np.concatenate(tests)], np.concatenate(found))
        return np.mean([MERIT[metric](y[test], p) for test, p in zip(tests, found, strict=True)])

    chosen, best, kept = [], -np.inf, []
    while len(chosen) < X.shape[1] and len(chosen) - len(kept) < 1:
        merits = {name: round(merit([*chosen, name]), 11) for name in X if name not in chosen}
        chosen.append(max(merits, key=merits.get))
        if merits[chosen[-1]] > best:
            best, kept = merits[chosen[-1]], list(chosen)
    return best, kept


@pytest.mark.parametrize(
    ("metric", "averaging", "backend"), [("mcc", "macro", "compiled"), ("rmse", "micro", "sklearn")]
)
def test_the_engine_chooses_and_predicts_as_a_plain_pipeline_does(metric, averaging, backend):
    table = small_class(rows=160, rows_per_student=2).drop(columns="track")
    options = {"grid": "paper", "outer_folds": 2, "inner_folds": 2, "patience": 1, "backend": backend}
    run = quick_run(table, classifiers=["logreg"], metrics=[metric], averaging=[averaging], **options)
    X, y = table.drop(columns=["student", "passed"]), table["passed"]
    for model in run.models.itertuples():
        inner = run.inner_folds.query("fold == @model.fold").set_index("row")["inner_fold"]
        seed = derived_seed(0, 0, model.fold, 0)
        found = {C: plain_search(X, y, inner, C, seed, metric, averaging) for C in (0.001, 0.01, 0.1, 1, 10)}
        C = max(found, key=lambda C: (found[C][0], -len(found[C][1])))
        assert (json.loads(model.hyperparameters), json.loads(model.features)) == ({"C": C}, found[C][1])
        assert abs(model.inner_score) == pytest.approx(abs(found[C][0]), abs=1e-7)
        held_out = run.predictions.query("fold == @model.fold")
        expected = predict(X, y, inner.index, pd.Index(held_out["row"]), found[C][1], C, seed)
        assert held_out["probability"].to_numpy() == pytest.approx(expected, abs=1e-6)
