"""The random forest: scikit-learn's method, with random draws of its own."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.engine.backends.compiled.bins import bin_cells
from fsmetrics.engine.backends.compiled.cells import Cells, group_rows
from fsmetrics.engine.backends.compiled.fitter import CompiledFitter, count_true
from fsmetrics.engine.backends.compiled.gini import DISTINCT_ROW, DRAW, MOST_ROWS, POSITIVE_DRAW
from fsmetrics.engine.backends.compiled.integers import Indices, signed, unsigned
from fsmetrics.engine.backends.compiled.randomness import Key, below, derive
from fsmetrics.engine.backends.compiled.sampling import Samples
from fsmetrics.engine.backends.compiled.tree import Node, Tree, grow
from fsmetrics.engine.classifiers import TREES, GridPoint
from fsmetrics.engine.splits import Split
from fsmetrics.errors import InputError
from fsmetrics.jit import entry, inlined


class _Setting(NamedTuple):
    seed: Key
    by_class: Indices
    """The fitted rows, positives first."""
    positives: int
    positive_chance: int
    """Of a bootstrap draw, out of 2 ** 32. Like scikit-learn, the forest applies weights by drawing."""
    least_rows: Ints
    """Each grid point's `min_samples_split`."""
    descending: Ints
    """The grid points in descending order of that."""


class _Work(NamedTuple):
    cells: Cells
    test_cells: Cells
    one_kind: Indices
    tree: Tree
    times_drawn: Indices
    levels: Ints
    """The `min_samples_split` values that the forest being grown answers for."""
    answer_rows: Ints
    """Where each of those goes."""
    votes: Floats


def features_per_split(max_features: Any, features: int) -> int:
    return max(1, int(math.sqrt(features) if max_features == "sqrt" else max_features * features))


class ForestFitter(CompiledFitter):
    def __init__(self, grid: Sequence[GridPoint], split: Split) -> None:
        super().__init__(grid, split)
        labels, weights = split.fitted_labels, split.weights
        if len(labels) > MOST_ROWS:
            raise InputError(
                f"The forest takes up to {MOST_ROWS:,} training rows. Use a sample of the students."
            )
        least_rows = np.array([point["min_samples_split"] for point in grid], np.int64)
        self._setting = _Setting(
            seed=np.uint64(split.seed),
            by_class=np.argsort(~labels, kind="stable").astype(np.uint32),
            positives=int(labels.sum()),
            positive_chance=round(weights[labels].sum() / weights.sum() * 2**32),
            least_rows=least_rows,
            descending=np.argsort(-least_rows).astype(np.int64),
        )

    def _predict(self, subsets: Ints, samples: Samples, wanted: Flags, answers: Floats) -> None:
        rows, test_rows, features = len(self.split.fitted_labels), len(self.split.test), subsets.shape[1]
        tries = np.array(
            [features_per_split(point["max_features"], features) for point in self.grid], np.int64
        )
        work = _Work(
            cells=Cells.allocate(rows, features),
            test_cells=Cells.allocate(test_rows, features),
            one_kind=np.zeros(max(rows, test_rows), np.uint32),
            tree=Tree.allocate(rows, test_rows, features),
            times_drawn=np.zeros(rows, np.uint32),
            levels=np.empty(len(self.grid), np.int64),
            answer_rows=np.empty(len(self.grid), np.int64),
            votes=np.empty((len(self.grid), test_rows)),
        )
        answers[: np.count_nonzero(wanted), test_rows:] = 0
        _fit_and_predict(subsets, samples, wanted, tries, self._setting, work, answers)


@inlined
def _lay_out(fitted: Floats, test: Floats, work: _Work) -> tuple[int, int]:
    """Take up a subset. Returns the numbers of training and of test cells."""
    cells = group_rows(fitted, work.one_kind, work.cells)
    bin_cells(work.cells, cells, work.tree.bins)
    test_cells = group_rows(test, work.one_kind, work.test_cells)
    for feature in range(len(test)):
        for cell in range(test_cells):
            row = work.test_cells.first_rows[cell]
            work.tree.test_values[feature, cell] = work.test_cells.singles[feature, row]
    return cells, test_cells


@inlined
def _draw_bootstrap(key: Key, cells: int, setting: _Setting, work: _Work) -> None:
    rows, positives, tallies = len(setting.by_class), setting.positives, work.tree.tallies
    for draw in range(rows):
        bits = derive(key, draw)
        negative = signed(bits & np.uint64(0xFFFFFFFF)) >= setting.positive_chance
        first, choices = negative * positives, positives + negative * (rows - 2 * positives)
        work.times_drawn[unsigned(first) + below(bits, choices)] += 1
    for cell in range(cells):
        tallies[cell] = 0
    for place in range(rows):
        times, work.times_drawn[place] = signed(work.times_drawn[place]), 0
        each = DRAW + POSITIVE_DRAW * (place < positives)
        tallies[work.cells.of_row[setting.by_class[place]]] += times * each + DISTINCT_ROW * (times > 0)


@inlined
def _plant(tree: Tree, cells: int, test_cells: int, key: Key) -> Node:
    drawn, tally = 0, 0
    for cell in range(cells):
        tree.members[0, unsigned(drawn)] = cell
        drawn += tree.tallies[cell] > 0
        tally += tree.tallies[cell]
    for cell in range(test_cells):
        tree.test_members[0, cell] = cell
    return Node(0, drawn, 0, test_cells, 0, tally, 0, 0, signed(key))


@inlined
def _grow_forest(
    key: Key, cells: int, test_cells: int, tries: int, levels: int, setting: _Setting, work: _Work
) -> None:
    for level in range(levels):
        for cell in range(test_cells):
            work.votes[level, cell] = 0.0
    for number in range(TREES):
        _draw_bootstrap(derive(key, 2 * number), cells, setting, work)
        root = _plant(work.tree, cells, test_cells, derive(key, 2 * number + 1))
        grow(work.tree, root, tries, work.levels[:levels], work.votes)


@inlined
def _select_levels(wanted: Flags, tries: Ints, trying: int, done: int, setting: _Setting, work: _Work) -> int:
    """List the wanted grid points that try this many features at each split, and count them."""
    levels = 0
    for point in setting.descending:
        if wanted[point] and tries[point] == trying:
            work.levels[levels] = setting.least_rows[point]
            work.answer_rows[levels] = done + count_true(wanted[:point])
            levels += 1
    return levels


@entry
def _fit_and_predict(
    subsets: Ints,
    samples: Samples,
    wanted: Flags,
    tries: Ints,
    setting: _Setting,
    work: _Work,
    answers: Floats,
) -> None:
    done = 0
    for subset in range(len(subsets)):
        cells, test_cells = _lay_out(samples.fitted[subset], samples.test[subset], work)
        key = setting.seed
        for column in subsets[subset]:
            key = derive(key, column)
        for trying in range(1, subsets.shape[1] + 1):
            levels = _select_levels(wanted[subset], tries, trying, done, setting, work)
            if levels:
                _grow_forest(key, cells, test_cells, trying, levels, setting, work)
            for level in range(levels):
                for row, cell in enumerate(work.test_cells.of_row):
                    answers[work.answer_rows[level], row] = work.votes[level, cell] / TREES
        done += count_true(wanted[subset])
