"""The random forest: scikit-learn's method, with random draws of its own.

Invariant: a tree's draws depend on the seed, the subset's columns and the tree's number alone. So they are the same
for every grid point and batch, and whether the tree grows on bitsets or on histograms.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.jit import entry, inlined
from fsmetrics.kernels.base import CompiledFitter, count_true
from fsmetrics.kernels.protocol import TREES, GridPoint
from fsmetrics.kernels.simd.integers import Indices, signed, unsigned
from fsmetrics.kernels.simd.lanes import choose
from fsmetrics.kernels.simd.memory import store
from fsmetrics.kernels.simd.vectors import WIDTH, padded
from fsmetrics.kernels.simd.words import lane_numbers
from fsmetrics.kernels.smote.sampling import SampledBatch, take_up
from fsmetrics.kernels.split import Split
from fsmetrics.kernels.trees.bitset_trees import TREES_AT_ONCE, Growth, grow_together, plant_root
from fsmetrics.kernels.trees.bitsets import Bitsets, number_cuts
from fsmetrics.kernels.trees.gini import DISTINCT_ROW, NEW_DRAW, POSITIVE_DRAW
from fsmetrics.kernels.trees.random_tree import STRIDE, Key, below, derive, grow, mix
from fsmetrics.kernels.trees.tree import (
    Grid,
    Layout,
    Tree,
    check_rows,
    clear_votes,
    lay_out,
    plant,
    select_levels,
    write_answers,
)

_Small: TypeAlias = tuple[Bitsets, Growth]


class _Setting(NamedTuple):
    seed: Key
    by_class: Indices
    """The fitted rows, positives first."""
    positives: int
    positive_chance: int
    """Of a bootstrap draw, out of 2 ** 32. Like scikit-learn, the forest applies weights by drawing."""


class _Work(NamedTuple):
    layout: Layout
    tree: Tree
    features: Indices
    cell_of_place: Indices
    """In the order of `by_class`."""
    next_tallies: Ints
    """What the next draw of each of those rows adds."""
    drawn: Ints


def features_per_split(max_features: Any, features: int) -> int:
    return max(1, int(math.sqrt(features) if max_features == "sqrt" else max_features * features))


class ForestFitter(CompiledFitter):
    def __init__(self, grid: Sequence[GridPoint], split: Split) -> None:
        super().__init__(grid, split)
        labels, weights = split.fitted_labels, split.weights
        check_rows(len(labels))
        self._least_rows = np.array([point["min_samples_split"] for point in grid], np.int64)
        self._setting = _Setting(
            seed=np.uint64(split.seed),
            by_class=np.argsort(~labels, kind="stable").astype(np.uint32),
            positives=int(labels.sum()),
            positive_chance=round(weights[labels].sum() / weights.sum() * 2**32),
        )

    def _predict(self, batch: SampledBatch, wanted: Flags, answers: Floats) -> None:
        rows, test_rows, features = len(self.split.fitted_labels), len(self.split.test), len(batch.fitted)
        tries = [features_per_split(point["max_features"], features) for point in self.grid]
        grid = Grid(
            np.array(tries, np.int64), self._least_rows, np.argsort(-self._least_rows).astype(np.int64)
        )
        work = _Work(
            layout=Layout.allocate(rows, test_rows, features, len(self.grid)),
            tree=Tree.allocate(rows, test_rows, features, len(self.grid)),
            features=np.empty(features, np.uint32),
            cell_of_place=np.empty(rows, np.uint32),
            next_tallies=np.empty(rows, np.int64),
            drawn=np.empty(padded(rows), np.int64)[:rows],
        )
        answers[: np.count_nonzero(wanted), test_rows:] = 0
        small = Bitsets.allocate(features, self._setting.positives), Growth.allocate()
        _fit_and_predict(batch, wanted, grid, self._setting, work, small, answers)


@inlined
def _draw_bootstrap(key: Key, setting: _Setting, drawn: Ints) -> None:
    rows, positives = len(drawn), setting.positives
    keys = (lane_numbers() + 1) * STRIDE + key
    for draw in range(0, rows, WIDTH):
        bits, keys = mix(keys), keys + STRIDE * unsigned(WIDTH)
        is_positive = bits & 0xFFFFFFFF < setting.positive_chance
        places = choose(is_positive, below(bits, positives), below(bits, rows - positives) + positives)
        store(drawn, draw, places)


@inlined
def _tally_bootstrap(cells: int, positives: int, work: _Work) -> None:
    tallies = work.tree.histograms.cell_tallies
    for place in range(len(work.drawn)):
        work.next_tallies[place] = NEW_DRAW + POSITIVE_DRAW * (place < positives)
    for cell in range(cells):
        tallies[cell] = 0
    for draw in range(len(work.drawn)):
        place = unsigned(work.drawn[draw])
        tally = work.next_tallies[place]
        work.next_tallies[place] = tally & ~DISTINCT_ROW
        tallies[work.cell_of_place[place]] += tally


class _Forest(NamedTuple):
    key: Key
    cells: int
    test_cells: int
    tries: int
    least_rows: Ints


@inlined
def _draw_tree(forest: _Forest, number: int, setting: _Setting, work: _Work) -> int:
    """Returns the key of its root."""
    _draw_bootstrap(derive(forest.key, 2 * number), setting, work.drawn)
    return signed(derive(forest.key, 2 * number + 1))


@inlined
def _grow_on_bitsets(forest: _Forest, setting: _Setting, work: _Work, small: _Small) -> int:
    """Returns a bit for each tree that it grew."""
    (sets, growth), grown, roots = small, 0, 0
    if not number_cuts(work.tree.histograms.bins, forest.cells, work.cell_of_place, forest.test_cells, sets):
        return 0
    for number in range(TREES):
        path = _draw_tree(forest, number, setting, work)
        if plant_root(sets, growth, roots, path, work.drawn, setting.positives, forest.test_cells):
            grown, roots = grown | 1 << number, roots + 1
        if roots == TREES_AT_ONCE or number == TREES - 1:
            grow_together(sets, growth, work.tree, roots, forest.test_cells, forest.tries, forest.least_rows)
            roots = 0
    return grown


@inlined
def _grow_forest(forest: _Forest, setting: _Setting, work: _Work, small: _Small) -> None:
    clear_votes(work.tree, len(forest.least_rows), forest.test_cells)
    grown = _grow_on_bitsets(forest, setting, work, small)
    for number in range(TREES):
        if not grown >> number & 1:
            path = _draw_tree(forest, number, setting, work)
            _tally_bootstrap(forest.cells, setting.positives, work)
            waiting = plant(work.tree, forest.cells, forest.test_cells, path)
            grow(work.tree, waiting, work.features, forest.tries, forest.least_rows)


@entry
def _fit_and_predict(
    batch: SampledBatch,
    wanted: Flags,
    grid: Grid,
    setting: _Setting,
    work: _Work,
    small: _Small,
    answers: Floats,
) -> None:
    done = 0
    for subset in range(len(wanted)):
        take_up(batch, subset)
        cells, test_cells = lay_out(batch.fitted, batch.test, work.layout, work.tree)
        for place in range(len(setting.by_class)):
            work.cell_of_place[place] = work.layout.cells.of_row[setting.by_class[place]]
        key = setting.seed
        for column in batch.held:
            key = derive(key, column)
        for tries in range(1, len(batch.fitted) + 1):
            levels = select_levels(grid, tries, wanted[subset], done, work.layout)
            if levels:
                forest = _Forest(key, cells, test_cells, tries, work.layout.levels[:levels])
                _grow_forest(forest, setting, work, small)
                write_answers(work.layout, work.tree, levels, TREES, answers)
        done += count_true(wanted[subset])
