"""The minority rows in rough order of their distance from one of them, in a parent subset's columns.

Single precision picks out the near rows, and double precision then measures those alone.
Invariant: a row is listed at most once in a search, and every row that is not yet listed is beyond the last reach.
"""

from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.jit import inlined
from fsmetrics.kernels.simd.integers import least, lowest_bit, most, unsigned
from fsmetrics.kernels.simd.lanes import largest, lesser, multiply_add, total, true_lanes
from fsmetrics.kernels.simd.memory import load, load_wide, narrow, spread, spread_wide, store
from fsmetrics.kernels.simd.vectors import WIDE, WIDTH, Singles, aligned_zeros, padded

ROWS_AT_ONCE = 4
VISITS_AT_ONCE = 4
_BANDS = 16
_ZERO, _FAR = np.float32(0), np.float32(np.inf)


class Parent(NamedTuple):
    columns: Ints
    points: Floats
    """Minority rows by padded columns."""
    singles: Singles
    """Columns by padded rows."""
    own: Singles
    """Columns by the rows being measured from."""

    @classmethod
    def allocate(cls, rows: int, size: int) -> "Parent":
        return cls(
            np.empty(size, np.int64),
            aligned_zeros((rows, padded(size))),
            aligned_zeros((size, padded(rows, WIDE)), np.float32),
            np.empty((size, ROWS_AT_ONCE), np.float32),
        )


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
def fill_parent(parent: Parent, minority: Floats) -> None:
    for axis in range(len(parent.columns)):
        values = minority[parent.columns[axis]]
        for row in range(len(parent.points)):
            parent.points[row, axis] = values[row]
        for block in range(0, len(values), WIDTH):
            store(parent.singles, (axis, block), narrow(load(values, block)))


@inlined
def measure_roughly(parent: Parent, rows: Ints, squares: Singles) -> None:
    """Squared distances from four rows to all the others, so that each value fetched is used four times."""
    own = parent.own
    for axis in range(len(own)):
        for place in range(ROWS_AT_ONCE):
            own[axis, place] = parent.singles[axis, rows[place]]
    for block in range(0, squares.shape[1], WIDE):
        one = two = three = four = spread_wide(_ZERO)
        for axis in range(len(own)):
            values = load_wide(parent.singles, (axis, block))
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
    for place in range(ROWS_AT_ONCE):
        squares[place, rows[place]] = _FAR
        for padding in range(len(parent.points), squares.shape[1]):
            squares[place, padding] = _FAR


@inlined
def first_reach(squares: Singles) -> float:
    """A squared distance that takes in some dozens of rows, or a hundred or two of very many. It may be infinite."""
    nearest = spread(_FAR)
    for block in range(0, len(squares), WIDTH * least(6, 1 + len(squares) // 80)):
        nearest = lesser(nearest, load(squares, block))
    return largest(nearest)


@inlined
def _take_rows(squares: Singles, high: float, visits: Visits) -> int:
    """Move the rows below `high` to `visits.taken`. Two passes avoid a branch that can't be predicted."""
    blocks = count = 0
    for block in range(0, len(squares), WIDE):
        lanes = true_lanes(load_wide(squares, block) < high)
        visits.blocks[unsigned(blocks)] = block << WIDE | lanes
        blocks += lanes != 0
    for place in range(blocks):
        block, lanes = visits.blocks[place] >> WIDE, visits.blocks[place] & ((1 << WIDE) - 1)
        while lanes:
            row = unsigned(block + lowest_bit(lanes))
            visits.taken[unsigned(count)], squares[row] = row, _FAR
            lanes &= lanes - 1
            count += 1
    return count


@inlined
def _squares_between(points: Floats, row: int, other: int) -> float:
    sums = spread(0.0)
    for block in range(0, points.shape[1], WIDTH):
        gap = load(points, (other, block)) - load(points, (row, block))
        sums = multiply_add(gap, gap, sums)
    return total(sums)


@inlined
def _with_margin(points: Floats, row: int, reach: float) -> float:
    """Single precision errs in proportion to the distance and to the row's own size."""
    size = spread(0.0)
    for block in range(0, points.shape[1], WIDTH):
        size = multiply_add(load(points, (row, block)), load(points, (row, block)), size)
    return reach * (1.002 + 3e-7 * points.shape[1]) + total(size) * 1e-9


@inlined
def plan_visits(
    parent: Parent, row: int, squares: Singles, reach: float, visits: Visits
) -> tuple[int, float]:
    """List every row within `reach` that is still in `squares`, and strike it from there.

    Returns their number, and how much nearer than an earlier one a later one may be.
    """
    count, low, high = _take_rows(squares, _with_margin(parent.points, row, reach), visits), np.inf, 0.0
    for place in range(count):
        visits.taken_squares[place] = exact = _squares_between(parent.points, row, visits.taken[place])
        low, high = least(low, exact), most(high, exact)
    starts, width = visits.band_starts, most(high - low, 1e-12) / _BANDS
    for band in range(len(starts)):
        starts[band] = 0
    for place in range(count):
        visits.bands[place] = band = int(least((visits.taken_squares[place] - low) * (1 / width), _BANDS - 1))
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
