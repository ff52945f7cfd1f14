"""The threshold at which each of many models scores best, found exactly among all that its predictions allow."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.scoring.decision_rule import MARGIN
from fsmetrics.scoring.metrics import Metric
from fsmetrics.scoring.predictions import Confusion
from fsmetrics.scoring.ranks import TIE

_ROW_BITS = 28
_STEPS = 2**34
"""A probability, counted in these steps, and a row's number fit one integer, which sorts faster than argsort does."""
_LEAST_GAP = 4 * MARGIN * _STEPS
"""Closer probabilities are one tie, since `decide` could not part them."""
_ROUNDING = 100 * TIE
"""Of a long running sum, as a share of the best score."""


class Tuned(NamedTuple):
    """One value for each model."""

    scores: Floats
    thresholds: Floats
    found: Floats
    """The positive rows that are flagged, in all folds."""
    flagged: Ints


class Cuts:
    """Cut k flags a model's k highest rows, from none to all. One threshold serves every fold."""

    def __init__(self, folds: Sequence[Flags], probabilities: Sequence[Floats]) -> None:
        """For each fold: its labels, and its probabilities as models by rows."""
        self.folds, self.rows = folds, sum(map(len, folds))
        by_fold = [
            np.sort(_depths(own) << 1 | labels, axis=1)
            for labels, own in zip(folds, probabilities, strict=True)
        ]
        self.found_in_folds = np.concatenate([_running(keys & 1) for keys in by_fold], axis=1)
        """At each fold's own cuts, one fold after another."""
        keys = np.concatenate(by_fold, axis=1)
        merged = (keys >> 1 << _ROW_BITS) | (np.arange(self.rows) << 1) | (keys & 1)
        merged.sort(axis=1)
        self.depths, self.found = merged >> _ROW_BITS, _running(merged & 1)
        self.places = (merged & (2**_ROW_BITS - 1)) >> 1
        """Where each row stands when the folds, each from its highest probability down, follow one another."""
        self.barred = np.zeros(self.found.shape)
        """Minus infinity for a cut that no threshold makes: inside a tie, or below a probability of 0."""
        self.barred[:, 1:][np.diff(self.depths, axis=1, append=_STEPS) < _LEAST_GAP] = -np.inf

    def best(self, metric: Metric, averaging: str, models: Ints) -> Tuned:
        """Of equally good thresholds the lowest is taken, as in scikit-learn. It lies midway between two rows."""
        assert metric.of_counts is not None
        scores = (
            self._macro(metric, models)
            if averaging == "macro"
            else metric.of_counts(_counts(self.found[models]))
        )
        merits, rows = self.barred[models], self.rows
        (np.subtract if metric.lower_is_better else np.add)(merits, scores, out=merits)
        top = np.fmax.reduce(merits, axis=1, keepdims=True)
        cuts = rows - (merits >= top - _ROUNDING * np.maximum(1, np.abs(top)))[:, ::-1].argmax(axis=1)
        above, below = (1 - self.depths[models, at.clip(0, rows - 1)] / _STEPS for at in (cuts - 1, cuts))
        thresholds = np.where(cuts == 0, 1.0, np.where(cuts == rows, 0.0, (above + below) / 2))
        return Tuned(scores[np.arange(len(cuts)), cuts], thresholds, self.found[models, cuts], cuts)

    def threshold(self, metric: Metric, averaging: str) -> float:
        """The first model's best."""
        return float(self.best(metric, averaging, np.array([0])).thresholds[0])

    def _macro(self, metric: Metric, models: Ints) -> Floats:
        """Each cut flags one more row, and so changes the score of that row's fold alone."""
        assert metric.of_counts is not None
        found, (flagged, positives, negatives), starts = self.found_in_folds[models], *self._in_folds
        false_alarms = flagged - found
        scores = metric.of_counts(Confusion(found, false_alarms, positives - found, negatives - false_alarms))
        changes, start, usable = np.zeros((len(models), self.rows)), 0.0, 0
        for number, (first, end) in enumerate(pairwise(starts)):
            if metric.is_defined_for(positives[first], negatives[first]):
                own = changes[:, first - number : end - number - 1]
                np.subtract(scores[:, first + 1 : end], scores[:, first : end - 1], out=own)
                start, usable = start + scores[0, first], usable + 1
        places = self.places[models] + changes.shape[1] * np.arange(len(models))[:, None]
        return (start + _running(changes.take(places))) / (usable or np.nan)

    @cached_property
    def _in_folds(self) -> tuple[Floats, list[int]]:
        """For each place in `found_in_folds`: the rows flagged, and the fold's two classes. Then the folds' edges."""
        sizes = [(np.count_nonzero(fold), np.count_nonzero(~fold)) for fold in self.folds]
        cuts = [len(fold) + 1 for fold in self.folds]
        flagged = np.concatenate([np.arange(count, dtype=np.float64) for count in cuts])
        return np.vstack([flagged, np.transpose(sizes).repeat(cuts, axis=1)]), [0, *accumulate(cuts)]


def _depths(probabilities: Floats) -> Ints:
    """In steps below 1, so that the highest sorts first."""
    return ((1 - probabilities) * _STEPS).astype(np.int64)


def _running(values: np.ndarray) -> Floats:
    """The sums of the first 0, 1, 2 … of each model's values."""
    sums = np.zeros((len(values), values.shape[1] + 1))
    sums[:, 1:] = values.cumsum(axis=1)
    return sums


def _counts(found: Floats) -> Confusion:
    false_alarms = np.arange(found.shape[1]) - found
    return Confusion(found, false_alarms, found[0, -1] - found, false_alarms[0, -1] - false_alarms)
