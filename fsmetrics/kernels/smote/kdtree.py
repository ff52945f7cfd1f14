"""A k-d tree over the minority rows, which keeps SMOTE's neighbour search from being quadratic."""

from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.jit import inlined, routine
from fsmetrics.kernels.simd.integers import least, unsigned
from fsmetrics.kernels.simd.lanes import (
    Singles,
    greater,
    lesser,
    load,
    multiply_add,
    narrow,
    padded,
    spread,
    store,
)
from fsmetrics.kernels.simd.vectors import WIDTH
from fsmetrics.kernels.split import MOST_NEIGHBOURS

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
    """Arrange `tree.points`, which the caller has filled."""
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
