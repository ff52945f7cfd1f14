"""A node's counts: its positive draws on the left of every cut, a byte each, and then its negative ones.

One addition counts a row for 64 cuts. A small node's time would go to the ends of its loops, which the processor
can't predict, so the rows of many nodes are listed together and then counted in one loop.
Invariant: no byte overflows, since a root has at most 255 draws of a class, and a child no more than its parent.
"""

from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Ints
from fsmetrics.jit import inlined
from fsmetrics.kernels.simd.integers import from_on, most, unsigned
from fsmetrics.kernels.simd.lanes import true_lanes
from fsmetrics.kernels.simd.memory import load, load_full, store, zeros_for
from fsmetrics.kernels.simd.vectors import WIDTH, Bytes, Lanes, aligned_empty
from fsmetrics.kernels.simd.words import BITS, count_bits, lane_numbers, lowest_bits, store_kept
from fsmetrics.kernels.trees.bitsets import MOST_CUTS, MOST_ROWS, Bitsets, bits_from

_MOST_DRAWS = 255


class Counting(NamedTuple):
    counts: Bytes
    """By slots."""
    copies: Bytes
    """Trees by rows: how often each was drawn."""
    queue: Ints
    """Words with rows that are still to count."""
    tags: Ints
    """For each: where it is counted, above the place of its first row in `copies`."""

    @classmethod
    def allocate(cls, trees: int, slots: int) -> "Counting":
        counts, copies = (
            aligned_empty((n,), np.uint8) for n in (2 * (slots + 1) * MOST_CUTS, trees * MOST_ROWS)
        )
        return cls(counts, copies, *np.empty((2, trees * MOST_ROWS), np.int64))


@inlined
def start_of(words: int, slot: int) -> int:
    """In `counts`. Even the first slot has bytes before it."""
    return (2 * words * slot + 1) * BITS


@inlined
def count_root(
    sets: Bitsets, counting: Counting, words: int, tree: int, drawn: Ints, positive_rows: int, members: Ints
) -> int:
    """Into the slot of the tree's number. Returns its positive draws, or -1 if a byte can't count a class."""
    positives, copies = 0, from_on(counting.copies, tree * MOST_ROWS)
    for draw in range(len(drawn)):
        positives += drawn[draw] < positive_rows
    if most(positives, len(drawn) - positives) > _MOST_DRAWS:
        return -1
    for row in range(0, MOST_ROWS, BITS):
        store(copies, row, zeros_for(copies))
    for draw in range(len(drawn)):
        copies[unsigned(drawn[draw])] += 1
    for word in range(WIDTH):
        members[word] = ~true_lanes(load_full(copies, word * BITS) == 0)
    for label, (first, end) in enumerate(((0, positive_rows), (positive_rows, len(drawn)))):
        one = two = three = zeros_for(copies)
        for row in range(unsigned(first), unsigned(end)):
            is_left = from_on(sets.is_left, sets.start_of_row[row])
            one += load_full(is_left, 0) & copies[row]
            if words > 1:
                two += load_full(is_left, BITS) & copies[row]
            if words > 2:
                three += load_full(is_left, 2 * BITS) & copies[row]
        for word, sums in enumerate((one, two, three)):
            if word < words:
                store(counting.counts, start_of(words, tree) + (label * words + word) * BITS, sums)
    return positives


@inlined
def enqueue(
    sets: Bitsets, counting: Counting, words: int, tree: int, slot: int, rows: Lanes, queued: int
) -> int:
    """Have a slot's rows counted. Returns the new length of the queue."""
    start = start_of(words, slot)
    for cut in range(start, start + 2 * words * BITS, BITS):
        store(counting.counts, cut, zeros_for(counting.counts))
    for label in (0, 1):
        own = rows & load(sets.class_rows, label * WIDTH)
        tags = lane_numbers() * BITS + ((start + label * words * BITS) << 32 | tree * MOST_ROWS)
        occupied = true_lanes(own == 0) ^ 255
        store_kept(counting.queue, queued, own, occupied)
        store_kept(counting.tags, queued, tags, occupied)
        queued += count_bits(occupied)
    return queued


@inlined
def _list_rows(queue: Ints, tags: Ints, end: int) -> int:
    """Each word gives up its lowest row, and queues again with the rest. The rows' tags take its place."""
    first = 0
    while first < end:
        rows, own, real = load(queue, first), load(tags, first), ~bits_from(end - first) & 255
        rest = rows & (rows - 1)
        going_on = ~true_lanes(rest == 0) & real
        store(queue, first, own + lowest_bits(rows))
        store_kept(queue, end, rest, going_on)
        store_kept(tags, end, own, going_on)
        first, end = first + count_bits(real), end + count_bits(going_on)
    return end


@inlined
def count_queued(sets: Bitsets, counting: Counting, words: int, queued: int) -> None:
    for place in range(_list_rows(counting.queue, counting.tags, queued)):
        tag = counting.queue[place]
        counts, drawn = from_on(counting.counts, tag >> 32), counting.copies[unsigned(tag & 0xFFFFFFFF)]
        is_left = from_on(sets.is_left, sets.start_of_row[tag & (MOST_ROWS - 1)])
        store(counts, 0, load_full(counts, 0) + (load_full(is_left, 0) & drawn))
        if words > 1:
            store(counts, BITS, load_full(counts, BITS) + (load_full(is_left, BITS) & drawn))
        if words > 2:
            store(counts, 2 * BITS, load_full(counts, 2 * BITS) + (load_full(is_left, 2 * BITS) & drawn))


@inlined
def subtract(counts: Bytes, words: int, whole: int, part: int, rest: int) -> None:
    """These three are slots."""
    for cut in range(0, 2 * words * BITS, BITS):
        left = load_full(counts, start_of(words, whole) + cut) - load_full(
            counts, start_of(words, part) + cut
        )
        store(counts, start_of(words, rest) + cut, left)
