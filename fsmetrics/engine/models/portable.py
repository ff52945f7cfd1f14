"""Fitted scikit-learn models as plain arrays, so that a saved model needs no pickle and outlives their versions."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.special import expit, logit

Parameters: TypeAlias = Mapping[str, np.ndarray]


_WALKS_AT_ONCE = 50_000
"""Pairs of a row and a tree. The working arrays then stay in the processor's cache."""


class Portable(NamedTuple):
    export: Callable[[Any], Parameters]
    predict: Callable[[Parameters, Floats], Floats]
    """Probabilities, or decision values for a classifier that needs a sigmoid."""
    reads_gaps: bool = False
    """Each row is followed by a 1 for each of its values that was missing, and a 0 for each other."""

    def check(self, parameters: Parameters, width: int) -> None:
        """Raise if stored arrays don't fit together, in a way that broadcasting would hide."""
        for names, shape in _SHAPES.items():
            for name in (name for name in names if name in parameters):
                if parameters[name].shape != shape(parameters, width):
                    raise ValueError(f"'{name}' has the wrong shape")
        if "roots" in parameters:
            forks, nodes = parameters["children_left"] >= 0, len(parameters["feature"])
            own_root = parameters["roots"].repeat(np.diff(parameters["roots"], append=nodes))
            ends = (np.maximum(parameters["children_left"], parameters["children_right"]) + own_root)[forks]
            if (ends >= nodes).any() or not np.isin(parameters["feature"][forks], range(width)).all():
                raise ValueError("a tree leads outside itself")


_SHAPES: dict[tuple[str, ...], Callable[[Parameters, int], tuple[int, ...]]] = {
    ("means", "variances"): lambda arrays, width: (2, width),
    ("low", "high"): lambda arrays, width: (width,),
    ("vectors",): lambda arrays, width: (len(arrays["vectors"]), width),
    ("weights",): lambda arrays, width: (len(arrays["vectors"]) if "vectors" in arrays else width,),
    ("knots",): lambda arrays, width: arrays["bent"].shape,
    ("scale",): lambda arrays, width: (2,),
    ("intercept", "start"): lambda arrays, width: (1,),
    ("children_left", "children_right", "threshold", "probability", "step"): lambda arrays, width: (
        arrays["feature"].shape
    ),
}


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
    return {**export_trees(trees), "probability": np.concatenate([tree.value[:, 0, -1] for tree in trees])}


def _forest(parameters: Parameters, rows: Floats) -> Floats:
    return leaf_total(parameters, parameters["probability"], rows) / len(parameters["roots"])


def leaf_total(parameters: Parameters, values: Floats, rows: Floats) -> Floats:
    """For each row, the sum over the trees of the value of the leaf that it reaches."""
    roots, feature, threshold = parameters["roots"], parameters["feature"], parameters["threshold"]
    own_root = roots.repeat(np.diff(roots, append=len(values)))
    children = np.column_stack([parameters["children_left"], parameters["children_right"]])
    forks, children = children[:, 0] >= 0, (children + own_root[:, None])
    if (children[forks] <= np.flatnonzero(forks)[:, None]).any():
        raise ValueError("a tree's nodes form a loop")
    totals, children, at_once = np.empty(len(rows)), children.ravel(), max(1, _WALKS_AT_ONCE // len(roots))
    for start in range(0, len(rows), at_once):
        some = rows[start : start + at_once].astype(np.float32, order="C")  # as scikit-learn's trees compare
        nodes, offsets = roots.repeat(len(some)), np.tile(np.arange(len(some)) * some.shape[1], len(roots))
        moving = np.flatnonzero(forks[nodes])
        while len(moving):
            at = nodes[moving]
            nodes[moving] = at = children[2 * at + (some.take(offsets[moving] + feature[at]) > threshold[at])]
            moving = moving[forks[at]]
        totals[start : start + at_once] = values[nodes].reshape(len(roots), -1).sum(axis=0)
    return totals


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


def _export_filter(model: Any) -> Parameters:
    weights = np.zeros(model.n_features_in_)
    weights[model.kept_] = model.model_.coef_[0]
    return {"weights": weights, "intercept": model.model_.intercept_}


def curve_terms(parameters: Parameters, rows: Floats, gaps: np.ndarray) -> Floats:
    """The clipped values, their distances from each knot, and whether each was missing."""
    clipped = rows.clip(parameters["low"], parameters["high"])
    terms = clipped.T[np.r_[: rows.shape[1], parameters["bent"], parameters["gapped"]]]  # one copy, by column
    _, bends, missing = np.split(terms, np.cumsum([rows.shape[1], len(parameters["bent"])]))
    bends -= parameters["knots"][:, None]
    np.abs(bends, out=bends)
    missing[:] = gaps.T[parameters["gapped"]]
    return terms.T


def _mixture(parameters: Parameters, both: Floats) -> Floats:
    rows, gaps = np.hsplit(both, 2)
    return mixture(parameters, rows, gaps, _forest(parameters, rows) if "roots" in parameters else None)


def mixture(parameters: Parameters, rows: Floats, gaps: np.ndarray, of_forest: Floats | None) -> Floats:
    """The weighted mean of whichever of a line, curves and a forest it has.

    With a `scale`, they predict a standardised number. That has a mean and a spread or, for a binary label, a sigmoid.
    """
    link = np.positive if "scale" in parameters else expit
    total = np.zeros(len(rows))
    if (line := parameters.get("line")) is not None:
        total += parameters["line_share"] * link(line[0] + rows @ line[1:])
    if (curves := parameters.get("curves")) is not None:
        total += parameters["curves_share"] * link(
            curves[0] + curve_terms(parameters, rows, gaps) @ curves[1:]
        )
    if "roots" in parameters:
        total += parameters["forest_share"] * of_forest
    if (scale := parameters.get("scale")) is None:
        return total
    return (expit if "is_cut" in parameters else np.positive)(scale[0] + scale[1] * total)


FILTERED = Portable(_export_filter, LINEAR.predict)
LINEAR_FORMS = (LINEAR, LINEAR_VALUES, FILTERED)
MIXTURE = Portable(dict, _mixture, reads_gaps=True)
RIDGE = Portable(
    lambda model: {
        "line": np.r_[model.intercept_, model.coef_],
        "line_share": np.array(1.0),
        "scale": np.array([0.0, 1]),
    },
    _mixture,
    reads_gaps=True,
)
