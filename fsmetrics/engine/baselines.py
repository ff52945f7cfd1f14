"""Rivals answer 'was the search worth it?'. Each gets all the features, and is tuned by AUC on the inner folds."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from fsmetrics.engine.classifiers import BUILT_IN_CLASSIFIERS, CLASSIFIERS, Classifier, grid_of, imported
from fsmetrics.engine.models import speeds
from fsmetrics.kernels.protocol import GridPoint
from fsmetrics.scoring.outcome import BINARY

TUNED_BY = BINARY.quality


@dataclass(frozen=True)
class Rival:
    classifier: Classifier
    """Named so that it can't be taken for one that is searched with."""
    features_used: Callable[[Any], int]
    """By a fitted model."""

    @property
    def title(self) -> str:
        return self.classifier.title


def _model(name: str, title: str, build: Any, grid: tuple[GridPoint, ...], speed: speeds.Speed) -> Classifier:
    return Classifier(f"rival {name}", title, build, grid, grid, speed=speed)


# liblinear penalises the intercept too, unless its column is large.
_LASSO = imported(
    "sklearn.linear_model:LogisticRegression",
    seeded=True,
    solver="liblinear",
    l1_ratio=1,
    intercept_scaling=30,
)
_FILTER = imported("fsmetrics.engine.models.estimators:FilteredLogistic")
_BOOSTING = BUILT_IN_CLASSIFIERS["boosting"]
RIVALS = {
    "lasso": Rival(
        _model("lasso", "The lasso", _LASSO, grid_of(C=[0.003, 0.01, 0.03, 0.1, 0.3, 1.0]), speeds.LASSO),
        lambda model: int(np.count_nonzero(model.coef_)),
    ),
    "filter": Rival(
        _model("filter", "A mutual-information filter", _FILTER, grid_of(k=[1, 3, 5, 10, 20]), speeds.FILTER),
        lambda model: len(model.kept_),
    ),
    "boosting": Rival(
        _model(
            "boosting",
            "Boosting on all features",
            _BOOSTING.build,
            grid_of(max_depth=[1, 2, 3]),
            _BOOSTING.speed,
        ),
        lambda model: model.n_features_in_,
    ),
}
RIVAL_MODELS = {rival.classifier.name: rival for rival in RIVALS.values()}


def registered(name: str) -> Classifier:
    """A classifier, or a rival's model."""
    return RIVAL_MODELS[name].classifier if name in RIVAL_MODELS else CLASSIFIERS[name]
