"""The slow, obvious back end: imbalanced-learn's SMOTE, then a scikit-learn model."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from imblearn.over_sampling import SMOTE
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.naive_bayes import GaussianNB
from sklearn.utils.validation import has_fit_parameter

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.engine.classifiers import Classifier
from fsmetrics.engine.models.calibration import fit_sigmoid
from fsmetrics.errors import InputError, Remedy
from fsmetrics.kernels.protocol import PROBABILITY_DECIMALS, GridPoint
from fsmetrics.kernels.split import DISTANCE_DECIMALS, Split


class OrderedNeighbours(BaseEstimator):
    """Nearest neighbours for SMOTE, with tied distances settled by row order rather than by accident."""

    def __init__(self, n_neighbors: int = 6) -> None:
        self.n_neighbors = n_neighbors

    def fit(self, rows: Floats) -> "OrderedNeighbours":
        return self

    def kneighbors(self, rows: Floats, return_distance: bool = False) -> Ints:
        """Each row itself, which SMOTE drops, and then its neighbours among `rows`."""
        nearest = []
        for start in range(0, len(rows), 512):  # bounds the memory of a tall table
            distances = cdist(rows[start : start + 512], rows, "sqeuclidean").round(DISTANCE_DECIMALS)
            np.fill_diagonal(distances[:, start:], -1)
            nearest.append(np.argsort(distances, axis=1, kind="stable")[:, : self.n_neighbors].copy())
        return np.concatenate(nearest)

    def kneighbors_graph(self, rows: Floats) -> None:
        raise NotImplementedError("imbalanced-learn looks for this method, but SMOTE never calls it")


def fitted_rows(split: Split, subset: Ints) -> Floats:
    """The subset's training rows, followed by any synthetic ones."""
    rows = np.ascontiguousarray(split.train[:, subset])
    if split.smote is None:
        return rows
    smote = SMOTE(random_state=split.seed, k_neighbors=OrderedNeighbours(split.smote.neighbours + 1))
    return smote.fit_resample(rows, split.labels.astype(int))[0]


def fit_model(classifier: Classifier, point: GridPoint, split: Split, subset: Ints, rows: Floats) -> Any:
    """A scikit-learn model of the subset's `fitted_rows`."""
    seed = int(np.random.SeedSequence([split.seed, *subset.tolist()]).generate_state(1)[0])
    model = classifier.build(point, seed)
    if isinstance(model, GaussianNB) and not np.ptp(rows, axis=0).any():
        model = DummyClassifier(strategy="prior")
    weighting = {}
    if split.imbalance == "weights":
        if not has_fit_parameter(model, "sample_weight"):
            raise InputError(
                f"The classifier '{classifier.name}' takes no sample weights. "
                "Choose the imbalance setting 'smote' or 'none'.",
                Remedy("imbalance"),
            )
        weighting["sample_weight"] = split.weights
    # Thousands of fits would repeat one warning thousands of times.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return model.fit(rows, 1 * split.fitted_labels, **weighting)


def output_of(classifier: Classifier, model: Any, rows: Floats) -> Floats:
    """Its number for each row, before any sigmoid."""
    if classifier.is_regressor:
        return model.predict(rows)
    return model.decision_function(rows) if classifier.needs_sigmoid else model.predict_proba(rows)[:, 1]


class ReferenceFitter:
    def __init__(self, classifier: Classifier, grid: Sequence[GridPoint], split: Split) -> None:
        self.classifier, self.grid, self.split = classifier, grid, split

    def probabilities(self, subsets: Ints, wanted: Flags) -> Floats:
        predictions = []
        for subset, points in zip(subsets, wanted, strict=True):
            rows = fitted_rows(self.split, subset)
            predictions += [self._predict(subset, rows, int(point)) for point in np.flatnonzero(points)]
        return np.array(predictions, dtype=np.float64).round(PROBABILITY_DECIMALS)

    def tested_on(self, test: Floats) -> "ReferenceFitter":
        return ReferenceFitter(self.classifier, self.grid, self.split.tested_on(test))

    def decision_values(self, subset: Ints, point: int) -> tuple[Floats, Floats]:
        return self._decision_values(subset, fitted_rows(self.split, subset), point)

    def _decision_values(self, subset: Ints, rows: Floats, point: int) -> tuple[Floats, Floats]:
        model = fit_model(self.classifier, self.grid[point], self.split, subset, rows)
        return model.decision_function(rows), model.decision_function(self.split.test[:, subset])

    def _predict(self, subset: Ints, rows: Floats, point: int) -> Floats:
        if self.classifier.needs_sigmoid:
            own, test = self._decision_values(subset, rows, point)
            return fit_sigmoid(own, self.split.fitted_labels, self.split.balances_sigmoid)(test)
        model = fit_model(self.classifier, self.grid[point], self.split, subset, rows)
        return output_of(self.classifier, model, self.split.test[:, subset])
