"""A fast search in single precision that can't miss a neighbour, for eight rows at a time.

It keeps every row that is within a margin of the furthest neighbour needed. The margin is wider than the
error of single precision and the tie rule's rounding together, so the exact order is left to decide.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from fsmetrics.arrays import Ints
from fsmetrics.jit import inlined
from fsmetrics.kernels.simd.integers import unsigned
from fsmetrics.kernels.simd.lanes import (
    Lanes,
    Singles,
    choose,
    greater,
    lesser,
    load,
    multiply_add,
    spread,
    store,
    true_lanes,
)
from fsmetrics.kernels.simd.vectors import WIDTH
from fsmetrics.kernels.smote.kdtree import AXIS, CHILD, END, GROUP, START, KdTree
from fsmetrics.kernels.split import DISTANCE_DECIMALS

_ROUNDING = 10.0**-DISTANCE_DECIMALS
_ZERO, _FAR = np.float32(0), np.float32(np.inf)

Nearest: TypeAlias = tuple[Lanes, ...]
"""The six smallest values so far, ascending: a row's own, and those of SMOTE's five neighbours."""


class Shortlist(NamedTuple):
    queries: Singles
    """Features by lanes: the eight rows being searched for."""
    depths: Singles
    """How many neighbours each of them needs."""
    places: Ints
    """The result, as places in the tree's order."""
    squares: Singles
    pending: Ints

    @classmethod
    def allocate(cls, rows: int, features: int) -> "Shortlist":
        return cls(
            queries=np.empty((features, WIDTH), np.float32),
            depths=np.empty(WIDTH, np.float32),
            places=np.empty(GROUP * rows, np.int64),
            squares=np.empty((GROUP * rows, WIDTH), np.float32),
            pending=np.empty(rows + 1, np.int64),
        )


@inlined
def insert(nearest: Nearest, value: Lanes) -> Nearest:
    return (
        lesser(nearest[0], value),
        lesser(nearest[1], greater(nearest[0], value)),
        lesser(nearest[2], greater(nearest[1], value)),
        lesser(nearest[3], greater(nearest[2], value)),
        lesser(nearest[4], greater(nearest[3], value)),
        lesser(nearest[5], greater(nearest[4], value)),
    )


@inlined
def _margin(queries: Singles) -> tuple[float, Lanes]:
    """A factor and a term. Single precision errs in proportion to the distance and to the row's own size."""
    size = spread(_ZERO)
    for axis in range(len(queries)):
        size = multiply_add(load(queries, (axis, 0)), load(queries, (axis, 0)), size)
    return 1.002 + 3e-7 * len(queries), size * 1e-9 + 2 * _ROUNDING


@inlined
def _squares_to_box(tree: KdTree, node: int, queries: Singles) -> Lanes:
    squares = spread(_ZERO)
    for axis in range(len(queries)):
        query = load(queries, (axis, 0))
        gap = query - lesser(greater(query, tree.lows[node, axis]), tree.highs[node, axis])
        squares = multiply_add(gap, gap, squares)
    return squares


@inlined
def _squares_to_group(points: Singles, place: int, end: int, queries: Singles) -> tuple[Lanes, ...]:
    """Four rows at once keep the processor busy. Those past the end are infinitely far."""
    one, two = spread(_ZERO), spread(_ZERO if place + 1 < end else _FAR)
    three, four = spread(_ZERO if place + 2 < end else _FAR), spread(_ZERO if place + 3 < end else _FAR)
    for axis in range(len(queries)):
        query = load(queries, (axis, 0))
        gap = query - points[unsigned(place), axis]
        one = multiply_add(gap, gap, one)
        gap = query - points[unsigned(place + 1), axis]
        two = multiply_add(gap, gap, two)
        gap = query - points[unsigned(place + 2), axis]
        three = multiply_add(gap, gap, three)
        gap = query - points[unsigned(place + 3), axis]
        four = multiply_add(gap, gap, four)
    return one, two, three, four


@inlined
def _visit_leaf(
    tree: KdTree, node: int, shortlist: Shortlist, count: int, nearest: Nearest, limit: Lanes
) -> tuple[int, Nearest]:
    end = tree.nodes[node, END]
    for place in range(tree.nodes[node, START], end, GROUP):
        group = _squares_to_group(tree.singles, place, end, shortlist.queries)
        if true_lanes(lesser(lesser(group[0], group[1]), lesser(group[2], group[3])) < limit):
            for member in range(GROUP):
                nearest = insert(nearest, group[member])
                store(shortlist.squares, (count, 0), group[member])
                shortlist.places[unsigned(count)] = place + member
                count += 1
    return count, nearest


@inlined
def fill_shortlist(tree: KdTree, shortlist: Shortlist) -> int:
    """Returns its length. The queries' own rows are on it."""
    queries, pending, limit = shortlist.queries, shortlist.pending, spread(_FAR)
    factor, term = _margin(queries)
    nearest: Nearest = (limit, limit, limit, limit, limit, limit)
    pending[0], waiting, count = 0, 1, 0
    while waiting:
        waiting -= 1
        node = pending[waiting]
        if not true_lanes(_squares_to_box(tree, node, queries) < limit):
            continue
        child, axis = tree.nodes[node, CHILD], tree.nodes[node, AXIS]
        if child:
            upper_first = queries[axis, WIDTH // 2] > tree.cuts[node]
            pending[waiting], pending[waiting + 1] = child + 1 - upper_first, child + upper_first
            waiting += 2
            continue
        count, nearest = _visit_leaf(tree, node, shortlist, count, nearest, limit)
        for depth in range(1, len(nearest)):
            limit = choose(load(shortlist.depths, 0) == depth, nearest[depth], limit)
        limit = multiply_add(limit, factor, term)
    kept = 0
    for entry in range(count):
        shortlist.places[unsigned(kept)] = shortlist.places[entry]
        kept += true_lanes(load(shortlist.squares, (entry, 0)) < limit) != 0
    return kept
