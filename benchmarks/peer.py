"""The peer: mlxtend's SequentialFeatureSelector around an imbalanced-learn pipeline."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline
from mlxtend.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import cohen_kappa_score, make_scorer, precision_score
from sklearn.model_selection import PredefinedSplit
from sklearn.preprocessing import StandardScaler

from fsmetrics.engine.classifiers import CLASSIFIERS
from fsmetrics.engine.cv.inner import TrainingSet
from fsmetrics.kernels.protocol import GridPoint

_SCORERS = {
    "accuracy": "accuracy",
    "auc": "roc_auc",
    "f1": "f1",
    "kappa": make_scorer(cohen_kappa_score),
    "mcc": "matthews_corrcoef",
    "mpauc": "balanced_accuracy",
    "precision": make_scorer(precision_score, zero_division=0),
    "recall": "recall",
    "rmse": "neg_brier_score",
}


class PeerSearch(NamedTuple):
    seconds: float
    fits: int
    columns: tuple[int, ...]
    """The best subset on the path."""
    score: float


def _model(classifier: str, point: GridPoint) -> Any:
    if classifier == "logreg":  # the default solver and tolerance, not our reference's much tighter ones
        return LogisticRegression(**point)
    return CLASSIFIERS[classifier].build(point, 0)


def _scorer(classifier: str, metric: str) -> Any:
    # A plain SVC has no probabilities, so the peer is spared the sigmoid that we fit.
    return "neg_root_mean_squared_error" if (classifier, metric) == ("svm", "rmse") else _SCORERS[metric]


def search(
    training: TrainingSet,
    classifier: str,
    point: GridPoint,
    metric: str,
    *,
    steps: int,
    candidates: Sequence[int],
    start: Sequence[int] = (),
) -> PeerSearch:
    """Add `steps` of the candidate columns to `start`, on our inner folds, and take the CPU time."""
    columns = [*start, *candidates]
    folds = PredefinedSplit(training.inner_folds)
    selector = SequentialFeatureSelector(
        make_pipeline(StandardScaler(), SMOTE(random_state=0), _model(classifier, point)),
        k_features=len(start) + steps,
        fixed_features=tuple(range(len(start))) or None,
        scoring=_scorer(classifier, metric),
        cv=folds,
    )
    began = time.process_time()
    selector.fit(training.matrix[:, columns], training.labels.astype(int))
    seconds = time.process_time() - began
    if any(np.isnan(step["avg_score"]) for step in selector.subsets_.values()):
        raise RuntimeError(f"The peer failed to fit {classifier} for {metric}, so its time means nothing.")
    subsets = bool(start) + sum(len(candidates) - step for step in range(steps))
    best = max(selector.subsets_.values(), key=lambda step: step["avg_score"])
    kept = tuple(sorted(columns[place] for place in best["feature_idx"]))
    return PeerSearch(seconds, subsets * folds.get_n_splits(), kept, best["avg_score"])


def one_subset(
    training: TrainingSet, classifier: str, point: GridPoint, metric: str, columns: Sequence[int]
) -> PeerSearch:
    """What any of its searches pays to score one candidate subset."""
    return search(training, classifier, point, metric, steps=0, candidates=(), start=columns)
