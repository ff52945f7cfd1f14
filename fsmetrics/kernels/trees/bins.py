"""A forest sees only the order of a feature's values, so each cell gets its value's rank: its bin."""

from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.jit import inlined, routine
from fsmetrics.kernels.cells import Cells
from fsmetrics.kernels.simd.integers import Indices, either, signed, unsigned

_SAME_VALUE = np.float32(1e-7)
"""scikit-learn doesn't split between values that are this close."""
_FEW_VALUES = 64


class Bins(NamedTuple):
    of_cell: Indices
    """Features by cells."""
    values: Floats
    """Features by bins, ascending."""
    counts: Ints
    """Of each feature's bins."""
    sorting: Ints
    starts: Ints
    stand_ins: Indices
    """For each cell, the one with the same value that is sorted in its place."""

    @classmethod
    def allocate(cls, rows: int, features: int) -> "Bins":
        return cls(
            of_cell=np.empty((features, rows), np.uint32),
            values=np.empty((features, rows)),
            counts=np.empty(features, np.int64),
            sorting=np.empty((2, rows), np.int64),
            starts=np.empty(256, np.int64),
            stand_ins=np.empty(rows, np.uint32),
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


@inlined
def _list_values(cells: Cells, count: int, feature: int, bins: Bins) -> int:
    """Most cells find their value in a small table of the latest ones. Returns how many did not.

    Those get an entry: the value's bits, flipped so that they order as floats do, above the cell's number.
    """
    listed, latest = 0, bins.starts
    for slot in range(len(latest)):
        latest[slot] = -1  # not a number
    for cell in range(count):
        bits = signed(cells.bits[feature, cells.first_rows[cell]])
        entry = (bits ^ either(bits >> 31, 0xFFFFFFFF, 0x80000000)) << 32 | cell
        slot = bits * 0x9E3779B1 >> 24 & 255
        is_new = (latest[slot] ^ entry) >> 32 != 0
        latest[slot] = bins.sorting[1, unsigned(listed)] = either(is_new, entry, latest[slot])
        bins.stand_ins[cell] = latest[slot]
        listed += is_new
    return listed


@inlined
def _sort(bins: Bins, count: int) -> None:
    """From the second row of `sorting` to the first."""
    entries = bins.sorting[1, :count]
    if count <= _FEW_VALUES:
        for entry in entries:
            place = 0
            for other in range(count):
                place += unsigned(entries[other]) < unsigned(entry)
            bins.sorting[0, unsigned(place)] = entry
        return
    for place in range(count):
        bins.sorting[0, place] = entries[place]
    for byte in range(4):
        _sort_by_byte(bins.sorting[byte % 2, :count], 32 + 8 * byte, bins.starts, bins.sorting[1 - byte % 2])


@routine
def bin_cells(cells: Cells, count: int, bins: Bins) -> None:
    for feature in range(len(bins.counts)):
        entries = bins.sorting[0, : _list_values(cells, count, feature, bins)]
        _sort(bins, len(entries))
        rank, lowest = -1, np.float32(-np.inf)
        for entry in entries:
            cell = entry & 0xFFFFFFFF
            value = cells.singles[feature, cells.first_rows[cell]]
            if value > lowest + _SAME_VALUE:
                rank, lowest = rank + 1, value
                bins.values[feature, rank] = value
            bins.of_cell[feature, cell] = rank
        bins.counts[feature] = rank + 1
        for cell in range(count):
            bins.of_cell[feature, cell] = bins.of_cell[feature, bins.stand_ins[cell]]
