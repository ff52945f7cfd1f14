"""A Gini tree, as scikit-learn's `DecisionTreeClassifier`. Its levels are the `max_depth` values.

Of equally good cuts, the earliest column's wins, and then its lowest. scikit-learn takes the columns in random order.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.jit import entry, inlined, routine
from fsmetrics.kernels.base import CompiledFitter, count_true
from fsmetrics.kernels.protocol import GridPoint
from fsmetrics.kernels.simd.integers import unsigned
from fsmetrics.kernels.smote.sampling import SampledBatch, take_up
from fsmetrics.kernels.split import Split
from fsmetrics.kernels.trees.gini import NEW_DRAW, NO_CUT, POSITIVE_DRAW, Cut, Rule, positive_draws, weight_of
from fsmetrics.kernels.trees.histograms import best_cut, bit_of
from fsmetrics.kernels.trees.tree import (
    Grid,
    Layout,
    Node,
    Tree,
    check_rows,
    clear_votes,
    lay_out,
    may_split,
    node_at,
    plant,
    select_levels,
    split_node,
    vote,
    write_answers,
)


class _Setting(NamedTuple):
    row_tallies: Ints
    negative_weight: float
    positive_weight: float
    grid: Grid
    distinct_leaves: Ints
    """Each `min_samples_leaf` needs a tree of its own."""


class TreeFitter(CompiledFitter):
    def __init__(self, grid: Sequence[GridPoint], split: Split) -> None:
        super().__init__(grid, split)
        labels = split.fitted_labels
        check_rows(len(labels))
        weights = (labels.sum(), (~labels).sum()) if split.imbalance == "weights" else (1, 1)
        depths, leaves = (
            np.array([point[name] for point in grid], np.int64) for name in ("max_depth", "min_samples_leaf")
        )
        self._setting = _Setting(
            row_tallies=NEW_DRAW + POSITIVE_DRAW * labels.astype(np.int64),
            negative_weight=float(weights[0]),
            positive_weight=float(weights[1]),
            grid=Grid(leaves, depths, np.argsort(depths).astype(np.int64)),
            distinct_leaves=np.unique(leaves),
        )

    def _predict(self, batch: SampledBatch, wanted: Flags, answers: Floats) -> None:
        shape = len(self.split.fitted_labels), len(self.split.test), len(batch.fitted), len(self.grid)
        answers[: np.count_nonzero(wanted), len(self.split.test) :] = 0
        _fit_and_predict(
            batch, wanted, self._setting, Layout.allocate(*shape), Tree.allocate(*shape), answers
        )


@inlined
def _choose_cut(tree: Tree, node: Node, rule: Rule) -> tuple[Cut, int]:
    count = 0
    for feature in range(len(tree.test_values)):
        tree.histograms.tried[unsigned(count)] = feature
        count += (node.constants & bit_of(feature)) == 0
    members = tree.members[node.side, node.start : node.end]
    return best_cut(tree.histograms, members, count, node.tally, rule)


@routine
def _grow(tree: Tree, waiting: int, depths: Ints, rule: Rule) -> None:
    least_rows = 2 * rule.least_in_leaf
    while waiting:
        waiting -= 1
        node, level = node_at(tree, waiting), 0
        for depth in depths:
            level += node.path >= depth
        cut, constants = NO_CUT, 0
        if level < len(depths) and may_split(node.tally, least_rows):
            cut, constants = _choose_cut(tree, node, rule)
        share = positive_draws(node.tally) * rule.positive_weight / weight_of(node.tally, rule)
        vote(tree, node, len(depths) if cut.gain < 0 else level, share)
        if cut.gain >= 0:
            deeper = node.path + 1, node.path + 1
            waiting = split_node(
                tree, waiting, node, cut, level, constants | node.constants, deeper, least_rows
            )


@entry
def _fit_and_predict(
    batch: SampledBatch, wanted: Flags, setting: _Setting, layout: Layout, tree: Tree, answers: Floats
) -> None:
    done, tallies = 0, tree.histograms.cell_tallies
    for subset in range(len(wanted)):
        take_up(batch, subset)
        cells, test_cells = lay_out(batch.fitted, batch.test, layout, tree)
        for cell in range(cells):
            tallies[cell] = 0
        for row, cell in enumerate(layout.cells.of_row):
            tallies[cell] += setting.row_tallies[row]
        for leaf in setting.distinct_leaves:
            levels = select_levels(setting.grid, leaf, wanted[subset], done, layout)
            if levels:
                rule = Rule(setting.negative_weight, setting.positive_weight, leaf)
                clear_votes(tree, levels, test_cells)
                _grow(tree, plant(tree, cells, test_cells, 0), layout.levels[:levels], rule)
                write_answers(layout, tree, levels, 1, answers)
        done += count_true(wanted[subset])
