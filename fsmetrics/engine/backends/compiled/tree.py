"""One tree, grown only where test rows go and never stored.

A node's random draws are keyed by its path from the root. A larger `min_samples_split` therefore gives
the same tree cut shorter, and one tree answers for all of them.
"""

from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.engine.backends.compiled.bins import Bins
from fsmetrics.engine.backends.compiled.gini import (
    NO_CUT,
    Cut,
    Histogram,
    best_cut,
    better,
    distinct_rows,
    draws,
    positive_draws,
)
from fsmetrics.engine.backends.compiled.integers import Indices, either, signed, unsigned
from fsmetrics.engine.backends.compiled.randomness import below, derive
from fsmetrics.jit import inlined, routine


class Node(NamedTuple):
    start: int
    end: int
    """Its stretch of `Tree.members`."""
    test_start: int
    test_end: int
    side: int
    """Which of the two copies of the members holds it. Its children go to the other."""
    tally: int
    level: int
    """The first of the `min_samples_split` values under which no ancestor is a leaf."""
    constants: int
    """One bit for each of the first 63 features, set if it is known to be constant here."""
    key: int


class Tree(NamedTuple):
    bins: Bins
    tallies: Ints
    """Of each cell, in this tree's bootstrap sample."""
    members: Indices
    test_values: Floats
    """Features by test cells."""
    test_members: Indices
    histogram: Histogram
    features: Indices
    pending: Ints

    @classmethod
    def allocate(cls, rows: int, test_rows: int, features: int) -> "Tree":
        return cls(
            bins=Bins.allocate(rows, features),
            tallies=np.empty(rows, np.int64),
            members=np.empty((2, rows + 1), np.uint32),
            test_values=np.empty((features, test_rows)),
            test_members=np.empty((2, test_rows), np.uint32),
            histogram=Histogram.allocate(rows),
            features=np.empty(features, np.uint32),
            pending=np.empty((test_rows + 2, len(Node._fields)), np.int64),
        )


@inlined
def _push(pending: Ints, waiting: int, node: Node) -> int:
    """Keep the node only if a test row reaches it. Returns the number waiting."""
    for field in range(len(node)):
        pending[unsigned(waiting), field] = node[field]
    return waiting + (node.test_end > node.test_start)


@inlined
def _node_at(pending: Ints, place: int) -> Node:
    row = pending[unsigned(place)]
    return Node(row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7], row[8])


@inlined
def _choose_cut(tree: Tree, node: Node, tries: int) -> tuple[int, Cut, int]:
    """The feature, its cut and the known constants.

    As in scikit-learn, a constant feature uses up a try, but drawing goes on until one isn't constant.
    """
    features, members = tree.features, tree.members[node.side, node.start : node.end]
    for feature in range(len(features)):
        features[feature] = feature
    chosen, best, constants = 0, NO_CUT, node.constants
    for drawn in range(len(features)):
        if drawn >= tries and best.gain >= 0:
            break
        pick = unsigned(drawn) + below(derive(unsigned(node.key), 2 + drawn), len(features) - drawn)
        feature, features[pick] = features[pick], features[drawn]
        bit = 1 << signed(feature) if feature < 63 else 0
        if constants & bit:
            continue
        bins = tree.bins
        cut = best_cut(
            tree.histogram, members, tree.tallies, bins.of_cell[feature], bins.counts[feature], node.tally
        )
        constants |= bit if cut.gain < 0 else 0
        chosen, best = either(cut.gain > best.gain, feature, chosen), better(best, cut)
    return chosen, best, constants


@inlined
def _partition(
    members: Indices, side: int, start: int, end: int, values: Floats | Indices, limit: float
) -> int:
    """Copy a stretch to the other side, those up to the limit first. Returns where they end."""
    source, target = members[side], members[1 - side]
    front, back = start, end - 1
    for place in range(unsigned(start), unsigned(end)):
        cell = source[place]
        target[unsigned(front)] = target[unsigned(back)] = cell
        goes_left = values[cell] <= limit
        front += goes_left
        back -= 1 - goes_left
    return front


@inlined
def _children(
    tree: Tree, node: Node, feature: int, cut: Cut, level: int, constants: int
) -> tuple[Node, Node]:
    threshold = tree.bins.values[feature, cut.below] / 2 + tree.bins.values[feature, cut.above] / 2
    start, end, test_start, test_end, side = node[:5]
    middle = _partition(tree.members, side, start, end, tree.bins.of_cell[feature], cut.below)
    test_middle = _partition(
        tree.test_members, side, test_start, test_end, tree.test_values[feature], threshold
    )
    left_key, right_key = signed(derive(unsigned(node.key), 0)), signed(derive(unsigned(node.key), 1))
    return (
        Node(start, middle, test_start, test_middle, 1 - side, cut.left, level, constants, left_key),
        Node(
            middle, end, test_middle, test_end, 1 - side, node.tally - cut.left, level, constants, right_key
        ),
    )


@inlined
def _vote(tree: Tree, node: Node, end_level: int, votes: Floats) -> None:
    share = positive_draws(node.tally) / draws(node.tally)
    for level in range(node.level, end_level):
        for place in range(unsigned(node.test_start), unsigned(node.test_end)):
            votes[unsigned(level), tree.test_members[node.side, place]] += share


@routine
def grow(tree: Tree, root: Node, tries: int, least_rows: Ints, votes: Floats) -> None:
    """Add the tree's prediction for each test cell to `votes`, which has a row for each of `least_rows`.

    Those are the `min_samples_split` values, descending. They count distinct rows, as in scikit-learn.
    """
    waiting = _push(tree.pending, 0, root)
    while waiting:
        waiting -= 1
        node = _node_at(tree.pending, waiting)
        level = 0
        for least in least_rows:
            level += distinct_rows(node.tally) < least
        feature, cut, constants = 0, NO_CUT, 0
        mixed = 0 < positive_draws(node.tally) < draws(node.tally)
        if mixed and level < len(least_rows) and node.end - node.start > 1:
            feature, cut, constants = _choose_cut(tree, node, tries)
        _vote(tree, node, len(least_rows) if cut.gain < 0 else level, votes)
        if cut.gain >= 0:
            left, right = _children(tree, node, feature, cut, level, constants)
            waiting = _push(tree.pending, _push(tree.pending, waiting, right), left)
