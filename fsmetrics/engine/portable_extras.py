"""The plain arrays of the classifiers that always run on scikit-learn."""

from typing import Any

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.engine.portable import Parameters, Portable, export_trees, leaf_total
from fsmetrics.special import expit, logit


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
    from fsmetrics.engine.voting import VotingNeighbours  # slow to import

    labels, weights = parameters["labels"], "distance" if parameters["by_distance"] else "uniform"
    model = VotingNeighbours(int(parameters["neighbours"]), weights=weights)
    return model.fit(parameters["vectors"], labels, parameters["votes"][labels]).predict_proba(rows)[:, 1]


BOOSTING = Portable(_export_boosting, _boosting)
NETWORK = Portable(_export_network, _network)
NEIGHBOURS = Portable(_export_neighbours, _neighbours)
