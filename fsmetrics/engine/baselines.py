"""The models that no search makes: the reference models of every run, and the rivals that can be asked for."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from fsmetrics.engine.classifiers import (
    BUILT_IN_CLASSIFIERS,
    CLASSIFIERS,
    REGRESSORS,
    Classifier,
    grid_of,
    imported,
)
from fsmetrics.engine.models import speeds
from fsmetrics.engine.models.portable import FILTERED, LINEAR, MIXTURE, Portable
from fsmetrics.errors import counted
from fsmetrics.kernels.protocol import GridPoint
from fsmetrics.scoring.outcome import BINARY, Outcome

TUNED_BY = BINARY.quality


@dataclass(frozen=True)
class Rival:
    """It gets all the features and the study's imbalance setting, and is tuned by AUC on the inner folds."""

    classifier: Classifier
    """Named so that it can't be taken for one that is searched with."""
    features_used: Callable[[Any], int]
    """By a fitted model."""

    @property
    def title(self) -> str:
        return self.classifier.title


def _model(
    name: str,
    title: str,
    build: Any,
    grid: tuple[GridPoint, ...],
    speed: speeds.Speed,
    portable: Portable | None,
) -> Classifier:
    return Classifier(f"rival {name}", title, build, grid, grid, speed=speed, portable=portable)


# liblinear penalises the intercept too, unless its column is large.
LASSO = imported(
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
        _model(
            "lasso", "The lasso", LASSO, grid_of(C=[0.003, 0.01, 0.03, 0.1, 0.3, 1.0]), speeds.LASSO, LINEAR
        ),
        lambda model: int(np.count_nonzero(model.coef_)),
    ),
    "filter": Rival(
        _model(
            "filter",
            "A mutual-information filter",
            _FILTER,
            grid_of(k=[1, 3, 5, 10, 20]),
            speeds.FILTER,
            FILTERED,
        ),
        lambda model: len(model.kept_),
    ),
    "boosting": Rival(
        _model(
            "boosting",
            "Boosting on all features",
            _BOOSTING.build,
            grid_of(max_depth=[1, 2, 3]),
            _BOOSTING.speed,
            _BOOSTING.portable,
        ),
        lambda model: model.n_features_in_,
    ),
}
RIVAL_MODELS = {rival.classifier.name: rival for rival in RIVALS.values()}


class ReferenceModel(NamedTuple):
    title: str
    shares: dict[str, float]
    """Of the parts whose probabilities it averages."""


FROM_NUMBER = "from-number"
REFERENCES = {
    "blend": ReferenceModel(
        "Blend of ridge, splines and forest", {"line": 0.25, "curves": 0.3, "forest": 0.45}
    ),
    "average": ReferenceModel("Average of ridge and forest", {"line": 0.5, "forest": 0.5}),
    "ridge": ReferenceModel("Ridge logistic regression", {"line": 1}),
    "splines": ReferenceModel("Logistic regression with splines", {"curves": 1}),
    "forest": ReferenceModel("Forest of all features", {"forest": 1}),
    "lasso": ReferenceModel("Lasso", {}),
    FROM_NUMBER: ReferenceModel("Regression on the number itself", {"line": 0.5, "curves": 0.5}),
}
_OF_NUMBERS = {"ridge": "Ridge regression with a tuned penalty", "splines": "Regression with splines"}
STEADIEST = "blend"
USUAL_SIZES = 10
OF_REFERENCES = Classifier("reference models", "Reference models", lambda point, seed: None, portable=MIXTURE)
"""They share their fits, so they are one task for each fold."""
ALL_FEATURES = "all-features"


def small(size: int) -> str:
    return f"small-{size}"


def size_of_small(name: str) -> int:
    """0 for any other model."""
    return int(found[1]) if (found := re.fullmatch(r"small-(\d{1,9})", name)) else 0


def is_reference(name: str | None) -> bool:
    return name is not None and (name in REFERENCES or size_of_small(name) > 0)


def reference_title(name: str, outcome: Outcome = BINARY) -> str:
    if name not in REFERENCES:
        return f"Small model of {counted(size_of_small(name), 'feature')}"
    return REFERENCES[name].title if outcome.is_binary else _OF_NUMBERS.get(name, REFERENCES[name].title)


def registered(name: str, outcome: Outcome = BINARY) -> Classifier:
    """A classifier, a rival's model, or what stands for the reference models."""
    if name == OF_REFERENCES.name:
        return OF_REFERENCES
    if name in REGRESSORS and not (outcome.is_binary and name in CLASSIFIERS):
        return REGRESSORS[name]
    return RIVAL_MODELS[name].classifier if name in RIVAL_MODELS else CLASSIFIERS[name]
