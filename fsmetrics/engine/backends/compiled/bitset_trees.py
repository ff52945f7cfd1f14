"""A forest's trees for a small table of few distinct values: the trees of `random_tree`, grown on `bitsets`.

Several grow together, a depth at a time, so that no node waits for the one before it, and eight are listed at once.
"""

from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.engine.backends.compiled.bitset_cuts import choose_cut, draw_features, threshold_of
from fsmetrics.engine.backends.compiled.bitsets import (
    EVERY_DRAW,
    FIRST_DRAWS,
    MOST_TEST_CELLS,
    TREES_AT_ONCE,
    WORD_STRIDE,
    Bitsets,
    bits_from,
    cuts_in,
    set_of,
)
from fsmetrics.engine.backends.compiled.gini import FIELD, distinct_rows, draws, positive_draws
from fsmetrics.engine.backends.compiled.integers import from_on, least, signed, unsigned
from fsmetrics.engine.backends.compiled.lanes import (
    WIDE,
    WIDTH,
    Lanes,
    aligned_empty,
    choose,
    load,
    load_wide,
    spread,
    store,
    total,
    true_lanes,
)
from fsmetrics.engine.backends.compiled.randomness import derive
from fsmetrics.engine.backends.compiled.tree import Tree
from fsmetrics.engine.backends.compiled.words import (
    BITS,
    as_doubles,
    compress,
    count_bits,
    lane_numbers,
    lanes_set_in,
)
from fsmetrics.jit import inlined, routine

_ROOM = 2 * TREES_AT_ONCE * MOST_TEST_CELLS + WIDE + WIDTH
"""For the children of one depth's nodes, each of which has test cells of its own."""
_TESTS, _MORE_TESTS, _LEVEL, _TREE, _TALLY, _PATH, _SLOT = (field * _ROOM for field in range(7))
"""A list is flattened from fields by nodes. The set of test cells takes two words, and the slot holds that of draws."""
_END_LEVEL = _TREE
"""In a list of leaves: each is one for a range of the levels."""


class Growth(NamedTuple):
    children: Ints
    """The roots, or each node's left child and then its right, whether test cells reach it or not."""
    nodes: Ints
    """Those of them that some level splits."""
    leaves: Ints
    shares: Floats
    members: Ints
    """Slots by words. Successive depths take turns at the two halves."""
    first_draws: Ints
    """Trees by words."""
    turns: Ints
    delays: Ints
    cuts: Ints
    lefts: Floats
    """Nodes by cuts, flattened."""

    @classmethod
    def allocate(cls) -> "Growth":
        children, nodes, leaves = np.empty((3, _SLOT + _ROOM), np.int64)
        turns, delays, cuts = np.empty((3, _ROOM), np.int64)
        members, first_draws = (aligned_empty((n * WIDTH,), np.int64) for n in (2 * _ROOM, TREES_AT_ONCE))
        lefts = aligned_empty((_ROOM // 2 * WORD_STRIDE,), np.float64)
        return cls(children, nodes, leaves, np.empty(_ROOM), members, first_draws, turns, delays, cuts, lefts)


@inlined
def _tally_of(growth: Growth, tree: int, members: Lanes) -> int:
    drawn, distinct = count_bits(members), count_bits(members & load(growth.first_draws, tree * WIDTH))
    return total(drawn | choose(lanes_set_in(0b1111), drawn, 0) << FIELD | distinct << 2 * FIELD)


@inlined
def _write_child(
    growth: Growth, child: int, tree: int, level: int, tally: int, tests: int, more_tests: int
) -> None:
    fields = from_on(growth.children, child)
    fields[_TREE], fields[_LEVEL], fields[_TALLY] = tree, level, tally
    fields[_TESTS], fields[_MORE_TESTS] = tests, more_tests


@inlined
def plant_root(sets: Bitsets, growth: Growth, tree: int, path: int, test_cells: int) -> None:
    members = set_of(sets, tree, cuts_in(sets) + EVERY_DRAW)
    store(growth.members, tree * WIDTH, members)
    store(growth.first_draws, tree * WIDTH, set_of(sets, tree, cuts_in(sets) + FIRST_DRAWS))
    tests, more_tests = ~bits_from(test_cells), ~bits_from(test_cells - BITS)
    _write_child(growth, tree, tree, signed(0), _tally_of(growth, tree, members), tests, more_tests)
    growth.children[_PATH + tree] = path


@inlined
def _keep(source: Ints, start: int, kept: int, target: Ints, place: int) -> None:
    store(target, place, compress(load(source, start), kept))


@inlined
def _sort_out(growth: Growth, children: int, first_slot: int, least_rows: Ints) -> tuple[int, int]:
    """List the nodes and the leaves, of those that can change a vote. Returns their numbers."""
    nodes, leaves, fields, levels = 0, 0, growth.children, len(least_rows)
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
            _keep(fields, field + first, ending, growth.leaves, field + leaves)
        store(growth.leaves, _END_LEVEL + leaves, compress(level, ending))
        store(
            growth.shares,
            leaves,
            compress(as_doubles(positive_draws(tally)) / as_doubles(draws(tally)), ending),
        )
        store(fields, _LEVEL + first, level)
        store(fields, _SLOT + first, lane_numbers() + (first_slot + first))
        for field in range(0, len(fields), _ROOM):
            _keep(fields, field + first, going_on, growth.nodes, field + nodes)
        nodes, leaves = nodes + count_bits(going_on), leaves + count_bits(ending)
    return nodes, leaves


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
    sets: Bitsets, growth: Growth, values: Floats, node: int, first_slot: int, test_cells: int
) -> None:
    """A node without a cut becomes its own left child, with no distinct rows so that no level splits it."""
    fields, cut = from_on(growth.nodes, node), growth.cuts[node]
    tree, level, tally = fields[_TREE], fields[_LEVEL], fields[_TALLY]
    tests, more_tests = fields[_TESTS], fields[_MORE_TESTS]
    threshold = threshold_of(sets, cut, from_on(growth.lefts, node * cuts_in(sets)))
    feature = sets.nibble_of_cut[unsigned(cut)] >> 2
    right = tests & _cells_above(values, feature, signed(0), least(test_cells, BITS), threshold)
    more_right = more_tests & _cells_above(values, feature, signed(BITS), test_cells, threshold)
    members = load(growth.members, fields[_SLOT] * WIDTH)
    left = members & set_of(sets, tree, cut)
    store(growth.members, (first_slot + 2 * node) * WIDTH, left)
    store(growth.members, (first_slot + 2 * node + 1) * WIDTH, members ^ left)
    left_tally = _tally_of(growth, tree, left) & ~(-signed(cut >= cuts_in(sets)) << 2 * FIELD)
    _write_child(growth, 2 * node, tree, level, left_tally, tests ^ right, more_tests ^ more_right)
    _write_child(growth, 2 * node + 1, tree, level, tally - left_tally, right, more_right)


@routine
def grow_together(
    sets: Bitsets,
    growth: Growth,
    tree: Tree,
    roots: int,
    words: int,
    test_cells: int,
    tries: int,
    least_rows: Ints,
) -> None:
    """Add the planted trees' predictions to `tree.votes`. `least_rows` is as for `random_tree.grow`."""
    children, first_slot = roots, 0
    while children:
        nodes, leaves = _sort_out(growth, children, first_slot, least_rows)
        _vote(growth, leaves, len(least_rows), test_cells, tree.votes)
        for first in range(0, nodes, WIDTH):
            turns, delays = draw_features(load(growth.nodes, _PATH + first), len(sets.starts) - 1, tries)
            store(growth.turns, first, turns)
            store(growth.delays, first, delays)
        for node in range(nodes):
            fields, lefts = from_on(growth.nodes, node), from_on(growth.lefts, node * cuts_in(sets))
            members = from_on(growth.members, fields[_SLOT] * WIDTH)
            growth.cuts[node] = choose_cut(
                sets,
                fields[_TREE],
                words,
                members,
                fields[_TALLY],
                growth.turns[node],
                growth.delays[node],
                lefts,
            )
        children, first_slot = 2 * nodes, _ROOM - first_slot
        for node in range(nodes):
            _split(sets, growth, tree.test_values, node, first_slot, test_cells)
        for node in range((nodes + WIDTH - 1) & -WIDTH):
            path, at = unsigned(growth.nodes[_PATH + node]), unsigned(_PATH + 2 * node)
            growth.children[at], growth.children[at + unsigned(1)] = derive(path, 0), derive(path, 1)
