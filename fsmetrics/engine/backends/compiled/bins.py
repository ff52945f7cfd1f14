"""A forest sees only the order of a feature's values, so each cell gets its value's rank: its bin."""

from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.engine.backends.compiled.cells import Cells
from fsmetrics.engine.backends.compiled.integers import Indices, signed, unsigned
from fsmetrics.jit import inlined, routine

_SAME_VALUE = np.float32(1e-7)
"""scikit-learn doesn't split between values that are this close."""


class Bins(NamedTuple):
    of_cell: Indices
    """Features by cells."""
    values: Floats
    """Features by bins, ascending."""
    counts: Ints
    """Of each feature's bins."""
    sorting: Ints
    starts: Ints

    @classmethod
    def allocate(cls, rows: int, features: int) -> "Bins":
        return cls(
            of_cell=np.empty((features, rows), np.uint32),
            values=np.empty((features, rows)),
            counts=np.empty(features, np.int64),
            sorting=np.empty((2, rows), np.int64),
            starts=np.empty(256, np.int64),
        )


@inlined
def _sort_by_byte(source: Ints, shift: int, starts: Ints, target: Ints) -> None:
    for byte in range(256):
        starts[byte] = 0
    for entry in source:
        starts[(entry >> shift) & 255] += 1
    start = 0
    for byte in range(256):
        starts[byte], start = start, start + starts[byte]
    for entry in source:
        byte = (entry >> shift) & 255
        target[unsigned(starts[byte])] = entry
        starts[byte] += 1


@routine
def bin_cells(cells: Cells, count: int, bins: Bins) -> None:
    entries = bins.sorting[0, :count]
    for feature in range(len(bins.counts)):
        # A radix sort of the value's bits, flipped so that they order as floats do, above the cell's number.
        for cell in range(count):
            bits = signed(cells.bits[feature, cells.first_rows[cell]])
            entries[cell] = (bits ^ (0xFFFFFFFF if bits >> 31 else 0x80000000)) << 32 | cell
        for byte in range(4):
            source, target = bins.sorting[byte % 2, :count], bins.sorting[1 - byte % 2]
            _sort_by_byte(source, 32 + 8 * byte, bins.starts, target)
        rank, lowest = -1, np.float32(-np.inf)
        for entry in entries:
            cell = entry & 0xFFFFFFFF
            value = cells.singles[feature, cells.first_rows[cell]]
            if value > lowest + _SAME_VALUE:
                rank, lowest = rank + 1, value
                bins.values[feature, rank] = value
            bins.of_cell[feature, cell] = rank
        bins.counts[feature] = rank + 1
