"""A mutual-information filter in front of logistic regression."""

from functools import lru_cache
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_selection import mutual_info_classif
from sklearn.linear_model import LogisticRegression

from fsmetrics.arrays import Floats, Ints


class FilteredLogistic(ClassifierMixin, BaseEstimator):
    def __init__(self, k: int = 10) -> None:
        self.k = k

    def fit(self, X: Floats, y: Ints, sample_weight: Floats | None = None) -> Self:
        self.kept_ = _by_information(X.tobytes(), y.astype(np.int64).tobytes())[: self.k]
        model = LogisticRegression(solver="newton-cholesky")
        self.model_ = model.fit(X[:, self.kept_], y, sample_weight)
        return self

    def predict_proba(self, X: Floats) -> Floats:
        return self.model_.predict_proba(X[:, self.kept_])


@lru_cache(maxsize=1)
def _by_information(rows: bytes, labels: bytes) -> Ints:
    """The columns, best first. A grid's points are fitted one after another, and share this slow part."""
    y = np.frombuffer(labels, np.int64)
    information = mutual_info_classif(np.frombuffer(rows).reshape(len(y), -1), y, random_state=0)
    return np.argsort(-information, kind="stable")
