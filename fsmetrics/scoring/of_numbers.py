"""The metrics of marks and of ordered levels. A batch's `probabilities` are then its predicted numbers."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from fsmetrics.arrays import Flags, Floats
from fsmetrics.scoring import of_probabilities
from fsmetrics.scoring.levels import median_level
from fsmetrics.scoring.metrics import Metric
from fsmetrics.scoring.predictions import Predictions
from fsmetrics.special import expit

FLAT = 1e-18
"""A variance below this share of the label's is rounding error."""


def _centred(values: Floats) -> Floats:
    return values - values.mean(axis=-1, keepdims=True)


def _variance(batch: Predictions, centred: Floats) -> Floats:
    return (batch.mean(centred * centred) - batch.mean(centred) ** 2).clip(min=0)


def mae(batch: Predictions) -> Floats:
    return batch.mean(np.abs(batch.probabilities - batch.labels))


def r2(batch: Predictions) -> Floats:
    return 1 - batch.mean_squared_error() / batch.label_variance()


def _correlation(batch: Predictions, predicted: Floats, labels: Floats) -> Floats:
    """0 for a model that says the same of everyone."""
    predicted, labels = _centred(predicted), _centred(labels)[None]
    shared = batch.mean(predicted * labels) - batch.mean(predicted) * batch.mean(labels)
    own, true = _variance(batch, predicted), _variance(batch, labels)
    return np.divide(shared, np.sqrt(own * true), out=np.zeros(shared.shape), where=own > FLAT * true)


def pearson(batch: Predictions) -> Floats:
    return _correlation(batch, batch.probabilities, batch.labels)


def spearman(batch: Predictions) -> Floats:
    """A resample keeps the ranks that its rows had."""
    return _correlation(batch, ranks_within(batch.probabilities), ranks_within(batch.labels[None])[0])


def ranks_within(values: Floats) -> Floats:
    """Within each model. Ties share their mean rank."""
    count = values.shape[1]
    order = (values.argsort(axis=1) + count * np.arange(len(values))[:, None]).ravel()
    ascending = values.take(order)
    is_new = np.r_[True, ascending[1:] != ascending[:-1]]
    is_new[::count] = True
    starts = np.flatnonzero(is_new)
    sizes, ranks = np.diff(starts, append=values.size), np.empty(values.size)
    ranks[order] = (starts + sizes / 2).repeat(sizes)
    return ranks.reshape(values.shape) - count * np.arange(len(values))[:, None]


def coverage(batch: Predictions) -> Floats:
    return batch.mean(
        1.0 * ((batch.predicted[..., 0] <= batch.labels) & (batch.labels <= batch.predicted[..., 1]))
    )


def level_accuracy(batch: Predictions) -> Floats:
    return batch.mean(1.0 * (median_level(batch.predicted) == batch.labels))


def level_mae(batch: Predictions) -> Floats:
    return batch.mean(np.abs(median_level(batch.predicted) - batch.labels))


def weighted_kappa(batch: Predictions) -> Floats:
    said, true = median_level(batch.predicted), batch.labels[None]
    squares = batch.mean(said * said) + batch.mean(true * true)
    by_chance = squares - 2 * batch.mean(said) * batch.mean(true)
    return 1 - (squares - 2 * batch.mean(said * true)) / by_chance


def mean_f1(batch: Predictions) -> Floats:
    """Over the levels that occur or are predicted."""
    said = median_level(batch.predicted)

    def each() -> Iterator[tuple[Floats, Flags]]:
        for level in range(batch.predicted.shape[-1] + 1):
            is_said, is_true = 1.0 * (said == level), 1.0 * (batch.labels[None] == level)
            both = batch.mean(is_said) + batch.mean(is_true)
            yield 2 * batch.mean(is_said * is_true) / both.clip(min=1e-300), both > 0

    scores, occurs = np.sum(list(each()), axis=0)
    return scores / occurs


def ranked_probability_score(batch: Predictions) -> Floats:
    cuts = batch.predicted.shape[-1]
    gaps = (expit(batch.predicted[..., cut]) - (batch.labels > cut) for cut in range(cuts))
    return batch.mean(sum((gap * gap for gap in gaps), np.zeros(1))) / cuts


_any = partial(Metric, uses_threshold=False, from_tallies=True)
_loss = partial(_any, lower_is_better=True, bounds=(0, np.inf))
_against_chance = partial(_any, chance=lambda base, rate: 0.0, needs="variation", bounds=(-1, 1))
MARK_METRICS = {
    metric.name: metric
    for metric in (
        _loss(
            "rmse",
            "RMSE",
            of_probabilities.rmse,
            "Root mean squared error. A few large errors weigh most. Lower is better.",
            "√mean((prediction − y)²)",
            "#9D0F8B",
        ),
        _loss(
            "mae",
            "MAE",
            mae,
            "Mean absolute error: the usual size of an error. Lower is better.",
            "mean(abs(prediction − y))",
            "#009E73",
        ),
        _against_chance(
            "r2",
            "R²",
            r2,
            "The share of the label's variance that the model explains.",
            "1 − mean((prediction − y)²) / variance(y)",
            "#E69F00",
            bounds=(-np.inf, 1),
        ),
        _against_chance(
            "pearson",
            "Pearson's r",
            pearson,
            "The correlation of the predictions with the label. It ignores their level and scale.",
            "correlation(prediction, y)",
            "#0072B2",
        ),
        _against_chance(
            "spearman",
            "Spearman's rho",
            spearman,
            "The correlation of their ranks. Only the order counts.",
            "correlation(rank of the prediction, rank of y)",
            "#D55E00",
        ),
    )
}
LEVEL_METRICS = {
    metric.name: metric
    for metric in (
        _any(
            "accuracy",
            "Accuracy",
            level_accuracy,
            "The share of rows whose level is predicted exactly.",
            "mean(prediction is y)",
            "#9FB868",
            bounds=(0, 1),
        ),
        _against_chance(
            "qwk",
            "Weighted kappa",
            weighted_kappa,
            "Agreement beyond chance, where an error counts as the square of its size in levels.",
            "1 − mean((prediction − y)²) / the same by chance",
            "#9981F9",
        ),
        _loss(
            "mae",
            "MAE",
            level_mae,
            "The mean error, in levels. Lower is better.",
            "mean(abs(prediction − y))",
            "#009E73",
        ),
        _any(
            "mean_f1",
            "Mean F1",
            mean_f1,
            "F1 for each level against the rest, averaged. A rare level counts as much as a common one.",
            "mean over the levels of 2·TP / (2·TP + FP + FN)",
            "#CC79A7",
            bounds=(0, 1),
        ),
        _loss(
            "rps",
            "RPS",
            ranked_probability_score,
            "The ranked probability score: the Brier score of being above each level, averaged. Lower is better.",
            "mean((P(above a level) − whether y is)²)",
            "#9D0F8B",
        ),
    )
}
COVERAGE = _any(
    "coverage",
    "Within the interval",
    coverage,
    "The share of rows whose mark lies in its 80% interval.",
    bounds=(0, 1),
)
