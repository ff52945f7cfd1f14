"""One of a forest's trees.

A node's random draws are keyed by its path from the root. A larger `min_samples_split` therefore gives the same
tree cut shorter, and those values are its levels.
"""

from typing import Any, TypeAlias

import numpy as np

from fsmetrics.arrays import Ints
from fsmetrics.jit import inlined, routine
from fsmetrics.kernels.simd.integers import Indices, signed, unsigned
from fsmetrics.kernels.trees.gini import NO_CUT, Cut, Rule, distinct_rows, draws, positive_draws
from fsmetrics.kernels.trees.histograms import best_cut, bit_of
from fsmetrics.kernels.trees.tree import Node, Tree, may_split, node_at, split_node, vote

Key: TypeAlias = Any
"""An unsigned 64-bit integer."""

STRIDE = np.uint64(0x9E3779B97F4A7C15)


@inlined
def derive(key: Key, number: int) -> Key:
    """The key's draw of that number: 64 random bits, which can serve as a key in turn.

    This is SplitMix64 (Steele, Lea and Flood), used as a hash: a draw is named by a key, not by its turn.
    """
    return mix(key + unsigned(number + 1) * STRIDE)


@inlined
def mix(bits: Key) -> Key:
    bits = (bits ^ (bits >> unsigned(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> unsigned(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> unsigned(31))


@inlined
def below(bits: Key, limit: int) -> Key:
    """A uniform number below the limit, from the upper half of the bits."""
    return ((bits >> unsigned(32)) * (unsigned(limit) & unsigned(0xFFFFFFFF))) >> unsigned(32)


@inlined
def choose_cut(tree: Tree, node: Node, features: Indices, tries: int, rule: Rule | None) -> tuple[Cut, int]:
    """The cut, and the known constants.

    As in scikit-learn, a constant feature uses up a try, but drawing goes on until one isn't constant.
    """
    members = tree.members[unsigned(node.side), node.start : node.end]
    for feature in range(len(features)):
        features[feature] = feature
    cut, constants, start, end = NO_CUT, node.constants, 0, tries
    while cut.gain == NO_CUT.gain and start < len(features):
        count = 0
        for drawn in range(start, end):
            pick = unsigned(drawn) + below(derive(unsigned(node.path), 2 + drawn), len(features) - drawn)
            feature, features[pick] = features[pick], features[unsigned(drawn)]
            tree.histograms.tried[unsigned(count)] = feature
            count += (constants & bit_of(feature)) == 0
        cut, found = best_cut(tree.histograms, members, count, node.tally, rule)
        constants, start, end = constants | found, end, end + 1
    return cut, constants


@routine
def grow(tree: Tree, waiting: int, features: Indices, tries: int, least_rows: Ints) -> None:
    """Add a planted tree's predictions to its votes. `features` is for work.

    `least_rows` are the `min_samples_split` values, descending. They count distinct rows, as in scikit-learn.
    """
    fewest = least_rows[len(least_rows) - 1]
    while waiting:
        waiting -= 1
        node, level = node_at(tree, waiting), 0
        for least in least_rows:
            level += distinct_rows(node.tally) < least
        cut, constants = NO_CUT, 0
        if may_split(node.tally, fewest) & (node.end - node.start > 1):
            cut, constants = choose_cut(tree, node, features, tries, None)
        end_level = len(least_rows) if cut.gain < 0 else level
        vote(tree, node, end_level, positive_draws(node.tally) / draws(node.tally))
        if cut.gain >= 0:
            keys = signed(derive(unsigned(node.path), 0)), signed(derive(unsigned(node.path), 1))
            waiting = split_node(tree, waiting, node, cut, level, constants, keys, fewest)
