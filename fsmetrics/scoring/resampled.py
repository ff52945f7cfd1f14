"""Scores for many resamples of the same rows at once. A row that was drawn twice counts twice."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.scoring.metrics import Metric
from fsmetrics.scoring.predictions import Confusion, Predictions

DRAWS, FEWEST_DRAWS = 200, 50
NORMAL_95 = 1.96
_USUAL_REACH = 5
"""In standard deviations of the cut's place."""


@dataclass(frozen=True)
class Resampled(Predictions):
    """Every tally is models by draws."""

    copies: Floats
    """Rows by draws."""

    def of_rows(self, rows: slice | Ints) -> Self:
        return type(self)(
            self.labels[rows], self.probabilities[:, rows], self.predicted[:, rows], self.copies[rows]
        )

    @cached_property
    def rows(self) -> Any:
        return self.copies.sum(axis=0)

    @cached_property
    def positives(self) -> Any:
        return self.labels @ self.copies

    @cached_property
    def confusion(self) -> Confusion:
        tp = (self.predicted & self.labels) @ self.copies
        fp = self.predicted @ self.copies - tp
        return Confusion(tp, fp, self.positives - tp, self.negatives - fp)

    def mean(self, values: Floats) -> Floats:
        return values @ self.copies / self.rows

    def label_variance(self) -> Any:
        """Over fewer rows, an error looks larger beside the variance. Undoing that keeps R² as it is meant."""
        centred, count = self.labels - self.labels.mean(), len(self.labels)
        with np.errstate(divide="ignore", invalid="ignore"):
            variances = (self.mean(centred[None] ** 2) - self.mean(centred[None]) ** 2)[0]
            distinct = self.rows**2 / np.square(self.copies).sum(axis=0)
            is_usable = (distinct > 4) & (variances > 1e-9 * centred.var())
            return np.where(is_usable, variances * distinct / (distinct - 3) * (count - 3) / count, 0)

    def positives_lead(self) -> Any:
        positive, negative = (
            self.of_rows(np.flatnonzero(self.labels)),
            self.of_rows(np.flatnonzero(~self.labels)),
        )
        below, leads = np.zeros((len(negative.labels) + 1, len(self.rows))), []
        for own, rivals in zip(positive.probabilities, negative.probabilities, strict=True):
            order = rivals.argsort()
            negative.copies[order].cumsum(axis=0, out=below[1:])
            first, last = (rivals[order].searchsorted(own, side) for side in ("left", "right"))
            tied = np.flatnonzero(first < last)
            ties = np.einsum("rd,rd->d", below[last[tied]] - below[first[tied]], positive.copies[tied])
            leads.append(2 * np.einsum("rd,rd->d", below[first], positive.copies) + ties)
        return np.array(leads) - self.positives * self.negatives

    def positives_in_top(self, share: float) -> Floats:
        """Every draw's cut lies near the rows' own, so only the rows around that are counted one by one."""
        room, count = share * self.rows, len(self.labels)
        descending, cut = -np.sort(-self.probabilities, axis=1), int(share * count)
        reach = 1 + int(_USUAL_REACH * np.sqrt(count * share * (1 - share)))
        while True:
            above = self.probabilities > descending[:, [max(0, cut - reach)]]
            within = self.probabilities >= descending[:, [min(count - 1, cut + reach)]]
            left = room - above @ self.copies
            if reach >= count or ((left >= 0) & (within @ self.copies >= room)).all():
                break
            reach *= 2
        nearby = (
            self._positives_among(np.flatnonzero(near), own, space)
            for near, own, space in zip(within & ~above, self.probabilities, left, strict=True)
        )
        return (above & self.labels) @ self.copies + np.array(list(nearby))

    def _positives_among(self, rows: Ints, probabilities: Floats, room: Floats) -> Floats:
        rows = rows[np.argsort(-probabilities[rows])]
        values, copies = probabilities[rows], self.copies[rows]
        if (is_new := values[1:] != values[:-1]).all():
            return self.labels[rows] @ _taken(copies, room)
        starts = np.r_[0, 1 + np.flatnonzero(is_new)]
        tied, positives = (
            np.add.reduceat(part, starts) for part in (copies, copies * self.labels[rows, None])
        )
        return (_taken(tied, room) * positives / tied.clip(min=1)).sum(axis=0)

    def scores(self, metric: Metric) -> Floats:
        """NaN for a draw whose labels leave the metric undefined."""
        scores = np.full((len(self.probabilities), len(self.rows)), np.nan)
        if metric.from_tallies:
            with np.errstate(divide="ignore", invalid="ignore"):
                return np.where(metric.suits(self), metric.compute(self), scores)
        for draw in np.flatnonzero(metric.suits(self)):
            drawn = np.arange(len(self.labels)).repeat(self.copies[:, draw].astype(np.int64))
            scores[:, draw] = metric.compute(super().of_rows(drawn))
        return scores


def _taken(copies: Floats, room: Floats) -> Floats:
    """How many of each row's copies fit, in order, into each draw's room."""
    return np.diff(np.minimum(copies.cumsum(axis=0), room), axis=0, prepend=0)


def macro_scores(folds: list[Resampled], metric: Metric) -> Floats:
    """Each draw's mean over the folds in which the metric is defined."""
    total = sum(np.where(metric.suits(fold), fold.scores(metric), 0) for fold in folds)
    with np.errstate(invalid="ignore"):
        return np.divide(total, sum(metric.suits(fold) for fold in folds))


def student_draws(students: Ints, seed: int) -> Iterator[Ints]:
    """The bootstrap, without end: how often each row is drawn when students are drawn with replacement."""
    random, (ids, codes) = np.random.default_rng(seed), np.unique(students, return_inverse=True)
    while True:
        yield np.bincount(random.integers(len(ids), size=len(ids)), minlength=len(ids))[codes]
