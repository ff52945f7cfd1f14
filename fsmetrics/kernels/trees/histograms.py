"""A node's best cut, from histograms of which only the occupied bins are read.

Most nodes are so small that the end of a loop, which the processor can't predict, costs as much as its body.
So features with few bins go in groups: one loop fills all their histograms, and another tries all their cuts.
Invariant: the histograms are all zero between uses. Reading a bin clears it, so no node pays for bins that it lacks.
"""

from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.jit import inlined, routine
from fsmetrics.kernels.cells import Cells
from fsmetrics.kernels.simd.integers import Indices, either, highest_bit, least, lowest_bit, signed, unsigned
from fsmetrics.kernels.trees.gini import NO_CUT, Cut, Rule, better, gain_of

_SAME_VALUE = np.float32(1e-7)
"""scikit-learn doesn't split between values that are this close."""
_FEW_VALUES = 64


class Bins(NamedTuple):
    """A tree sees only the order of a feature's values, so each cell gets its value's rank: its bin."""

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


_GROUP = 4
_FEW_BINS = 64
"""One word then marks the occupied ones."""


class Histograms(NamedTuple):
    bins: Bins
    cell_tallies: Ints
    tried: Indices
    """The features to cut, with room for a last group to overshoot."""
    tallies: Ints
    occupied: Ints
    """One bit for each bin."""
    occupied_words: Ints
    """One bit for each word of `occupied`, so that a small node of a tall table is still cheap."""
    group_bins: Ints
    """The occupied bins of each feature of a group."""
    group_cuts: Ints
    """The same without each one's highest bin, and without the constant features."""
    group_starts: Ints
    """Where the histograms of those begin."""

    @classmethod
    def allocate(cls, rows: int, features: int) -> "Histograms":
        return cls(
            Bins.allocate(rows, features),
            np.empty(rows, np.int64),
            np.zeros(features + _GROUP, np.uint32),
            np.zeros(max(rows, _GROUP * _FEW_BINS), np.int64),
            np.zeros(rows // 64 + 1, np.int64),
            np.zeros(rows // 64**2 + 1, np.int64),
            *np.zeros((3, _GROUP + 1), np.int64),
        )


@inlined
def _add(tallies: Ints, slot: int, place: int, tally: int) -> int:
    """Returns the bin's bit."""
    tallies[_FEW_BINS * slot + signed(place)] += tally
    return 1 << (signed(place) & 63)


@inlined
def _fill_group(work: Histograms, members: Indices, group: Indices, size: int) -> None:
    bins, tallies = work.bins.of_cell, work.tallies
    first, second, third, fourth = bins[group[0]], bins[group[1]], bins[group[2]], bins[group[3]]
    one = two = three = four = 0
    for turn in range(len(members)):
        cell = members[turn]
        tally = work.cell_tallies[cell]
        one |= _add(tallies, 0, first[cell], tally)
        if size > 1:
            two |= _add(tallies, 1, second[cell], tally)
        if size > 2:
            three |= _add(tallies, 2, third[cell], tally)
        if size > 3:
            four |= _add(tallies, 3, fourth[cell], tally)
    work.group_bins[0], work.group_bins[1], work.group_bins[2], work.group_bins[3] = one, two, three, four


@inlined
def _fill_any_group(work: Histograms, members: Indices, group: Indices, size: int) -> None:
    """A constant size gives each a loop of its own, without the tests."""
    if size == 1:
        _fill_group(work, members, group, signed(1))
    elif size == 2:
        _fill_group(work, members, group, signed(2))
    elif size == 3:
        _fill_group(work, members, group, signed(3))
    else:
        _fill_group(work, members, group, signed(4))


@inlined
def _list_cuts(work: Histograms, group: Indices, size: int) -> int:
    """There is a cut above each occupied bin but a feature's highest. Returns the constant features."""
    kept = constants = 0
    for slot in range(size):
        highest = highest_bit(work.group_bins[slot])
        work.tallies[unsigned(_FEW_BINS * slot + highest)] = 0
        cuts = work.group_bins[slot] ^ (1 << highest)
        work.group_cuts[unsigned(kept)], work.group_starts[unsigned(kept)] = cuts, _FEW_BINS * slot
        kept += cuts != 0
        constants |= either(cuts == 0, bit_of(group[slot]), 0)
    work.group_cuts[unsigned(kept)] = 0
    return constants


@inlined
def _best_of_group(work: Histograms, group: Indices, node: int, rule: Rule | None) -> Cut:
    best, best_place, best_left = -1.0, 0, 0
    turn, left, cuts = 0, 0, work.group_cuts[0]
    while cuts:
        place = work.group_starts[unsigned(turn)] + lowest_bit(cuts)
        following = work.group_cuts[unsigned(turn + 1)]
        left += work.tallies[unsigned(place)]
        work.tallies[unsigned(place)] = 0
        gain = gain_of(left, node, rule)
        best_place, best_left = either(gain > best, place, best_place), either(gain > best, left, best_left)
        best = gain if gain > best else best
        cuts &= cuts - 1
        turn, left, cuts = turn + (cuts == 0), either(cuts == 0, 0, left), either(cuts == 0, following, cuts)
    slot, below = unsigned(best_place >> 6), best_place & 63
    higher = (work.group_bins[slot] >> below >> 1) | 1 << 62  # the extra bit is for when no cut was found
    return Cut(best, signed(group[slot]), below, below + 1 + lowest_bit(higher), best_left)


@inlined
def _best_of_many_bins(work: Histograms, members: Indices, feature: int, node: int, rule: Rule | None) -> Cut:
    bin_of = work.bins.of_cell[feature]
    for turn in range(len(members)):
        cell = members[turn]
        place = signed(bin_of[cell])
        work.tallies[place] += work.cell_tallies[cell]
        work.occupied[place >> 6] |= 1 << (place & 63)
        work.occupied_words[place >> 12] |= 1 << ((place >> 6) & 63)
    best, below, left = Cut(-1.0, feature, 0, 0, 0), 0, 0
    for stretch in range((work.bins.counts[feature] >> 12) + 1):
        words, work.occupied_words[stretch] = work.occupied_words[stretch], 0
        while words:
            word = 64 * stretch + lowest_bit(words)
            words &= words - 1
            bits, work.occupied[unsigned(word)] = work.occupied[unsigned(word)], 0
            while bits:
                above = 64 * word + lowest_bit(bits)
                bits &= bits - 1
                best = better(best, Cut(gain_of(left, node, rule), feature, below, above, left))
                below, left = above, left + work.tallies[unsigned(above)]
                work.tallies[unsigned(above)] = 0
    return best


@inlined
def bit_of(feature: int) -> int:
    """Its bit in a set of constant features. Only the first 64 have one."""
    return signed(feature < 64) << (signed(feature) & 63)


@inlined
def best_cut(work: Histograms, members: Indices, count: int, node: int, rule: Rule | None) -> tuple[Cut, int]:
    """Among the first `count` of `work.tried`, and the set of those that have no cut here.

    Of equal cuts, the earliest feature's wins, and then its lowest.
    """
    best, constants, done = NO_CUT, 0, 0
    while done < count:
        group, size = work.tried[done:], least(_GROUP, count - done)
        for slot in range(_GROUP):
            size = least(size, either(work.bins.counts[group[slot]] > _FEW_BINS, slot, _GROUP))
        if size:
            _fill_any_group(work, members, group, size)
            constants |= _list_cuts(work, group, size)
            cut = _best_of_group(work, group, node, rule)
        else:
            cut, size = _best_of_many_bins(work, members, signed(group[0]), node, rule), 1
            constants |= either(cut.gain == NO_CUT.gain, bit_of(group[0]), 0)
        best, done = better(best, cut), done + size
    return best, constants
