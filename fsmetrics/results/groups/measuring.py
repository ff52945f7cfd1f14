"""Each group's figures and each pair's differences, for any assignment of the rows and any resample of them."""

from functools import cache
from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints


@cache
def _pairs(count: int) -> tuple[Ints, ...]:
    return np.triu_indices(count, 1)


class GroupRates(NamedTuple):
    """The first axis is the model, and the next the group. NaN where a group lacks the class that is needed."""

    base_rate: Floats
    predicted_rate: Floats
    recall: Floats
    false_alarm_rate: Floats
    curves: Floats

    def differences(self) -> Floats:
        """Models by GAPS by pairs. The rates' differences keep their sign."""
        from fsmetrics.engine.backends.compiled.roc import areas_between  # numba is slow to import

        first, second = _pairs(self.recall.shape[1])
        rates = (rate[:, first] - rate[:, second] for rate in (self.recall, self.false_alarm_rate))
        return np.stack([*rates, areas_between(self.curves)], axis=1)

    def errors(self, truth: "GroupRates") -> "GroupRates":
        return GroupRates(*(own - true for own, true in zip(self, truth, strict=True)))


class Measurer:
    def __init__(self, labels: Flags, probabilities: Floats, predicted: Flags, count: int) -> None:
        """Predictions are models by rows, and `count` is the number of groups."""
        from fsmetrics.engine.backends.compiled.roc import RocCurves  # numba is slow to import

        self.labels, self.count = labels, count
        self.predicted = predicted.astype(np.float32)  # counts are exact up to 16 million rows
        self.curves = RocCurves(labels, probabilities)

    def measure(self, groups: Ints, copies: Floats) -> GroupRates:
        cells = np.zeros((len(groups), 2 * self.count), np.float32)
        cells[np.arange(len(groups)), groups + self.count * self.labels] = copies
        negatives, positives = cells.sum(axis=0, dtype=np.float64).reshape(2, self.count)
        flagged = (self.predicted @ cells).astype(np.float64)
        alarms, found = flagged[:, : self.count], flagged[:, self.count :]
        with np.errstate(invalid="ignore"):
            return GroupRates(
                np.broadcast_to(positives / (positives + negatives), found.shape),
                (found + alarms) / (positives + negatives),
                found / positives,
                alarms / negatives,
                self.curves.of(groups, self.count, copies),
            )


def largest(differences: Floats) -> Floats:
    """Along the last axis, of those that are defined."""
    return np.fmax.reduce(np.abs(differences), axis=-1, initial=np.nan)
