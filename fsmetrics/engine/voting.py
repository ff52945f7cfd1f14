"""scikit-learn's nearest neighbours, with what a study needs of any classifier."""

from typing import Self

import numpy as np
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
