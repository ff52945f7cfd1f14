"""Fitted scikit-learn models as plain arrays, so that a saved model needs no pickle and outlives their versions."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.special import expit

Parameters: TypeAlias = Mapping[str, np.ndarray]


class Portable(NamedTuple):
    export: Callable[[Any], Parameters]
    predict: Callable[[Parameters, Floats], Floats]
    """Probabilities, or decision values for a classifier that needs a sigmoid."""


def _naive_bayes(parameters: Parameters, rows: Floats) -> Floats:
    negative, positive = (
        np.log(prior) - 0.5 * (np.log(variances) + (rows - means) ** 2 / variances).sum(axis=1)
        for prior, means, variances in zip(
            parameters["priors"], parameters["means"], parameters["variances"], strict=True
        )
    )
    return expit(positive - negative)


def _export_support_vectors(model: Any) -> Parameters:
    vectors, weights = model.support_vectors_, model.dual_coef_[0]
    return {
        "vectors": vectors,
        "weights": weights,
        "intercept": model.intercept_,
        "gamma": np.array(model.gamma),
    }


def _support_vectors(parameters: Parameters, rows: Floats) -> Floats:
    values = np.full(len(rows), parameters["intercept"][0])
    for vector, weight in zip(parameters["vectors"], parameters["weights"], strict=True):
        values += weight * np.exp(-parameters["gamma"] * ((rows - vector) ** 2).sum(axis=1))
    return values


def export_trees(trees: list[Any]) -> Parameters:
    """All trees' nodes in one list. A child's number counts from its tree's root, and a leaf has -1."""
    names = ("children_left", "children_right", "feature", "threshold")
    return {
        "roots": np.cumsum([0] + [tree.node_count for tree in trees[:-1]]),
        **{name: np.concatenate([getattr(tree, name) for tree in trees]) for name in names},
    }


def _export_forest(model: Any) -> Parameters:
    trees = [estimator.tree_ for estimator in getattr(model, "estimators_", [model])]
    return {**export_trees(trees), "probability": np.concatenate([tree.value[:, 0, 1] for tree in trees])}


def _forest(parameters: Parameters, rows: Floats) -> Floats:
    return leaf_total(parameters, parameters["probability"], rows) / len(parameters["roots"])


def leaf_total(parameters: Parameters, values: Floats, rows: Floats) -> Floats:
    """For each row, the sum over the trees of the value of the leaf that it reaches."""
    rounded, total = rows.astype(np.float32), np.zeros(len(rows))  # scikit-learn's trees compare in float32
    for root in parameters["roots"]:
        nodes = np.full(len(rows), root)
        while (moving := np.flatnonzero(parameters["children_left"][nodes] >= 0)).size:
            at = nodes[moving]
            goes_left = rounded[moving, parameters["feature"][at]] <= parameters["threshold"][at]
            nodes[moving] = root + np.where(
                goes_left, parameters["children_left"][at], parameters["children_right"][at]
            )
            if (nodes[moving] <= at).any():
                raise ValueError("a tree's nodes form a loop")
        total += values[nodes]
    return total


NAIVE_BAYES = Portable(
    lambda model: {"priors": model.class_prior_, "means": model.theta_, "variances": model.var_}, _naive_bayes
)
LINEAR = Portable(
    lambda model: {"weights": model.coef_[0], "intercept": model.intercept_},
    lambda parameters, rows: expit(rows @ parameters["weights"] + parameters["intercept"][0]),
)
LINEAR_VALUES = Portable(
    LINEAR.export, lambda parameters, rows: rows @ parameters["weights"] + parameters["intercept"][0]
)
SUPPORT_VECTORS = Portable(_export_support_vectors, _support_vectors)
FOREST = Portable(_export_forest, _forest)
