"""SMOTE's draws as kernels take them, and the plain search that defines a draw's neighbour."""

from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.jit import plain, routine
from fsmetrics.kernels.simd.vectors import padded
from fsmetrics.kernels.split import DISTANCE_DECIMALS, SmoteDraws

SCALE = 10.0**DISTANCE_DECIMALS
UNKNOWN = -1
EXACT_KEYS = 2.0**53
"""A row's key is its rounded squared distance followed by its number, so one comparison applies the tie rule.

From here on, a float has no room for both.
"""


class Draws(NamedTuple):
    minority: Floats
    """Every column's values in the rarer class's rows, padded."""
    depths: Ints
    """How many of each minority row's neighbours the draws reach."""
    origins: Ints
    ranks: Ints
    steps: Floats

    @classmethod
    def none(cls) -> "Draws":
        nothing = np.empty(0, np.int64)
        return cls(np.empty((0, 0)), nothing, nothing, nothing, np.empty(0))

    @classmethod
    def of(cls, smote: SmoteDraws, columns: Floats) -> "Draws":
        rows = len(smote.minority)
        minority, depths = np.zeros((len(columns), padded(rows))), np.zeros(rows, np.int64)
        minority[:, :rows] = columns[:, smote.minority]
        np.maximum.at(depths, smote.origins, smote.ranks + 1)
        origins, ranks = plain(smote.origins, np.int64), plain(smote.ranks, np.int64)
        return cls(minority, depths, origins, ranks, plain(smote.steps, np.float64))


@routine
def neighbour_the_slow_way(draws: Draws, subset: Ints, draw: int) -> int:
    """For the rare draw that a fast search can't settle."""
    row, found = draws.origins[draw], (-1.0, -1)
    for _ in range(draws.ranks[draw] + 1):
        following = (np.inf, row)
        for other in range(len(draws.depths)):
            squares = 0.0
            for axis in range(len(subset)):
                gap = draws.minority[subset[axis], row] - draws.minority[subset[axis], other]
                squares += gap * gap
            distance = np.rint(squares * SCALE)
            later = distance > found[0] or (distance == found[0] and other > found[1])
            if other != row and later and distance < following[0]:
                following = (distance, other)
        found = following
    return found[1]
