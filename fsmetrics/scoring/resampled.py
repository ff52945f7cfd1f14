"""Scores for many resamples of the same rows at once. A row that was drawn twice counts twice."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.scoring.metrics import Metric
from fsmetrics.scoring.predictions import Confusion, Predictions


@dataclass(frozen=True)
class Resampled(Predictions):
    """Every tally is models by draws."""

    copies: Floats
    """Rows by draws."""

    def of_rows(self, rows: slice | Ints) -> "Resampled":
        return Resampled(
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

    def positives_lead(self) -> Any:
        positive, negative = (
            self.of_rows(np.flatnonzero(self.labels)),
            self.of_rows(np.flatnonzero(~self.labels)),
        )
        below, leads = np.zeros((len(negative.labels) + 1, len(self.rows))), []
        for own, rivals in zip(positive.probabilities, negative.probabilities, strict=True):
            order = rivals.argsort()
            negative.copies[order].cumsum(axis=0, out=below[1:])
            beaten = below[rivals[order].searchsorted(own, "left")]
            beaten += below[rivals[order].searchsorted(own, "right")]  # so a win counts twice, and a tie once
            leads.append(np.einsum("rd,rd->d", beaten, positive.copies))
        return np.array(leads) - self.positives * self.negatives

    def positives_in_top(self, share: float) -> Floats:
        room, draws, found = share * self.rows, np.arange(len(self.rows)), []
        rows, positives = np.zeros((2, len(self.labels) + 1, len(draws)))
        for own in self.probabilities:
            order = np.argsort(-own)
            copies, edges = self.copies[order], np.flatnonzero(np.diff(own[order], prepend=2, append=-1))
            copies.cumsum(axis=0, out=rows[1:])
            (copies * self.labels[order, None]).cumsum(axis=0, out=positives[1:])
            tie = (rows[edges] < room).sum(axis=0)
            start, end = (edges[tie - 1], draws), (edges[tie], draws)
            taken = (room - rows[start]) / (rows[end] - rows[start])
            found.append(positives[start] + taken * (positives[end] - positives[start]))
        return np.array(found)

    def is_defined(self, metric: Metric) -> Any:
        return metric.is_defined_for(self.positives, self.negatives)

    def scores(self, metric: Metric) -> Floats:
        """NaN for a draw whose labels leave the metric undefined."""
        scores = np.full((len(self.probabilities), len(self.rows)), np.nan)
        if metric.from_tallies:
            with np.errstate(divide="ignore", invalid="ignore"):
                return np.where(self.is_defined(metric), metric.compute(self), scores)
        for draw in np.flatnonzero(self.is_defined(metric)):
            drawn = np.arange(len(self.labels)).repeat(self.copies[:, draw].astype(np.int64))
            scores[:, draw] = metric.compute(super().of_rows(drawn))
        return scores


def macro_scores(folds: list[Resampled], metric: Metric) -> Floats:
    """Each draw's mean over the folds in which the metric is defined."""
    total = sum(np.where(fold.is_defined(metric), fold.scores(metric), 0) for fold in folds)
    with np.errstate(invalid="ignore"):
        return np.divide(total, sum(fold.is_defined(metric) for fold in folds))
