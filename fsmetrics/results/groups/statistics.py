"""Each group's figures and each pair's differences, with their chance levels from permuting the students."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.results.groups.sliced import LEVEL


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
        from fsmetrics.kernels.metrics.roc import areas_between  # numba is slow to import

        first, second = _pairs(self.recall.shape[1])
        rates = (rate[:, first] - rate[:, second] for rate in (self.recall, self.false_alarm_rate))
        return np.stack([*rates, areas_between(self.curves)], axis=1)

    def errors(self, truth: "GroupRates") -> "GroupRates":
        return GroupRates(*(own - true for own, true in zip(self, truth, strict=True)))


class Measurer:
    def __init__(self, labels: Flags, probabilities: Floats, predicted: Flags, count: int) -> None:
        """Predictions are models by rows, and `count` is the number of groups."""
        from fsmetrics.kernels.metrics.roc import RocCurves  # numba is slow to import

        self.labels, self.count = labels, count
        self.predicted = predicted.T.astype(np.float32, order="C")  # counts are exact up to 16 million rows
        self.curves = RocCurves(labels, probabilities)

    def measure(self, groups: Ints, copies: Floats) -> GroupRates:
        cell_of_row = groups + self.count * self.labels
        cells = np.zeros((2 * self.count, len(groups)), np.float32)
        cells[cell_of_row, np.arange(len(groups))] = copies
        negatives, positives = np.bincount(cell_of_row, copies, len(cells)).reshape(2, self.count)
        flagged = (cells @ self.predicted).T.astype(np.float64)
        alarms, found = flagged[:, : self.count], flagged[:, self.count :]
        with np.errstate(invalid="ignore"):
            return GroupRates(
                np.broadcast_to(positives / (positives + negatives), found.shape),
                (found + alarms) / (positives + negatives),
                found / positives,
                alarms / negatives,
                self.curves.of(groups, self.count, copies),
            )


class GroupErrors(NamedTuple):
    """Like `GroupRates`, for marks and levels."""

    mean: Floats
    predicted_mean: Floats
    bias: Floats
    mae: Floats
    rmse: Floats

    def differences(self) -> Floats:
        first, second = _pairs(self.bias.shape[1])
        return np.stack([own[:, first] - own[:, second] for own in (self.bias, self.mae)], axis=1)

    def errors(self, truth: "GroupErrors") -> "GroupErrors":
        return GroupErrors(*(own - true for own, true in zip(self, truth, strict=True)))


class ErrorMeasurer:
    def __init__(self, labels: Floats, numbers: Floats, count: int) -> None:
        self.labels, self.count, errors = labels, count, numbers - labels
        self.parts = np.stack([errors, np.abs(errors), errors**2])

    def measure(self, groups: Ints, copies: Floats) -> GroupErrors:
        shares = np.zeros((len(groups), self.count))
        shares[np.arange(len(groups)), groups] = copies
        with np.errstate(invalid="ignore"):
            shares /= shares.sum(axis=0)
        bias, mae, squares = self.parts @ shares
        mean = np.broadcast_to(self.labels @ shares, bias.shape)
        return GroupErrors(mean, mean + bias, bias, mae, np.sqrt(squares))


def largest(differences: Floats) -> Floats:
    """Along the last axis, of those that are defined."""
    return np.fmax.reduce(np.abs(differences), axis=-1, initial=np.nan)


_MIXED_STRATA = 3
_TIE = 1e-6


def shuffled_groups(
    labels: Flags, students: Ints, groups: Ints, count: int, random: np.random.Generator
) -> Iterator[Ints]:
    """Each row's group after students with the same label swap groups.

    A student's rows in one group move as one. Those with both labels swap with others who have a like share of
    positives, so that a group keeps its base rate, and keeps or lacks a class as it did.
    """
    _, first, unit = np.unique(students * (groups.max() + 1) + groups, return_index=True, return_inverse=True)
    share = np.bincount(unit, labels) / np.bincount(unit)
    strata = np.where(share == 1, _MIXED_STRATA + 1, np.ceil(share * _MIXED_STRATA))
    members = [np.flatnonzero(strata == stratum) for stratum in np.unique(strata)]
    dealt = groups[first]
    for _ in range(count):
        for stratum in members:
            dealt[stratum] = random.permutation(dealt[stratum])
        yield dealt[unit]


def p_values(observed: Floats, by_chance: Floats) -> Floats:
    """`by_chance` has a first axis more. The observed assignment counts as one of the permutations."""
    as_large = (by_chance >= observed - _TIE).sum(axis=0)
    return np.where(np.isnan(observed), np.nan, (1 + as_large) / (1 + len(by_chance)))


def joint_test(gaps: np.ndarray) -> tuple[Floats, Floats]:
    """One test of every choice, measure and pair: Westfall and Young's, on the largest standardised gap.

    `gaps` is assignments (the observed one first) by choices by measures by pairs. Standardising keeps a small
    group's noise from hiding a gap between large ones. The result is each observed gap's p, and for each measure
    and pair the gap beyond which p is at most LEVEL.
    """
    centre = gaps.mean(axis=(0, 1), dtype=np.float64)
    spread = gaps.std(axis=(0, 1), dtype=np.float64).clip(min=_TIE * 1000)
    observed = (gaps[0] - centre) / spread
    extremes = np.sort([np.fmax.reduce((drawn - centre) / spread, axis=None) for drawn in gaps[1:]])
    as_large = len(extremes) - extremes.searchsorted(observed - _TIE)
    p = np.where(np.isnan(observed), np.nan, (1 + as_large) / len(gaps))
    return p, centre + spread * extremes[-int(LEVEL * len(gaps))]


def gap_summaries(differences: Floats, repeats: int) -> tuple[Floats, Floats]:
    """From models by GAPS by pairs, the mean over repeats of the largest gap, and each pair's mean gap."""
    by_repeat = differences.reshape(repeats, len(differences) // repeats, *differences.shape[1:])
    return largest(by_repeat).mean(axis=0), np.abs(by_repeat.mean(axis=0))
