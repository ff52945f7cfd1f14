"""Score outer predictions by every evaluation metric, and rank the selection metrics by those scores."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fsmetrics.arrays import Floats, Ints, Labels
from fsmetrics.scoring.averaging import mean_score
from fsmetrics.scoring.metrics import Metric
from fsmetrics.scoring.outcome import Outcome
from fsmetrics.scoring.predictions import Predictions
from fsmetrics.scoring.ranks import ranks
from fsmetrics.scoring.resampled import Resampled, macro_scores


def evaluated(
    labels: Labels,
    probabilities: Floats,
    predicted: Any,
    folds: Ints,
    averagings: Sequence[str],
    judges: Sequence[Metric],
    copies: Floats | None = None,
    resampled: type[Resampled] = Resampled,
) -> Floats:
    """Predictions have KEY's four axes and then the rows. In the result, the evaluation metrics take the rows' place.

    `copies` is rows by draws: how often a bootstrap drew each row. The draws then make a last axis.
    """
    draws = () if copies is None else copies.shape[1:]
    scores = np.empty((*probabilities.shape[:-1], len(judges), *draws))
    for repeat, position in np.ndindex(len(folds), len(averagings)):
        key = np.s_[repeat, :, position]
        numbers, decided = (own[key].reshape(-1, *own.shape[4:]) for own in (probabilities, predicted))
        models = labels, numbers, decided
        pooled = Predictions(*models) if copies is None else resampled(*models, copies)
        parts: list[Any] = pooled.by_fold(folds[repeat]) if averagings[position] == "macro" else [pooled]
        score = mean_score if copies is None else macro_scores
        scores[key] = np.stack([score(parts, scorer) for scorer in judges], axis=1).reshape(scores[key].shape)
    return scores


def ranked(scores: Floats, signs: Floats) -> Floats:
    """The last two axes are the selection metric, which is ranked, and the evaluation metric."""
    return ranks((scores * signs).swapaxes(-1, -2)).swapaxes(-1, -2)


def decided_by_fold(outcome: Outcome, probabilities: Floats, thresholds: Floats, folds: Ints) -> Any:
    """Each has the repeat first. Thresholds have the outer folds where the others have the rows."""
    return np.array(
        [
            outcome.decide(own, at.take(fold, axis=own.ndim - 1))
            for own, at, fold in zip(probabilities, thresholds, folds, strict=True)
        ]
    )
