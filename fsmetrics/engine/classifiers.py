"""The registry of classifiers: each one's name, grids and scikit-learn model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pkgutil import resolve_name
from typing import Any

from fsmetrics.engine.models import speeds
from fsmetrics.engine.models.portable import (
    BOOSTING,
    FOREST,
    LINEAR,
    LINEAR_VALUES,
    NAIVE_BAYES,
    NEIGHBOURS,
    NETWORK,
    RIDGE,
    SUPPORT_VECTORS,
    Portable,
)
from fsmetrics.errors import InputError
from fsmetrics.kernels.protocol import TREES, GridPoint

GRIDS = {"quick": "Quick: one setting each", "paper": "Paper: up to 25 settings each"}
_STRENGTHS = (0.001, 0.01, 0.1, 1.0, 10.0)


@dataclass(frozen=True)
class Classifier:
    name: str
    title: str
    build: Callable[[GridPoint, int], Any]
    """A fresh scikit-learn model for a grid point and a seed."""
    paper_grid: tuple[GridPoint, ...] = ({},)
    quick_grid: tuple[GridPoint, ...] = ({},)
    needs_sigmoid: bool = False
    """The model gives decision values, which Platt's sigmoid turns into probabilities."""
    divides_by: str | None = None
    """Grid points that differ in this value share little work, so tasks are divided along it first."""
    portable: Portable | None = None
    """How a fitted model is saved as plain arrays, and predicts from them."""
    speed: speeds.Speed = speeds.UNKNOWN
    is_regressor: bool = False

    def grid(self, size: str) -> tuple[GridPoint, ...]:
        return self.paper_grid if size == "paper" else self.quick_grid


def grid_of(**values: Any) -> tuple[GridPoint, ...]:
    """Every combination, with the last name changing fastest."""
    return tuple(dict(zip(values, point, strict=True)) for point in product(*values.values()))


def imported(name: str, seeded: bool = False, **fixed: Any) -> Callable[[GridPoint, int], Any]:
    """By name, since scikit-learn takes a second to import, which the compiled back end needn't wait for."""

    def build(point: GridPoint, seed: int) -> Any:
        model = resolve_name(name)(**{**fixed, **point})
        return model.set_params(random_state=seed) if seeded else model

    return build


BUILT_IN_CLASSIFIERS = {
    classifier.name: classifier
    for classifier in (
        Classifier(
            "nb",
            "Naive Bayes",
            imported("sklearn.naive_bayes:GaussianNB"),
            portable=NAIVE_BAYES,
            speed=speeds.NAIVE_BAYES,
        ),
        Classifier(
            "logreg",
            "Logistic regression",
            imported(
                "sklearn.linear_model:LogisticRegression", solver="newton-cholesky", tol=1e-12, max_iter=200
            ),
            grid_of(C=_STRENGTHS),
            grid_of(C=[1.0]),
            portable=LINEAR,
            speed=speeds.LOGISTIC,
        ),
        Classifier(
            "svm",
            "Support vector machine",
            imported("sklearn.svm:SVC", kernel="rbf"),
            grid_of(gamma=_STRENGTHS, C=_STRENGTHS),
            grid_of(gamma=[0.1], C=[1.0]),
            needs_sigmoid=True,
            divides_by="gamma",
            portable=SUPPORT_VECTORS,
            speed=speeds.SUPPORT_VECTORS,
        ),
        Classifier(
            "rf",
            "Random forest",
            imported("sklearn.ensemble:RandomForestClassifier", seeded=True, n_estimators=TREES),
            grid_of(min_samples_split=[2, 4, 8, 16, 32], max_features=[0.25, 0.5, 0.75, "sqrt"]),
            grid_of(min_samples_split=[8], max_features=["sqrt"]),
            divides_by="max_features",
            portable=FOREST,
            speed=speeds.FOREST,
        ),
        Classifier(
            "tree",
            "Decision tree",
            imported("sklearn.tree:DecisionTreeClassifier", seeded=True),
            grid_of(max_depth=[2, 3, 4, 6, 10], min_samples_leaf=[1, 5, 20]),
            grid_of(max_depth=[4], min_samples_leaf=[5]),
            divides_by="min_samples_leaf",
            portable=FOREST,
            speed=speeds.TREE,
        ),
        Classifier(
            "linear-svm",
            "Linear support vector machine",
            imported("sklearn.svm:LinearSVC", dual=False, tol=1e-10),
            grid_of(C=_STRENGTHS),
            grid_of(C=[1.0]),
            needs_sigmoid=True,
            portable=LINEAR_VALUES,
            speed=speeds.LINEAR_SUPPORT_VECTORS,
        ),
        Classifier(
            "boosting",
            "Gradient boosting",
            imported("sklearn.ensemble:GradientBoostingClassifier", seeded=True, n_estimators=TREES),
            grid_of(max_depth=[1, 2, 3], learning_rate=[0.05, 0.2]),
            grid_of(max_depth=[2], learning_rate=[0.1]),
            portable=BOOSTING,
            speed=speeds.BOOSTING,
        ),
        Classifier(
            "mlp",
            "Neural network",
            imported(
                "sklearn.neural_network:MLPClassifier",
                seeded=True,
                solver="lbfgs",
                max_iter=100,
                hidden_layer_sizes=8,
            ),
            grid_of(alpha=[0.1, 1.0, 10.0]),
            grid_of(alpha=[3.0]),
            portable=NETWORK,
            speed=speeds.NETWORK,
        ),
        Classifier(
            "knn",
            "Nearest neighbours",
            imported("fsmetrics.engine.models.estimators:VotingNeighbours"),
            grid_of(n_neighbors=[5, 15, 45]),
            grid_of(n_neighbors=[15]),
            portable=NEIGHBOURS,
            speed=speeds.NEIGHBOURS,
        ),
    )
}
CLASSIFIERS = dict(BUILT_IN_CLASSIFIERS)
"""A user's program may add to these, or replace one."""
_regressor = partial(Classifier, is_regressor=True)
_like = partial(replace, is_regressor=True)
REGRESSORS = {
    "ridge": _regressor(
        "ridge",
        "Ridge regression",
        imported("sklearn.linear_model:Ridge"),
        grid_of(alpha=[0.1, 1.0, 10.0, 100.0, 1000.0]),
        grid_of(alpha=[10.0]),
        portable=RIDGE,
        speed=speeds.RIDGE,
    ),
    "tree": _like(
        CLASSIFIERS["tree"],
        build=imported("sklearn.tree:DecisionTreeRegressor", seeded=True),
        speed=speeds.REGRESSION_TREE,
    ),
    "rf": _like(
        CLASSIFIERS["rf"],
        build=imported("sklearn.ensemble:RandomForestRegressor", seeded=True, n_estimators=TREES),
        speed=speeds.REGRESSION_FOREST,
    ),
}
"""For marks and levels."""


def is_built_in(classifier: Classifier) -> bool:
    return (REGRESSORS if classifier.is_regressor else BUILT_IN_CLASSIFIERS).get(
        classifier.name
    ) is classifier


def own_classifier(name: str | None, estimator: Any) -> Classifier:
    """Any scikit-learn model, with its own hyperparameters. Where it has no seed, it gets the study's."""
    from sklearn.base import clone, is_regressor

    regresses = hasattr(estimator, "__sklearn_tags__") and is_regressor(estimator)
    if not regresses and not any(
        hasattr(estimator, method) for method in ("predict_proba", "decision_function")
    ):
        raise InputError(
            f"{estimator!r} gives neither probabilities nor decision values. "
            f"Pass a scikit-learn classifier, or one of {', '.join(CLASSIFIERS)}."
        )

    def build(point: GridPoint, seed: int) -> Any:
        model = clone(estimator)
        unseeded = [
            key for key, value in model.get_params().items() if key.endswith("random_state") and value is None
        ]
        return model.set_params(**dict.fromkeys(unseeded, seed))

    name = name or type(estimator).__name__
    return Classifier(
        name,
        name,
        build,
        needs_sigmoid=not (regresses or hasattr(estimator, "predict_proba")),
        is_regressor=regresses,
    )


def gives_risks(classifier: Classifier, imbalance: str) -> bool:
    """Of the classifiers, only a logistic regression of the classes as they are needs no recalibration."""
    return classifier.is_regressor or (imbalance == "none" and classifier.portable is LINEAR)
