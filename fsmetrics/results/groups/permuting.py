"""Chance levels and p-values, from dealing the students out to the groups again."""

from collections.abc import Iterator

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.results.groups.measuring import largest
from fsmetrics.results.groups.sliced import LEVEL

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
