"""What a careful user of scikit-learn would fit."""

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

SMALL_SIZES = (3, 5)


def preparation() -> Pipeline:
    encoder = OneHotEncoder(drop="if_binary", handle_unknown="ignore", sparse_output=False)
    columns = make_column_transformer(
        (SimpleImputer(strategy="median"), make_column_selector(dtype_include="number")), remainder=encoder
    )
    return make_pipeline(columns, StandardScaler())


def peer_probabilities(
    training: pd.DataFrame, labels: np.ndarray, fresh: pd.DataFrame
) -> dict[str, np.ndarray]:
    prepare = preparation()
    rows, new = prepare.fit_transform(training), prepare.transform(fresh)
    folds = list(StratifiedKFold(min(5, labels.sum())).split(rows, labels))
    ridge = LogisticRegressionCV(
        Cs=np.logspace(-3, 2, 11),
        l1_ratios=(0,),
        cv=folds,
        scoring="neg_log_loss",
        solver="newton-cholesky",
        use_legacy_attributes=False,
    )
    forest = RandomForestClassifier(300, min_samples_leaf=5, random_state=0)
    found = {
        name: model.fit(rows, labels).predict_proba(new)[:, 1]
        for name, model in (("ridge", ridge), ("forest", forest))
    }
    found["average"] = (found["ridge"] + found["forest"]) / 2
    path = _forward(rows, labels, folds)
    for size in SMALL_SIZES:
        found[f"lasso {size}"] = _lasso(rows, labels, size).predict_proba(new)[:, 1]
        model = _logistic().fit(rows[:, path[:size]], labels)
        found[f"forward {size}"] = model.predict_proba(new[:, path[:size]])[:, 1]
    return found


def _logistic() -> LogisticRegression:
    return LogisticRegression(solver="newton-cholesky")


def _forward(rows: np.ndarray, labels: np.ndarray, folds: list) -> list[int]:
    """Each step adds the feature with the best cross-validated log loss."""

    def loss(columns: list[int]) -> float:
        held_out, own = np.empty(len(labels)), rows[:, columns]
        for train, test in folds:
            held_out[test] = _logistic().fit(own[train], labels[train]).predict_proba(own[test])[:, 1]
        return log_loss(labels, held_out)

    path: list[int] = []
    for _ in range(min(max(SMALL_SIZES), rows.shape[1])):
        path.append(min(set(range(rows.shape[1])) - set(path), key=lambda column: loss([*path, column])))
    return path


def _lasso(rows: np.ndarray, labels: np.ndarray, size: int) -> LogisticRegression:
    """The weakest penalty that keeps no more features than this."""
    low, high, best = -4.0, 2.0, None
    for _ in range(14):
        middle = (low + high) / 2
        model = LogisticRegression(
            C=10**middle, l1_ratio=1, solver="liblinear", intercept_scaling=100, random_state=0
        )
        if np.count_nonzero(model.fit(rows, labels).coef_) <= size:
            low, best = middle, model
        else:
            high = middle
    return best
