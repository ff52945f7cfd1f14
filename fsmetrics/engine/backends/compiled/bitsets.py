"""A subset's cuts as sets of a bootstrap's draws, with a bit for each. Counting a side of a cut is then counting bits.

A cut lies above each bin but a feature's highest, and its set holds the draws on its left. A set is eight words:
the positive draws from the front, and the negative ones from the back.
"""

from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.engine.backends.compiled.bins import Bins
from fsmetrics.engine.backends.compiled.integers import Indices, least, most, signed, unsigned
from fsmetrics.engine.backends.compiled.lanes import (
    WIDTH,
    Lanes,
    aligned_empty,
    gather,
    load,
    spread,
    store,
    true_lanes,
)
from fsmetrics.engine.backends.compiled.words import BITS, compress, count_bits, transpose_bits
from fsmetrics.jit import inlined

TREES_AT_ONCE = 25
MOST_ROWS, MOST_TEST_CELLS, MOST_FEATURES, MOST_SETS = WIDTH * BITS, 2 * BITS, 16, 3 * BITS
"""A set of draws then fits one vector, and a node's order of features one word."""
WORD_STRIDE = MOST_SETS + WIDTH
TREE_STRIDE = WIDTH * WORD_STRIDE
EVERY_DRAW, FIRST_DRAWS = range(2)
"""Two sets that follow the cuts. The first draws of their rows count the distinct rows."""


class Bitsets(NamedTuple):
    starts: Ints
    """The number of each feature's lowest cut, and then the number of cuts."""
    numbers: Ints
    nibble_of_cut: Ints
    """Four times its feature's position."""
    end_of_cut: Ints
    """Of its feature's cuts."""
    halves_below: Floats
    halves_above: Floats
    """Half the values on either side of each cut."""
    of_cell: Ints
    of_row: Ints
    """Words by rows: the sets that a row's first draw is in."""
    of_next_draw: Ints
    by_class: Ints
    """The drawn rows of either class."""
    of_slot: Ints
    members: Ints
    """Trees by words by sets, flattened."""
    word_starts: Ints

    @classmethod
    def allocate(cls, features: int) -> "Bitsets":
        return cls(
            starts=np.empty(features + 1, np.int64),
            numbers=np.arange(MOST_SETS, dtype=np.int64),
            nibble_of_cut=np.zeros(MOST_SETS, np.int64),
            end_of_cut=np.empty(MOST_SETS, np.int64),
            halves_below=np.empty(MOST_SETS),
            halves_above=np.zeros(MOST_SETS),
            of_cell=np.empty(MOST_ROWS, np.int64),
            by_class=np.empty((2, MOST_ROWS + WIDTH), np.int64),
            of_row=np.empty((MOST_SETS // BITS, MOST_ROWS), np.int64),
            of_next_draw=np.empty(MOST_ROWS, np.int64),
            of_slot=aligned_empty((MOST_ROWS,), np.int64),
            members=aligned_empty((TREES_AT_ONCE * TREE_STRIDE,), np.int64),
            word_starts=np.arange(WIDTH, dtype=np.int64) * WORD_STRIDE,
        )


@inlined
def cuts_in(sets: Bitsets) -> int:
    """With the empty sets that make whole lanes of them."""
    return (sets.starts[unsigned(len(sets.starts) - 1)] + WIDTH - 1) & -WIDTH


@inlined
def bits_from(lowest: int) -> int:
    """Any number will do, also one outside the word."""
    return -signed(lowest < BITS) << least(most(lowest, 0), BITS - 1)


@inlined
def number_cuts(bins: Bins, cells: int, cell_of_row: Indices, test_cells: int, sets: Bitsets) -> bool:
    """Take up a subset, unless it is too large. Returns whether it did."""
    features, rows, cuts = len(bins.counts), len(cell_of_row), 0
    for feature in range(features):
        sets.starts[feature], cuts = cuts, cuts + bins.counts[feature] - 1
    sets.starts[features] = cuts
    count = cuts_in(sets) + 2
    if rows > MOST_ROWS or test_cells > MOST_TEST_CELLS or features > MOST_FEATURES or count > MOST_SETS:
        return False
    for feature in range(features):
        start, end = sets.starts[feature], sets.starts[feature + 1]
        for cut in range(start, end):
            sets.nibble_of_cut[cut], sets.end_of_cut[cut] = 4 * feature, end
            sets.halves_below[cut] = bins.values[feature, cut - start] / 2
            sets.halves_above[cut] = bins.values[feature, cut - start + 1] / 2
    every = cuts_in(sets) + EVERY_DRAW  # as a cut, it leaves everything on its left
    sets.nibble_of_cut[every], sets.end_of_cut[every], sets.halves_below[every] = 0, 1, np.inf
    for word in range((count + BITS - 1) >> 6):
        for cell in range(cells):
            sets.of_cell[cell] = bits_from(every - word * BITS) & ~bits_from(count - word * BITS)
        for feature in range(features):
            start, own = (
                sets.starts[feature] - word * BITS,
                ~bits_from(sets.starts[feature + 1] - word * BITS),
            )
            for cell in range(cells):
                sets.of_cell[cell] |= own & bits_from(start + signed(bins.of_cell[feature, cell]))
        for row in range(rows):
            sets.of_row[word, row] = sets.of_cell[cell_of_row[row]]
    return True


@inlined
def sort_draws(sets: Bitsets, drawn: Ints, positive_rows: int) -> tuple[int, int]:
    """Take up a bootstrap of rows, of which the positive ones come first. Returns each class's draws."""
    positives = negatives = 0
    for first in range(0, len(drawn), WIDTH):
        rows, real = load(drawn, first), ~bits_from(least(len(drawn) - first, WIDTH))
        positive = true_lanes(rows < positive_rows) & real
        store(sets.by_class, (0, positives), compress(rows, positive))
        store(sets.by_class, (1, negatives), compress(rows, real ^ positive))
        positives, negatives = positives + count_bits(positive), negatives + count_bits(real ^ positive)
    return positives, negatives


@inlined
def _fill_slots(sets: Bitsets, rows: Ints, later: int, slots: Ints) -> None:
    for draw in range(len(rows)):
        row = unsigned(rows[draw])
        slots[draw] = sets.of_next_draw[row]
        sets.of_next_draw[row] = slots[draw] & later


@inlined
def fill_sets(sets: Bitsets, tree: int, counts: tuple[int, int]) -> None:
    """With the sorted draws, of which neither class may have over half of `MOST_ROWS`."""
    firsts = cuts_in(sets) + FIRST_DRAWS
    for word in range((firsts >> 6) + 1):
        for row in range(0, counts[0] + counts[1], WIDTH):
            store(sets.of_next_draw, row, load(sets.of_row, (word, row)))
        for label, count in enumerate(counts):
            _fill_slots(sets, sets.by_class[label, :count], ~bits_from(firsts - word * BITS), sets.of_slot)
            for slot in range(count, count + BITS, WIDTH):
                store(sets.of_slot, slot, spread(signed(0)))
            for part in range(WIDTH // 2):
                start = tree * TREE_STRIDE + (WIDTH - 1 - part if label else part) * WORD_STRIDE
                if part * BITS < count:
                    transpose_bits(sets.of_slot, part * BITS, sets.members, start + word * BITS)
                else:
                    sets.members[start + cuts_in(sets) + EVERY_DRAW] = 0


@inlined
def set_of(sets: Bitsets, tree: int, number: int) -> Lanes:
    return gather(sets.members, sets.word_starts, 0, tree * TREE_STRIDE + number)
