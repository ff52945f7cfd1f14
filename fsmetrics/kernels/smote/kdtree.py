"""A k-d tree over the minority rows, which keeps SMOTE's neighbour search from being quadratic.

It is searched in single precision, for eight rows at a time.
"""

from typing import NamedTuple, TypeAlias

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.jit import inlined, routine
from fsmetrics.kernels.simd.integers import least, unsigned
from fsmetrics.kernels.simd.lanes import choose, greater, lesser, multiply_add, true_lanes
from fsmetrics.kernels.simd.memory import load, narrow, spread, store
from fsmetrics.kernels.simd.vectors import WIDTH, Lanes, Singles, padded
from fsmetrics.kernels.split import DISTANCE_DECIMALS, MOST_NEIGHBOURS

_LEAF_ROWS = 64
GROUP = 4
"""Searches read this many rows at once."""
START, END, CHILD, AXIS = range(4)
"""The columns of `KdTree.nodes`. A leaf's child is 0, and a second child follows the first."""
_LOW, _HIGH, _MEAN, _VARIANCE = range(4)


class KdTree(NamedTuple):
    points: Floats
    """Rows by padded features."""
    order: Ints
    """Each node owns a stretch of this. A leaf's rows ascend."""
    singles: Singles
    """The points in that order, in single precision."""
    nodes: Ints
    cuts: Floats
    lows: Singles
    highs: Singles
    """The corners of each node's bounding box."""
    summary: Floats
    """Of the node being split: each feature's lowest and highest value, mean and variance."""
    spare: Ints

    @classmethod
    def allocate(cls, rows: int, features: int) -> "KdTree":
        width = padded(features)
        return cls(
            points=np.zeros((rows, width)),
            order=np.empty(rows, np.int64),
            singles=np.zeros((rows + GROUP, width), np.float32),
            nodes=np.empty((2 * rows, 4), np.int64),
            cuts=np.empty(2 * rows),
            lows=np.empty((2 * rows, width), np.float32),
            highs=np.empty((2 * rows, width), np.float32),
            summary=np.empty((4, width)),
            spare=np.empty(rows + 1, np.int64),
        )


@inlined
def _summarise(tree: KdTree, node: int) -> None:
    start, end = tree.nodes[node, START], tree.nodes[node, END]
    for block in range(0, tree.points.shape[1], WIDTH):
        low, high, sums, squares = spread(np.inf), spread(-np.inf), spread(0.0), spread(0.0)
        for place in range(start, end):
            point = load(tree.points, (tree.order[unsigned(place)], block))
            low, high = lesser(low, point), greater(high, point)
            sums, squares = sums + point, multiply_add(point, point, squares)
        mean = sums / (end - start)
        store(tree.summary, (_LOW, block), low)
        store(tree.summary, (_HIGH, block), high)
        store(tree.summary, (_MEAN, block), mean)
        store(tree.summary, (_VARIANCE, block), squares / (end - start) - mean * mean)
        store(tree.lows, (node, block), narrow(low))
        store(tree.highs, (node, block), narrow(high))


@inlined
def _choose_cut(summary: Floats, features: int) -> tuple[int, float]:
    """An axis and a place on it; the axis is -1 if all rows are equal.

    Variance per unit of range favours columns with few levels, whose gaps let a search skip a whole side.
    """
    chosen, cut, best = -1, 0.0, -np.inf
    for axis in range(features):
        low, high, mean = summary[_LOW, axis], summary[_HIGH, axis], summary[_MEAN, axis]
        if low < high and summary[_VARIANCE, axis] / (high - low) > best:
            chosen, best = axis, summary[_VARIANCE, axis] / (high - low)
            cut = mean if low <= mean < high else low  # rounding must not leave a side empty
    return chosen, cut


@inlined
def _halve(tree: KdTree, node: int, axis: int, cut: float) -> int:
    """Move the rows up to the cut to the front, keeping their order, and say where they end."""
    middle, above = tree.nodes[node, START], 0
    for place in range(middle, tree.nodes[node, END]):
        row = tree.order[unsigned(place)]
        tree.order[unsigned(middle)] = tree.spare[unsigned(above)] = row
        below = tree.points[unsigned(row), axis] <= cut
        middle += below
        above += 1 - below
    for place in range(above):
        tree.order[unsigned(middle + place)] = tree.spare[place]
    return middle


@routine
def build_tree(tree: KdTree, features: int) -> None:
    """Arrange `tree.points`, which the caller has filled.

    Invariant: a node's box holds all its rows, and its children divide its stretch of `order` at its cut.
    """
    nodes = tree.nodes
    for row in range(len(tree.order)):
        tree.order[row] = row
    nodes[0, START], nodes[0, END] = 0, len(tree.order)
    node, count = 0, 1
    while node < count:
        start, end = nodes[node, START], nodes[node, END]
        _summarise(tree, node)
        axis, cut = _choose_cut(tree.summary, features)
        nodes[node, CHILD], nodes[node, AXIS], tree.cuts[node] = 0, axis, cut
        if axis < 0:
            # Ties go by row order, so the later ones of many equal rows are nobody's neighbour.
            nodes[node, END] = least(end, start + MOST_NEIGHBOURS + 1)
        elif end - start > _LEAF_ROWS:
            middle = _halve(tree, node, axis, cut)
            nodes[node, CHILD] = count
            nodes[count, START], nodes[count, END] = start, middle
            nodes[count + 1, START], nodes[count + 1, END] = middle, end
            count += 2
        node += 1
    for place in range(len(tree.order)):
        for block in range(0, tree.points.shape[1], WIDTH):
            store(tree.singles, (place, block), narrow(load(tree.points, (tree.order[place], block))))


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
    """List the rows that may be neighbours, with the queries' own, and count them. The exact order comes later.

    Invariant: `limit` exceeds the distance of the furthest neighbour needed by more than the error of single
    precision and the tie rule's rounding together. Only a box or a row beyond it in every lane is skipped.
    """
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
