"""A forest's trees for a small table of few distinct values: the trees of `random_tree`, grown on `bitsets`.

Several grow together, a depth at a time, so that no node waits for the one before it, and eight are listed at once.
Invariant: depths take the two halves of the slots in turn, so a node's rows and counts last until its children's exist.
"""

from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.jit import inlined, routine
from fsmetrics.kernels.simd.integers import either, from_on, least, signed, unsigned
from fsmetrics.kernels.simd.lanes import choose, total, true_lanes
from fsmetrics.kernels.simd.memory import load, load_wide, spread, store
from fsmetrics.kernels.simd.vectors import WIDE, WIDTH, aligned_empty
from fsmetrics.kernels.simd.words import BITS, as_doubles, count_bits, lane_numbers, lanes_set_in, store_kept
from fsmetrics.kernels.trees.bitset_counts import (
    Counting,
    count_queued,
    count_root,
    enqueue,
    start_of,
    subtract,
)
from fsmetrics.kernels.trees.bitset_cuts import choose_cut, keep_drawn_cuts, list_bins, threshold_of
from fsmetrics.kernels.trees.bitsets import MOST_CUTS, MOST_TEST_CELLS, UNCUT, Bitsets, bits_from, words_in
from fsmetrics.kernels.trees.gini import DISTINCT_ROW, POSITIVE_DRAW, distinct_rows, draws, positive_draws
from fsmetrics.kernels.trees.random_tree import derive
from fsmetrics.kernels.trees.tree import Tree

TREES_AT_ONCE = 25
_ROOM = 2 * TREES_AT_ONCE * MOST_TEST_CELLS + WIDE + WIDTH
"""For the children of one depth's nodes, each of which has test cells of its own."""
_TESTS, _MORE_TESTS, _LEVEL, _TREE, _TALLY, _PATH, _SLOT = (field * _ROOM for field in range(7))
"""A list is flattened from fields by nodes. The set of test cells takes two words. A slot holds rows and counts."""
_END_LEVEL = _TREE
"""In a list of leaves: each is one for a range of the levels."""


class Growth(NamedTuple):
    children: Ints
    """The roots, or each node's left child and then its right, whether test cells reach it or not."""
    nodes: Ints
    """Those of them that some level splits."""
    leaves: Ints
    shares: Floats
    families: Ints
    """One child of each pair that holds such a node."""
    parents: Ints
    """The slot of each pair's parent."""
    members: Ints
    """Slots by words. Successive depths take turns at the two halves."""
    counting: Counting
    turns: Ints
    cuts: Ints
    """What each node's bins lack, then the cuts that it tries, and then the one that it makes."""
    thresholds: Floats

    @classmethod
    def allocate(cls) -> "Growth":
        children, nodes, leaves = np.empty((3, _SLOT + _ROOM), np.int64)
        families, parents, turns = np.empty((3, _ROOM), np.int64)
        members = aligned_empty((2 * _ROOM * WIDTH,), np.int64)
        counting = Counting.allocate(TREES_AT_ONCE, 2 * _ROOM)
        cuts = np.empty(3 * MOST_CUTS // BITS * _ROOM, np.int64)
        shares, thresholds = np.empty((2, _ROOM))
        return cls(
            children, nodes, leaves, shares, families, parents, members, counting, turns, cuts, thresholds
        )


@inlined
def _write_child(
    growth: Growth, child: int, tree: int, level: int, tally: int, tests: int, more_tests: int
) -> None:
    fields = from_on(growth.children, child)
    fields[_TREE], fields[_LEVEL], fields[_TALLY] = tree, level, tally
    fields[_TESTS], fields[_MORE_TESTS] = tests, more_tests


@inlined
def plant_root(
    sets: Bitsets, growth: Growth, tree: int, path: int, drawn: Ints, positive_rows: int, test_cells: int
) -> bool:
    """For a bootstrap of rows, of which the positive ones come first. False if it is too large."""
    members = from_on(growth.members, tree * WIDTH)
    positives = count_root(sets, growth.counting, words_in(sets), tree, drawn, positive_rows, members)
    if positives < 0:
        return False
    tally = len(drawn) + positives * POSITIVE_DRAW + total(count_bits(load(members, 0))) * DISTINCT_ROW
    _write_child(growth, tree, tree, signed(0), tally, ~bits_from(test_cells), ~bits_from(test_cells - BITS))
    growth.children[_PATH + tree] = path
    return True


@inlined
def _sort_out(growth: Growth, children: int, first_slot: int, least_rows: Ints) -> tuple[int, int, int]:
    """List the nodes, leaves and families, of those that can change a vote. Returns their numbers."""
    nodes, leaves, families, fields, levels = 0, 0, 0, growth.children, len(least_rows)
    for first in range(0, children, WIDTH):
        tally, level = load(fields, _TALLY + first), spread(signed(0))
        for fewest in least_rows:
            level = choose(distinct_rows(tally) < fewest, level + 1, level)
        level = choose(positive_draws(tally) == draws(tally), levels, level)
        tests = load(fields, _TESTS + first) | load(fields, _MORE_TESTS + first)
        matter = (
            true_lanes(positive_draws(tally) > 0) & ~true_lanes(tests == 0) & ~bits_from(children - first)
        )
        ending = matter & true_lanes(level > load(fields, _LEVEL + first))
        going_on = matter & true_lanes(level < levels)
        for field in (_TESTS, _MORE_TESTS, _LEVEL):
            store_kept(growth.leaves, field + leaves, load(fields, field + first), ending)
        store_kept(growth.leaves, _END_LEVEL + leaves, level, ending)
        store_kept(
            growth.shares, leaves, as_doubles(positive_draws(tally)) / as_doubles(draws(tally)), ending
        )
        store(fields, _LEVEL + first, level)
        store(fields, _SLOT + first, lane_numbers() + (first_slot + first))
        for field in range(0, len(fields), _ROOM):
            store_kept(growth.nodes, field + nodes, load(fields, field + first), going_on)
        nodes, leaves = nodes + count_bits(going_on), leaves + count_bits(ending)
        lefts = (going_on | going_on >> 1) & 0b01010101
        store_kept(growth.families, families, lane_numbers() + first, lefts)
        families += count_bits(lefts)
    return nodes, leaves, families


@inlined
def _count_children(sets: Bitsets, growth: Growth, words: int, families: int, first_slot: int) -> None:
    """Only the smaller of two is counted, as the other has the rest of their parent's draws."""
    queued = 0
    for family in range(families):
        fields = from_on(growth.children, growth.families[family])
        growth.families[family] += fields[_TALLY + 1] < fields[_TALLY]
        slot = first_slot + growth.families[family]
        queued = enqueue(
            sets, growth.counting, words, fields[_TREE], slot, load(growth.members, slot * WIDTH), queued
        )
    count_queued(sets, growth.counting, words, queued)
    for family in range(families):
        child = growth.families[family]
        parent = growth.parents[unsigned(child >> 1)]
        subtract(growth.counting.counts, words, parent, first_slot + child, first_slot + (child ^ 1))


@inlined
def _choose_cuts(sets: Bitsets, growth: Growth, words: int, nodes: int, tries: int) -> None:
    for node in range(nodes):
        fields, cuts = from_on(growth.nodes, node), from_on(growth.cuts, node)
        counts = from_on(growth.counting.counts, start_of(words, fields[_SLOT]))
        list_bins(sets, words, counts, fields[_TALLY], cuts, _ROOM)
    for first in range(0, nodes, WIDTH):
        paths, cuts = load(growth.nodes, _PATH + first), from_on(growth.cuts, first)
        store(growth.turns, first, keep_drawn_cuts(sets, words, paths, tries, cuts, _ROOM))
    for node in range(nodes):
        fields, cuts = from_on(growth.nodes, node), from_on(growth.cuts, node)
        counts = from_on(growth.counting.counts, start_of(words, fields[_SLOT]))
        cuts[0] = choose_cut(sets, words, counts, fields[_TALLY], growth.turns[node], cuts, _ROOM)
    for node in range(nodes):
        counts = from_on(growth.counting.counts, start_of(words, growth.nodes[_SLOT + node]))
        growth.thresholds[node] = threshold_of(sets, words, counts, growth.cuts[node])


@inlined
def _vote(growth: Growth, leaves: int, levels: int, test_cells: int, votes: Floats) -> None:
    for level in range(levels):
        for first in range(0, test_cells, 4 * WIDTH):
            a = b = c = d = spread(0.0)
            for leaf in range(leaves):
                fields, share = from_on(growth.leaves, leaf), growth.shares[leaf]
                is_leaf = (fields[_LEVEL] <= level) & (level < fields[_END_LEVEL])
                bits = fields[unsigned((first >> 6) * _ROOM)] >> (first & 63) & -signed(is_leaf)
                a, b = choose(lanes_set_in(bits), a + share, a), choose(lanes_set_in(bits >> 8), b + share, b)
                c, d = (
                    choose(lanes_set_in(bits >> 16), c + share, c),
                    choose(lanes_set_in(bits >> 24), d + share, d),
                )
            for part, sums in enumerate((a, b, c, d)):
                place = (level, first + part * WIDTH)
                store(votes, place, load(votes, place) + sums)


@inlined
def _cells_above(values: Floats, feature: int, start: int, end: int, threshold: float) -> int:
    bits = 0
    for first in range(start, end, WIDE):
        bits |= true_lanes(load_wide(values, (feature, first)) > threshold) << (first & 63)
    return bits


@inlined
def _split(
    sets: Bitsets, growth: Growth, words: int, values: Floats, node: int, first_slot: int, test_cells: int
) -> None:
    """A node without a cut becomes its own left child, with no distinct rows so that no level splits it."""
    fields, cut = from_on(growth.nodes, node), growth.cuts[node]
    tree, level, tally = fields[_TREE], fields[_LEVEL], fields[_TALLY]
    tests, more_tests = fields[_TESTS], fields[_MORE_TESTS]
    counts = from_on(growth.counting.counts, start_of(words, fields[_SLOT]))
    threshold, growth.parents[node] = growth.thresholds[node], fields[_SLOT]
    feature = sets.nibble_of_cut[unsigned(cut)] >> 2
    right = tests & _cells_above(values, feature, signed(0), least(test_cells, BITS), threshold)
    more_right = more_tests & _cells_above(values, feature, signed(BITS), test_cells, threshold)
    members = load(growth.members, fields[_SLOT] * WIDTH)
    left = members & load(sets.left_rows, cut * WIDTH)
    store(growth.members, (first_slot + 2 * node) * WIDTH, left)
    store(growth.members, (first_slot + 2 * node + 1) * WIDTH, members ^ left)
    positives, negatives = signed(counts[unsigned(cut)]), signed(counts[unsigned(words * BITS + cut)])
    left_tally = positives * (POSITIVE_DRAW + 1) + negatives + total(count_bits(left)) * DISTINCT_ROW
    left_tally = either(cut == UNCUT, tally & (DISTINCT_ROW - 1), left_tally)
    _write_child(growth, 2 * node, tree, level, left_tally, tests ^ right, more_tests ^ more_right)
    _write_child(growth, 2 * node + 1, tree, level, tally - left_tally, right, more_right)


@routine
def grow_together(
    sets: Bitsets, growth: Growth, tree: Tree, roots: int, test_cells: int, tries: int, least_rows: Ints
) -> None:
    """Add the planted trees' predictions to `tree.votes`. `least_rows` is as for `random_tree.grow`."""
    children, first_slot, words, has_parents = roots, 0, words_in(sets), False
    while children:
        nodes, leaves, families = _sort_out(growth, children, first_slot, least_rows)
        _vote(growth, leaves, len(least_rows), test_cells, tree.votes)
        _count_children(sets, growth, words, families * has_parents, first_slot)
        _choose_cuts(sets, growth, words, nodes, tries)
        children, first_slot, has_parents = 2 * nodes, _ROOM - first_slot, True
        for node in range(nodes):
            _split(sets, growth, words, tree.test_values, node, first_slot, test_cells)
        for node in range((nodes + WIDTH - 1) & -WIDTH):
            path, at = unsigned(growth.nodes[_PATH + node]), unsigned(_PATH + 2 * node)
            growth.children[at], growth.children[at + unsigned(1)] = derive(path, 0), derive(path, 1)
