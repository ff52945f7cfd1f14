"""The scikit-learn classifiers that are our own variants. They are slow to import."""

from functools import lru_cache
from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_selection import mutual_info_classif
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from fsmetrics.arrays import Floats, Ints


class VotingNeighbours(KNeighborsClassifier):
    """It takes weights for the two classes, and a training set smaller than its number of neighbours."""

    def fit(self, X: Floats, y: Ints, sample_weight: Floats | None = None) -> Self:
        self.rows_, self.labels_ = X, y
        self.votes_ = np.bincount(y, sample_weight) / np.bincount(y)
        self.n_neighbors: int = min(self.n_neighbors, len(y))
        return super().fit(X, y)

    def predict_proba(self, X: Floats) -> Floats:
        votes = super().predict_proba(X) * self.votes_
        return votes / votes.sum(axis=1, keepdims=True)


class FilteredLogistic(ClassifierMixin, BaseEstimator):
    def __init__(self, k: int = 10) -> None:
        self.k = k

    def fit(self, X: Floats, y: Ints, sample_weight: Floats | None = None) -> Self:
        self.kept_ = _by_information(X.tobytes(), y.astype(np.int64).tobytes())[: self.k]
        self.n_features_in_ = X.shape[1]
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
