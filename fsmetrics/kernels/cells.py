"""Cells: groups of rows that are equal in single precision. A few survey columns make only a few cells."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fsmetrics.arrays import Floats, Ints
from fsmetrics.jit import inlined, routine
from fsmetrics.kernels.simd.integers import Indices, signed, unsigned
from fsmetrics.kernels.simd.vectors import Singles

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class Cells(NamedTuple):
    of_row: Indices
    first_rows: Indices
    """Cells are numbered in the order of their first rows."""
    singles: Singles
    """Features by rows."""
    bits: Indices
    """The same memory as `singles`."""
    hashes: NDArray[np.uint64]
    table: Ints

    @classmethod
    def allocate(cls, rows: int, features: int) -> "Cells":
        singles = np.empty((features, rows), np.float32)
        return cls(
            of_row=np.empty(rows, np.uint32),
            first_rows=np.empty(rows, np.uint32),
            singles=singles,
            bits=singles.view(np.uint32),
            hashes=np.empty(rows, np.uint64),
            table=np.empty(2 ** math.ceil(math.log2(4 * rows + 2)), np.int64),
        )


@inlined
def _equal_rows(cells: Cells, one: int, other: int) -> bool:
    feature = 0
    while feature < len(cells.bits) and cells.bits[feature, one] == cells.bits[feature, other]:
        feature += 1
    return feature == len(cells.bits)


@routine
def group_rows(columns: Floats, kinds: Indices, cells: Cells) -> int:
    """Rows of different kinds never share a cell. Returns the number of cells."""
    rows, last_slot = len(cells.of_row), len(cells.table) - 1
    for row in range(rows):
        cells.hashes[row] = kinds[row]
    for feature in range(len(columns)):
        for row in range(rows):
            cells.singles[feature, row] = columns[feature, row]
        for row in range(rows):
            mixed = (cells.hashes[row] + cells.bits[feature, row]) * _MULTIPLIER
            cells.hashes[row] = mixed ^ (mixed >> unsigned(32))
    for slot in range(len(cells.table)):
        cells.table[slot] = -1
    count = 0
    for row in range(rows):
        slot = signed(cells.hashes[row]) & last_slot
        while cells.table[slot] >= 0:
            twin = cells.table[slot]
            if kinds[twin] == kinds[row] and _equal_rows(cells, twin, row):
                cells.of_row[row] = cells.of_row[twin]
                break
            slot = (slot + 1) & last_slot
        else:
            cells.table[slot] = cells.first_rows[count] = row
            cells.of_row[row] = count
            count += 1
    return count
