"""From a predicted number to ordered levels: the log odds of being above each level are parallel lines in it."""

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.special import expit, logit

_BANDS, _REACH = 64, 4.0
"""The numbers are first counted in bands, out to so many standard deviations, so that a search can afford the fit."""
_NEWTON_STEPS = 8
_LEAST_SLOPE = 1e-6


def fitted_lines(held_out: Floats, labels: Floats, levels: int) -> Floats:
    """For each of many models: the common slope, and then an intercept for each level but the highest.

    It is one logistic regression of all the yes-or-no questions together. Half a row in each level keeps it finite.
    """
    centres, spreads = held_out.mean(axis=1), held_out.std(axis=1).clip(min=1e-9)
    bands = ((held_out - centres[:, None]) / spreads[:, None] + _REACH) * (_BANDS / 2 / _REACH)
    cells = bands.clip(0, _BANDS - 1).astype(np.intp) + labels.astype(np.intp) * _BANDS
    cells += np.arange(len(held_out))[:, None] * (levels * _BANDS)
    counts = np.bincount(cells.ravel(), minlength=len(held_out) * levels * _BANDS).reshape(-1, levels, _BANDS)
    counts = counts + counts.sum(axis=1, keepdims=True) * (0.5 / len(labels))
    rows, values = (
        counts.sum(axis=1, keepdims=True),
        (np.arange(_BANDS) + 0.5) * (2 * _REACH / _BANDS) - _REACH,
    )
    above = rows - counts.cumsum(axis=1)[:, :-1]
    middles = (rows * values).sum(axis=2, keepdims=True) / rows.sum(axis=2, keepdims=True)
    values = values - middles
    start = logit(above.sum(axis=2) / rows.sum(axis=2))
    slopes, intercepts = np.zeros((len(held_out), 1)), start
    for _ in range(_NEWTON_STEPS):
        fitted = 1 / (1 + np.exp(-(slopes[..., None] * values + intercepts[..., None]).clip(-30, 30)))
        errors, weights = rows * fitted - above, rows * fitted * (1 - fitted)
        level, cross, shift = (
            weights.sum(axis=2),
            (weighted := weights * values).sum(axis=2),
            errors.sum(axis=2),
        )
        spread = ((weighted * values).sum(axis=2) - cross**2 / level).sum(axis=1, keepdims=True) + 1e-9
        turn = ((errors * values).sum(axis=2) - cross * shift / level).sum(axis=1, keepdims=True) / spread
        slopes, intercepts = slopes - turn, intercepts - ((shift - cross * turn) / level).clip(-2, 2)
    has_skill = slopes > _LEAST_SLOPE  # without any, everyone gets the levels' shares
    slopes, intercepts = np.where(has_skill, slopes, 0), np.where(has_skill, intercepts, start)
    intercepts = np.minimum.accumulate(
        intercepts - slopes * ((centres / spreads)[:, None] + middles[:, 0]), axis=1
    )
    return np.column_stack([slopes / spreads[:, None], intercepts])


def log_odds_above(numbers: Floats, lines: Floats) -> Floats:
    """With a last axis for each level but the highest. `lines` broadcasts against the numbers, before its own axis."""
    sloped = numbers * lines[..., 0]
    return np.moveaxis(np.array([sloped + lines[..., cut] for cut in range(1, lines.shape[-1])]), 0, -1)


def median_level(log_odds: Floats) -> Floats:
    """The place of the predicted level: as likely too high as too low."""
    level = np.zeros(log_odds.shape[:-1])
    for cut in range(log_odds.shape[-1]):
        level += log_odds[..., cut] > 0
    return level


def level_probabilities(log_odds: Floats) -> Floats:
    """They sum to 1 along the last axis."""
    return np.abs(np.diff(expit(log_odds), axis=-1, prepend=1, append=0))
