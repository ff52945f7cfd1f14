"""The minority rows in rough order of their distance from one of them, in a parent subset's columns."""

from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.engine.backends.compiled.declare import inlined
from fsmetrics.engine.backends.compiled.integers import lowest_bit, unsigned
from fsmetrics.engine.backends.compiled.lanes import (
    WIDTH,
    largest,
    lesser,
    load,
    multiply_add,
    spread,
    store,
    true_lanes,
)

ROWS_AT_ONCE = 4
VISITS_AT_ONCE = 4
_BANDS = 16


class Visits(NamedTuple):
    rows: Ints
    squares: Floats
    """Past the end, they are infinitely far."""
    blocks: Ints
    taken: Ints
    taken_squares: Floats
    bands: Ints
    band_starts: Ints

    @classmethod
    def allocate(cls, rows: int) -> "Visits":
        listed, blocks, taken, bands = np.zeros((4, rows + WIDTH), np.int64)
        squares, taken_squares = np.empty((2, rows + WIDTH))
        return cls(listed, squares, blocks, taken, taken_squares, bands, np.empty(_BANDS + 1, np.int64))


@inlined
def measure(minority: Floats, parent: Ints, rows: Ints, own: Floats, squares: Floats) -> None:
    """Squared distances from four rows to all, so that each value fetched is used four times. `own` is for work."""
    for axis in range(len(parent)):
        for place in range(ROWS_AT_ONCE):
            own[axis, place] = minority[parent[axis], rows[place]]
    for block in range(0, minority.shape[1], WIDTH):
        one = two = three = four = spread(0.0)
        for axis in range(len(parent)):
            values = load(minority, (parent[axis], block))
            gap = values - own[axis, 0]
            one = multiply_add(gap, gap, one)
            gap = values - own[axis, 1]
            two = multiply_add(gap, gap, two)
            gap = values - own[axis, 2]
            three = multiply_add(gap, gap, three)
            gap = values - own[axis, 3]
            four = multiply_add(gap, gap, four)
        store(squares, (0, block), one)
        store(squares, (1, block), two)
        store(squares, (2, block), three)
        store(squares, (3, block), four)


@inlined
def first_reach(squares: Floats) -> float:
    """A squared distance that takes in some dozens of rows, or some hundreds of very many. It may be infinite."""
    nearest = spread(np.inf)
    for block in range(0, len(squares), WIDTH * min(8, 1 + len(squares) // 80)):
        nearest = lesser(nearest, load(squares, block))
    return largest(nearest)


@inlined
def _take_rows(squares: Floats, high: float, visits: Visits) -> int:
    """Move the rows below `high` to `visits.taken`. Two passes avoid a branch that can't be predicted."""
    blocks = count = 0
    for block in range(0, len(squares), WIDTH):
        lanes = true_lanes(load(squares, block) < high)
        visits.blocks[unsigned(blocks)] = block << WIDTH | lanes
        blocks += lanes != 0
    for place in range(blocks):
        block, lanes = visits.blocks[place] >> WIDTH, visits.blocks[place] & (2**WIDTH - 1)
        while lanes:
            row = unsigned(block + lowest_bit(lanes))
            visits.taken[unsigned(count)], visits.taken_squares[unsigned(count)] = row, squares[row]
            squares[row] = np.inf
            lanes &= lanes - 1
            count += 1
    return count


@inlined
def plan_visits(squares: Floats, low: float, high: float, visits: Visits) -> tuple[int, float]:
    """List the rows from `low` to below `high`, and strike them from `squares`, which has no nearer ones.

    Returns their number, and how much nearer than an earlier one a later one may be.
    """
    count = _take_rows(squares, high, visits)
    starts, width = visits.band_starts, (high - low) / _BANDS
    for band in range(len(starts)):
        starts[band] = 0
    for place in range(count):
        visits.bands[place] = band = int(min((visits.taken_squares[place] - low) * (1 / width), _BANDS - 1))
        starts[unsigned(band + 1)] += 1
    for band in range(1, len(starts)):
        starts[band] += starts[band - 1]
    for place in range(count):
        turn = unsigned(starts[unsigned(visits.bands[place])])
        visits.rows[turn], visits.squares[turn] = visits.taken[place], visits.taken_squares[place]
        starts[unsigned(visits.bands[place])] += 1
    for place in range(count, count + VISITS_AT_ONCE):
        visits.squares[place] = np.inf
    return count, width
