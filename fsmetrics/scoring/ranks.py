"""Order scores, with ties that rounding error can't break."""

from collections.abc import Sequence

import numpy as np

from fsmetrics.arrays import Floats

TIE = 1e-12


def undefined_last(scores: Floats) -> Floats:
    return np.where(np.isnan(scores), -np.inf, scores)


def first_best(scores: Sequence[float]) -> int:
    """The position of the earliest score that ties with the highest. `scores` holds no NaN."""
    least = max(scores) - TIE
    return next(place for place, score in enumerate(scores) if score >= least)


def ranks(scores: Floats) -> Floats:
    """Ranks along the last axis, from 0 for the highest. Ties share their average rank."""
    scores = undefined_last(scores)
    own, others = scores[..., :, None], scores[..., None, :]
    ahead = (others > own + TIE).sum(axis=-1)
    behind = (others + TIE < own).sum(axis=-1)
    return (scores.shape[-1] - 1 + ahead - behind) / 2
