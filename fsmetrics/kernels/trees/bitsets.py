"""A small subset's cuts in two tables: the rows on the left of each cut, and the cuts that each row is left of.

A cut lies above each bin but a feature's highest. A set of rows is eight words, with a bit for each, positives first.
Invariant: both tables say the same, that a row is left of a cut if its bin is the cut's or a lower one.
"""

from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.jit import inlined
from fsmetrics.kernels.simd.integers import Indices, least, most, signed, unsigned
from fsmetrics.kernels.simd.memory import load, load_full, spread, store
from fsmetrics.kernels.simd.vectors import WIDTH, Bytes, aligned_empty
from fsmetrics.kernels.simd.words import BITS
from fsmetrics.kernels.trees.histograms import Bins

MOST_ROWS, MOST_TEST_CELLS, MOST_FEATURES, MOST_CUTS = WIDTH * BITS, 2 * BITS, 16, 3 * BITS
"""A set of rows then fits one vector, and a node's order of features one word."""
UNCUT = MOST_CUTS
"""The number of a cut that leaves everything on its left."""


class Bitsets(NamedTuple):
    starts: Ints
    """The number of each feature's lowest cut, and then the number of cuts."""
    cuts_of_feature: Ints
    """Words by features."""
    highest_cuts: Ints
    nibble_of_cut: Ints
    """Four times its feature's position."""
    start_of_cut: Ints
    """Of its feature's cuts."""
    halves_below: Floats
    halves_above: Floats
    """Half the values on either side of each cut."""
    left_rows: Ints
    """Cuts by words, flattened."""
    class_rows: Ints
    """The positive rows, and then the negative ones."""
    is_left: Bytes
    """Cells by cuts, flattened: a byte of ones or of zeros."""
    start_of_row: Ints
    """In `is_left`."""
    step: Bytes
    """Zeros, and then as many ones."""

    @classmethod
    def allocate(cls, features: int, positives: int) -> "Bitsets":
        is_positive, room = np.arange(MOST_ROWS) < positives, MOST_CUTS + 1
        return cls(
            starts=np.empty(features + 1, np.int64),
            cuts_of_feature=np.empty((MOST_CUTS // BITS, features), np.int64),
            highest_cuts=np.empty(MOST_CUTS // BITS, np.int64),
            nibble_of_cut=np.zeros(room, np.int64),
            start_of_cut=np.full(room, UNCUT, np.int64),
            halves_below=np.full(room, np.inf),
            halves_above=np.zeros(room),
            left_rows=aligned_empty((room * WIDTH,), np.int64),
            class_rows=np.packbits([is_positive, ~is_positive], bitorder="little").view("<i8"),
            is_left=aligned_empty((MOST_ROWS * MOST_CUTS + BITS,), np.uint8),
            start_of_row=np.empty(MOST_ROWS, np.int64),
            step=np.repeat(np.array([0, 255], np.uint8), MOST_CUTS + BITS),
        )


@inlined
def words_in(sets: Bitsets) -> int:
    """Of a set of cuts. There is always one."""
    return most(sets.starts[unsigned(len(sets.starts) - 1)] + BITS - 1, BITS) >> 6


@inlined
def bits_from(lowest: int) -> int:
    """Any number will do, also one outside the word."""
    return -signed(lowest < BITS) << least(most(lowest, 0), BITS - 1)


@inlined
def _describe_cuts(bins: Bins, sets: Bitsets) -> None:
    for word in range(len(sets.highest_cuts)):
        sets.highest_cuts[word] = 0
        for feature in range(len(bins.counts)):
            start, end = sets.starts[feature] - word * BITS, sets.starts[feature + 1] - word * BITS
            sets.cuts_of_feature[word, feature] = bits_from(start) & ~bits_from(end)
            sets.highest_cuts[word] |= bits_from(end - 1) & ~bits_from(end)
    for feature in range(len(bins.counts)):
        start, end = sets.starts[feature], sets.starts[feature + 1]
        for cut in range(start, end):
            sets.nibble_of_cut[cut], sets.start_of_cut[cut] = 4 * feature, start
            sets.halves_below[cut] = bins.values[feature, cut - start] / 2
            sets.halves_above[cut] = bins.values[feature, cut - start + 1] / 2


@inlined
def _fill_left_rows(bins: Bins, cell_of_row: Indices, sets: Bitsets) -> None:
    """A feature's highest bin spills into the next cut, which is filled later."""
    for feature in range(len(bins.counts)):
        start, end = sets.starts[feature], sets.starts[feature + 1]
        for cut in range(start, end):
            store(sets.left_rows, cut * WIDTH, spread(signed(0)))
        for row in range(len(cell_of_row)):
            cut = start + signed(bins.of_cell[feature, cell_of_row[row]])
            sets.left_rows[unsigned(cut * WIDTH + (row >> 6))] |= 1 << (row & 63)
        below = spread(signed(0))
        for cut in range(start, end):
            below = below | load(sets.left_rows, cut * WIDTH)
            store(sets.left_rows, cut * WIDTH, below)
    store(sets.left_rows, UNCUT * WIDTH, spread(signed(-1)))


@inlined
def _fill_is_left(bins: Bins, cells: int, cell_of_row: Indices, sets: Bitsets) -> None:
    """Each store overshoots into what is filled later."""
    stride = words_in(sets) * BITS
    for cell in range(cells):
        for feature in range(len(bins.counts)):
            start = sets.starts[feature]
            shift = len(sets.step) // 2 - start - signed(bins.of_cell[feature, cell])
            for cut in range(start, sets.starts[feature + 1], BITS):
                store(sets.is_left, cell * stride + cut, load_full(sets.step, cut + shift))
    for row in range(len(cell_of_row)):
        sets.start_of_row[row] = signed(cell_of_row[row]) * stride


@inlined
def number_cuts(bins: Bins, cells: int, cell_of_row: Indices, test_cells: int, sets: Bitsets) -> bool:
    """Take up a subset, unless it is too large. Returns whether it did."""
    features, rows, cuts = len(bins.counts), len(cell_of_row), 0
    for feature in range(features):
        sets.starts[feature], cuts = cuts, cuts + bins.counts[feature] - 1
    sets.starts[features] = cuts
    is_short = rows <= len(sets.start_of_row) and test_cells <= MOST_TEST_CELLS
    if not (is_short and features <= MOST_FEATURES and cuts <= MOST_CUTS):
        return False
    _describe_cuts(bins, sets)
    _fill_left_rows(bins, cell_of_row, sets)
    _fill_is_left(bins, cells, cell_of_row, sets)
    return True
