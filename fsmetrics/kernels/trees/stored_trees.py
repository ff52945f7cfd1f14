"""The forest's trees grown whole and kept, for a model that must score rows it has not met."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.jit import entry, plain
from fsmetrics.kernels.cells import Cells, group_rows
from fsmetrics.kernels.simd.integers import Indices, signed, unsigned
from fsmetrics.kernels.trees.gini import DISTINCT_ROW, POSITIVE_DRAW, Rule, draws, positive_draws
from fsmetrics.kernels.trees.histograms import Bins, bin_cells
from fsmetrics.kernels.trees.random_tree import choose_cut, derive
from fsmetrics.kernels.trees.tree import (
    Node,
    Tree,
    check_rows,
    may_split,
    node_at,
    partition,
    push,
    threshold_of,
)

_PARTS = ("children_left", "children_right", "feature", "threshold", "probability")


def stored_forest(
    rows: Floats, labels: Flags, samples: Iterable[tuple[Ints, Ints]], tries: int, leaf_rows: int, seed: int
) -> dict[str, Any]:
    """A tree for each sample: some rows, and how often each was drawn. The arrays are those of a portable forest."""
    check_rows(len(rows))
    cells, tree = Cells.allocate(*rows.shape), Tree.allocate(len(rows), 1, rows.shape[1], 1)
    tree = tree._replace(
        pending=np.empty((most_nodes := 2 * len(rows) // leaf_rows + 2, len(Node._fields)), np.int64)
    )
    _bin(plain(rows.T, np.float64), np.zeros(len(rows), np.uint32), cells, tree.histograms.bins)
    nodes, features, trees = np.empty((most_nodes, len(_PARTS))), np.empty(rows.shape[1], np.uint32), []
    for number, (drawn, copies) in enumerate(samples):
        tallies, own = copies * (1 + POSITIVE_DRAW * labels[drawn]) + DISTINCT_ROW, cells.of_row[drawn]
        tree.histograms.cell_tallies[own] = 0
        np.add.at(tree.histograms.cell_tallies, own, tallies)
        members = np.flatnonzero(np.bincount(own))
        tree.members[0, : len(members)] = members
        tree.pending[0] = Node(0, len(members), 0, 1, 0, tallies.sum(), 0, 0, seed << 24 | number)
        trees.append(nodes[: _grow(tree, features, tries, Rule(1.0, 1.0, leaf_rows), nodes)].copy())
    whole = dict(zip(_PARTS, np.concatenate(trees).T.copy(), strict=True))
    return (
        whole
        | {name: whole[name].astype(np.int64) for name in _PARTS[:3]}
        | {"roots": np.cumsum([0, *map(len, trees[:-1])])}
    )


@entry
def _bin(columns: Floats, kinds: Indices, cells: Cells, bins: Bins) -> None:
    bin_cells(cells, group_rows(columns, kinds, cells), bins)


@entry
def _grow(tree: Tree, features: Indices, tries: int, rule: Rule, nodes: Floats) -> int:
    """Returns the number of nodes. `tree.pending` keeps every one, so a node's place there is its number."""
    done, count = 0, 1
    while done < count:
        node, own = node_at(tree, done), nodes[done]
        own[0] = own[1] = own[2] = own[3] = -1.0
        own[4], done = positive_draws(node.tally) / draws(node.tally), done + 1
        if not may_split(node.tally, 2 * rule.least_in_leaf):
            continue
        cut, constants = choose_cut(tree, node, features, tries, rule)
        if cut.gain < 0:
            continue
        own[0], own[1], own[2], own[3] = (
            float(count),
            count + 1.0,
            float(cut.feature),
            threshold_of(tree, cut),
        )
        bins = tree.histograms.bins.of_cell[unsigned(cut.feature)]
        middle, side = (
            partition(tree.members, node.side, node.start, node.end, bins, np.uint32(cut.below)),
            1 - node.side,
        )
        left, right = signed(derive(unsigned(node.path), 0)), signed(derive(unsigned(node.path), 1))
        count = push(tree, count, Node(node.start, middle, 0, 1, side, cut.left, 0, constants, left))
        count = push(
            tree, count, Node(middle, node.end, 0, 1, side, node.tally - cut.left, 0, constants, right)
        )
    return count
