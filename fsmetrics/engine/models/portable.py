"""Fitted scikit-learn models as plain arrays, so that a saved model needs no pickle and outlives their versions."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.special import expit, logit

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


def _export_boosting(model: Any) -> Parameters:
    trees = [estimator.tree_ for estimator in model.estimators_[:, 0]]
    steps = np.concatenate([tree.value[:, 0, 0] for tree in trees]) * model.learning_rate
    return {**export_trees(trees), "step": steps, "start": logit(model.init_.class_prior_[1:])}


def _boosting(parameters: Parameters, rows: Floats) -> Floats:
    return expit(parameters["start"][0] + leaf_total(parameters, parameters["step"], rows))


def _export_network(model: Any) -> Parameters:
    layers = enumerate(zip(model.coefs_, model.intercepts_, strict=True))
    return {f"layer-{number}": np.vstack(layer) for number, layer in layers}


def _network(parameters: Parameters, rows: Floats) -> Floats:
    for number in range(len(parameters)):
        layer = parameters[f"layer-{number}"]
        rows = (np.maximum(rows, 0) if number else rows) @ layer[:-1] + layer[-1]
    return expit(rows[:, 0])


def _export_neighbours(model: Any) -> Parameters:
    return {
        "vectors": model.rows_,
        "labels": model.labels_.astype(np.int64),
        "votes": model.votes_,
        "neighbours": np.array(model.n_neighbors),
        "by_distance": np.array(model.weights == "distance"),
    }


def _neighbours(parameters: Parameters, rows: Floats) -> Floats:
    from fsmetrics.engine.models.estimators import VotingNeighbours  # slow to import

    labels, weights = parameters["labels"], "distance" if parameters["by_distance"] else "uniform"
    model = VotingNeighbours(int(parameters["neighbours"]), weights=weights)
    return model.fit(parameters["vectors"], labels, parameters["votes"][labels]).predict_proba(rows)[:, 1]


BOOSTING = Portable(_export_boosting, _boosting)
NETWORK = Portable(_export_network, _network)
NEIGHBOURS = Portable(_export_neighbours, _neighbours)
