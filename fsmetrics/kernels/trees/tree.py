"""The parts of a tree. In a search it is grown only where test rows go, and never stored.

Grid points that only cut a tree shorter are its levels, from the shortest up, and one tree answers for them all.
Invariant: the waiting nodes own separate stretches of the test cells, none empty. So no more nodes wait than there
are test cells, and each cell gets one vote at each level.
"""

from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.errors import InputError
from fsmetrics.jit import inlined
from fsmetrics.kernels.base import count_true
from fsmetrics.kernels.cells import Cells, group_rows
from fsmetrics.kernels.simd.integers import Indices, either, unsigned
from fsmetrics.kernels.simd.vectors import WIDE, WIDTH, padded
from fsmetrics.kernels.trees.gini import MOST_ROWS, Cut, distinct_rows, draws, positive_draws
from fsmetrics.kernels.trees.histograms import Histograms, bin_cells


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
    """The first level at which no ancestor is a leaf."""
    constants: int
    """The set of features that are known to have no cut here."""
    path: int
    """What matters of the way from the root: in a forest the key of its draws, and else its depth."""


class Layout(NamedTuple):
    """A subset's rows as cells, and the grid points that the tree being grown answers for."""

    cells: Cells
    test_cells: Cells
    one_kind: Indices
    levels: Ints
    answer_rows: Ints
    """Where each level's predictions go."""

    @classmethod
    def allocate(cls, rows: int, test_rows: int, features: int, levels: int) -> "Layout":
        cells = Cells.allocate(rows, features), Cells.allocate(test_rows, features)
        return cls(*cells, np.zeros(max(rows, test_rows), np.uint32), *np.empty((2, levels), np.int64))


class Grid(NamedTuple):
    kinds: Ints
    """Of each grid point. Those of one kind share a tree."""
    levels: Ints
    """Each one's hyperparameter that only cuts the tree shorter."""
    order: Ints
    """The grid points, from the shortest tree up."""


class Tree(NamedTuple):
    histograms: Histograms
    members: Indices
    test_values: Floats
    """Features by test cells."""
    test_members: Indices
    pending: Ints
    votes: Floats
    """Levels by test cells."""

    @classmethod
    def allocate(cls, rows: int, test_rows: int, features: int, levels: int) -> "Tree":
        return cls(
            histograms=Histograms.allocate(rows, features),
            members=np.empty((2, rows + 1), np.uint32),
            test_values=np.zeros((features, padded(test_rows, WIDE))),
            test_members=np.empty((2, test_rows), np.uint32),
            pending=np.empty((test_rows + 2, len(Node._fields)), np.int64),
            votes=np.zeros((levels, padded(test_rows, 4 * WIDTH))),
        )


def check_rows(rows: int) -> None:
    if rows > MOST_ROWS:
        raise InputError(f"Trees take up to {MOST_ROWS:,} training rows. Use a sample of the students.")


@inlined
def lay_out(fitted: Floats, test: Floats, layout: Layout, tree: Tree) -> tuple[int, int]:
    """Take up a subset. Returns the numbers of training and of test cells."""
    cells = group_rows(fitted, layout.one_kind, layout.cells)
    bin_cells(layout.cells, cells, tree.histograms.bins)
    test_cells = group_rows(test, layout.one_kind, layout.test_cells)
    for feature in range(len(test)):
        for cell in range(test_cells):
            row = layout.test_cells.first_rows[cell]
            tree.test_values[feature, cell] = layout.test_cells.singles[feature, row]
    return cells, test_cells


@inlined
def select_levels(grid: Grid, kind: int, wanted: Flags, done: int, layout: Layout) -> int:
    """List the wanted grid points of one kind, and count them. `done` answers come before this subset's."""
    count = 0
    for point in grid.order:
        if wanted[point] and grid.kinds[point] == kind:
            layout.levels[count] = grid.levels[point]
            layout.answer_rows[count] = done + count_true(wanted[:point])
            count += 1
    return count


@inlined
def write_answers(layout: Layout, tree: Tree, levels: int, voters: int, answers: Floats) -> None:
    for level in range(levels):
        for row, cell in enumerate(layout.test_cells.of_row):
            answers[layout.answer_rows[level], row] = tree.votes[level, cell] / voters


@inlined
def clear_votes(tree: Tree, levels: int, test_cells: int) -> None:
    for level in range(levels):
        for cell in range(test_cells):
            tree.votes[level, cell] = 0.0


@inlined
def push(tree: Tree, waiting: int, node: Node) -> int:
    """Keep the node only if a test row reaches it. Returns the number waiting."""
    for field in range(len(node)):
        tree.pending[unsigned(waiting), field] = node[field]
    return waiting + (node.test_end > node.test_start)


@inlined
def node_at(tree: Tree, place: int) -> Node:
    row = tree.pending[unsigned(place)]
    return Node(row[0], row[1], row[2], row[3], row[4], row[5], row[6], row[7], row[8])


@inlined
def plant(tree: Tree, cells: int, test_cells: int, path: int) -> int:
    """Make a root of the cells that have a tally. Returns the number of nodes waiting."""
    drawn, tally, tallies = 0, 0, tree.histograms.cell_tallies
    for cell in range(cells):
        tree.members[0, unsigned(drawn)] = cell
        drawn += tallies[cell] > 0
        tally += tallies[cell]
    for cell in range(test_cells):
        tree.test_members[0, cell] = cell
    return push(tree, 0, Node(0, drawn, 0, test_cells, 0, tally, 0, 0, path))


@inlined
def may_split(tally: int, least_rows: int) -> bool:
    mixed = (positive_draws(tally) > 0) & (positive_draws(tally) < draws(tally))
    return mixed & (distinct_rows(tally) >= least_rows)


@inlined
def partition(
    members: Indices, side: int, start: int, end: int, values: Floats | Indices, limit: float | np.uint32
) -> int:
    """Copy a stretch to the other side, those up to the limit first. Returns where they end."""
    source, target, front = members[side], members[1 - side], start
    for turn in range(end - start):
        cell = source[unsigned(start + turn)]
        target[unsigned(front)] = target[unsigned(front + end - start - 1 - turn)] = cell
        front += values[cell] <= limit
    return front


@inlined
def threshold_of(tree: Tree, cut: Cut) -> float:
    values = tree.histograms.bins.values[unsigned(cut.feature)]
    return values[unsigned(cut.below)] / 2 + values[unsigned(cut.above)] / 2


@inlined
def split_node(
    tree: Tree,
    waiting: int,
    node: Node,
    cut: Cut,
    level: int,
    constants: int,
    paths: tuple[int, int],
    least_rows: int,
) -> int:
    """Push its children, and return the number waiting. No level splits a node of fewer than `least_rows`."""
    bins, feature, right = tree.histograms.bins, unsigned(cut.feature), node.tally - cut.left
    threshold = threshold_of(tree, cut)
    start, end, test_start, test_end, side = node[:5]
    test_middle = partition(
        tree.test_members, side, test_start, test_end, tree.test_values[feature], threshold
    )
    left_goes_on = may_split(cut.left, least_rows) & (test_middle > test_start)
    right_goes_on = may_split(right, least_rows) & (test_middle < test_end)
    end = either(left_goes_on | right_goes_on, end, start)  # leaves have no use for their cells
    middle = partition(tree.members, side, start, end, bins.of_cell[feature], np.uint32(cut.below))
    waiting = push(
        tree, waiting, Node(middle, end, test_middle, test_end, 1 - side, right, level, constants, paths[1])
    )
    left = Node(start, middle, test_start, test_middle, 1 - side, cut.left, level, constants, paths[0])
    return push(tree, waiting, left)


@inlined
def vote(tree: Tree, node: Node, end_level: int, share: float) -> None:
    """The node is a leaf from its own level up to this one."""
    for level in range(node.level, end_level):
        for place in range(unsigned(node.test_start), unsigned(node.test_end)):
            tree.votes[unsigned(level), tree.test_members[unsigned(node.side), place]] += share
