"""Many models' predictions for the same rows, and the tallies that metrics share."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import Any, NamedTuple, Self, cast

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints, Labels


def _count(flags: Flags) -> Ints:
    """Along the rows. Counting bits is several times faster than summing flags."""
    return np.bitwise_count(np.packbits(flags, axis=1)).sum(axis=1, dtype=np.int64)


class Confusion(NamedTuple):
    """Each cell's count for each model."""

    tp: Floats
    fp: Floats
    fn: Floats
    tn: Floats

    @classmethod
    def at(cls, false_positive_rate: Any, recall: Any, base_rate: float, rows: float = 1) -> "Confusion":
        """At these points of ROC space."""
        across, up = np.broadcast_arrays(np.asarray(false_positive_rate, np.float64), recall)
        positives, negatives = rows * base_rate, rows * (1 - base_rate)
        return cls(positives * up, negatives * across, positives * (1 - up), negatives * (1 - across))


@dataclass(frozen=True)
class Predictions:
    labels: Labels
    probabilities: Floats
    """Models by rows. For marks and levels, these are the predicted numbers."""
    predicted: Any
    """What the outcome's decision rule made of them: flags, or for other outcomes values along one more axis."""

    @classmethod
    def pooled(cls, folds: Sequence[Self]) -> Self:
        return cls(
            np.concatenate([fold.labels for fold in folds]),
            np.concatenate([fold.probabilities for fold in folds], axis=1),
            np.concatenate([fold.predicted for fold in folds], axis=1),
        )

    def of_rows(self, rows: slice | Ints) -> "Predictions":
        return Predictions(self.labels[rows], self.probabilities[:, rows], self.predicted[:, rows])

    def of_models(self, models: Ints) -> Self:
        return replace(self, probabilities=self.probabilities[models], predicted=self.predicted[models])

    def by_fold(self, fold_of_row: Ints) -> list[Self]:
        return [
            cast(Self, self.of_rows(np.flatnonzero(fold_of_row == fold))) for fold in np.unique(fold_of_row)
        ]

    @cached_property
    def rows(self) -> int:
        return len(self.labels)

    @cached_property
    def positives(self) -> int:
        return int(np.count_nonzero(self.labels))

    @property
    def negatives(self) -> int:
        return self.rows - self.positives

    @cached_property
    def confusion(self) -> Confusion:
        tp = _count(self.predicted & self.labels).astype(np.float64)
        fp = _count(self.predicted) - tp
        return Confusion(tp, fp, self.positives - tp, self.negatives - fp)

    def mean(self, values: Floats) -> Floats:
        """Each model's mean over the rows. The order of the sum must not depend on how `values` is laid out."""
        return np.ascontiguousarray(values).mean(axis=1)

    def label_variance(self) -> Any:
        """0 where the labels don't vary."""
        return self.labels.var() if np.ptp(1.0 * self.labels) else 0.0

    def mean_squared_error(self) -> Floats:
        errors = np.subtract(self.probabilities, self.labels, order="C")
        return self.mean(np.square(errors, out=errors))

    def positives_lead(self) -> Ints:
        """Of all pairs of a positive and a negative row: those that the positive row wins, less those it loses."""
        return self._pairs_at_least(self.labels) - self._pairs_at_least(~self.labels)

    def positives_in_top(self, share: float) -> Floats:
        """Among this share of the rows, from the highest probability down. Ties at the cut count in proportion."""
        room = share * self.rows
        cut = np.sort(self.probabilities, axis=1)[:, -ceil(room), None]
        above, tied = self.probabilities > cut, self.probabilities == cut
        taken = (room - _count(above)) / _count(tied)
        return _count(above & self.labels) + taken * _count(tied & self.labels)

    def _pairs_at_least(self, side: Flags) -> Ints:
        marks = self.ascending_keys(last=side)
        marks &= 1
        count = int(side.sum())
        return np.einsum("mr,r->m", marks, np.arange(len(side))) - count * (count - 1) // 2

    def ascending_keys(self, last: Flags) -> Ints:
        """Each model's rows sorted by probability. A key's lowest bit is `last`, which also settles ties.

        Floats from 0 to 1 sort as their bits do, and sorting integers is several times faster than argsort.
        """
        keys = np.ascontiguousarray(self.probabilities).view(np.int64) << 1
        keys |= last
        keys.sort(axis=1)
        return keys
