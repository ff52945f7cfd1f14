"""Rows of an RBF kernel matrix, computed on demand and kept within a memory budget.

Single precision, as in libsvm. A row runs over the cells and then over the test rows, so one weighted sum
of rows gives the decision values of both.
"""

import math
from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.jit import inlined, routine
from fsmetrics.kernels.simd.integers import from_on, unsigned
from fsmetrics.kernels.simd.lanes import exp2_single, multiply_add
from fsmetrics.kernels.simd.memory import load, load_wide, mirror, spread_wide, store, widen
from fsmetrics.kernels.simd.vectors import WIDE, WIDTH, Lanes, Singles, aligned_zeros, padded

CACHE_BYTES = 200 * 2**20
_STRIDE = 2 * WIDE
"""Several sums at once keep the processor busy. Rows have room for the last stride to overshoot."""


class RowCache(NamedTuple):
    """Invariant: a cell that has a slot is its owner, and the slot holds that cell's row for the current gamma."""

    points: Singles
    """Features by cells and test rows."""
    rows: Singles
    slots: Ints
    """Where each cell's row is, or -1."""
    owners: Ints
    """The cell that last used each slot."""
    cursor: Ints
    """One number: the slot to fill next."""

    @classmethod
    def allocate(cls, features: int, cells: int, width: int) -> "RowCache":
        width = padded(width + _STRIDE - WIDTH, WIDE)  # so that every row starts on a cache line
        capacity = max(2, min(padded(cells, WIDE), CACHE_BYTES // (4 * width)))
        return cls(
            points=aligned_zeros((features, width), np.float32),
            rows=aligned_zeros((capacity, width), np.float32),
            slots=np.empty(cells, np.int64),
            owners=np.zeros(capacity, np.int64),
            cursor=np.zeros(1, np.int64),
        )


class Kernel(NamedTuple):
    cache: RowCache
    gamma: float
    width: int
    """How much of each row is in use."""


@inlined
def forget_rows(cache: RowCache) -> None:
    cache.cursor[0] = 0
    for cell in range(len(cache.slots)):
        cache.slots[cell] = -1


@routine
def _compute_row(points: Singles, cell: int, gamma: float, row: Singles) -> None:
    scale = -gamma / math.log(2)
    for place in range(0, len(row), _STRIDE):
        one = two = spread_wide(np.float32(0))
        for feature in range(len(points)):
            own = points[feature, unsigned(cell)]
            gap = load_wide(points, (feature, place)) - own
            one = multiply_add(gap, gap, one)
            gap = load_wide(points, (feature, place + WIDE)) - own
            two = multiply_add(gap, gap, two)
        store(row, place, exp2_single(one * scale))
        store(row, place + WIDE, exp2_single(two * scale))


@inlined
def _compute_four(cache: RowCache, first: int, place: int, scale: float) -> None:
    """Sixteen values of each of four rows, so that each value fetched is used four times."""
    points = cache.points
    one = two = three = four = spread_wide(np.float32(0))
    for feature in range(len(points)):
        values, own = load_wide(points, (feature, place)), from_on(points[feature], first)
        gap = values - own[0]
        one = multiply_add(gap, gap, one)
        gap = values - own[1]
        two = multiply_add(gap, gap, two)
        gap = values - own[2]
        three = multiply_add(gap, gap, three)
        gap = values - own[3]
        four = multiply_add(gap, gap, four)
    store(cache.rows, (first, place), exp2_single(one * scale))
    store(cache.rows, (first + 1, place), exp2_single(two * scale))
    store(cache.rows, (first + 2, place), exp2_single(three * scale))
    store(cache.rows, (first + 3, place), exp2_single(four * scale))


@routine
def compute_all_rows(kernel: Kernel, cells: int) -> None:
    """If there is room for them. The cells' square is symmetric, so half of it is copied."""
    cache, scale = kernel.cache, -kernel.gamma / math.log(2)
    if (cells + WIDE - 1) & -WIDE > len(cache.rows):
        return
    for block in range(0, cells, WIDE):
        for place in range(block, kernel.width, WIDE):
            for first in range(block, block + WIDE, 4):
                _compute_four(cache, first, place, scale)
            if block < place < cells:
                mirror(cache.rows, block, place)
    for cell in range(cells):
        cache.slots[cell] = cache.owners[cell] = cell


@inlined
def slot_of(kernel: Kernel, cell: int, in_use: int) -> int:
    """Where the cell's row is in `cache.rows`. The oldest row makes room, unless it is cell `in_use`'s."""
    cache = kernel.cache
    if cache.slots[cell] < 0:
        slot = cache.cursor[0]
        if slot == cache.slots[in_use]:
            slot = (slot + 1) % len(cache.owners)
        if cache.slots[cache.owners[slot]] == slot:
            cache.slots[cache.owners[slot]] = -1
        cache.slots[cell], cache.owners[slot], cache.cursor[0] = slot, cell, (slot + 1) % len(cache.owners)
        _compute_row(cache.points, cell, kernel.gamma, cache.rows[slot, : kernel.width])
    return cache.slots[cell]


@inlined
def _add_row(row: Singles, place: int, factor: float, sums: Lanes) -> Lanes:
    return multiply_add(widen(load(row, place)), factor, sums)


@routine
def add_rows(kernel: Kernel, factors: Floats, sums: Floats) -> None:
    """Add each cell's row times its factor to `sums`, in double precision and in order. Two go in one pass."""
    rows, waiting = kernel.cache.rows, -1
    for cell in range(len(factors)):
        if factors[cell] == 0:
            continue
        if waiting < 0:
            waiting = cell
            continue
        first, second = rows[slot_of(kernel, waiting, cell)], rows[slot_of(kernel, cell, waiting)]
        one, two, waiting = factors[waiting], factors[cell], -1
        for place in range(0, kernel.width, WIDTH):
            store(sums, place, _add_row(second, place, two, _add_row(first, place, one, load(sums, place))))
    if waiting >= 0:
        first, one = rows[slot_of(kernel, waiting, waiting)], factors[waiting]
        for place in range(0, kernel.width, WIDTH):
            store(sums, place, _add_row(first, place, one, load(sums, place)))
