"""Forward selection with patience. Many searches advance in step, so that they share their fits."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.scoring.ranks import TIE, first_best, undefined_last

Subset: TypeAlias = tuple[int, ...]
"""Column numbers, ascending."""

ScoreSubsets: TypeAlias = Callable[[list[Subset], Flags], Floats]
"""From subsets and a subsets-by-grid-points mask, to a row of scores (one per criterion) for each true cell."""

MOST_SUBSETS = 50_000
"""Scored in one go. Hundreds of searches over thousands of features would otherwise need gigabytes."""


class Step(NamedTuple):
    block: int | None
    """The candidate added, or None for the forced columns that a search starts from."""
    score: float
    runner_up: int | None = None
    runner_up_score: float = np.nan


@dataclass
class Search:
    """One path, for one grid point and one criterion (a metric with an averaging)."""

    point: int
    criterion: int
    sign: int
    """1 if a higher score is better, or -1."""
    steps: list[Step] = field(default_factory=list)
    kept: int = 0
    """How many steps lead to the best subset."""
    columns: Subset = ()
    kept_columns: Subset = ()
    candidates_scored: int = 0
    best: float = -np.inf

    @property
    def misses(self) -> int:
        return len(self.steps) - self.kept

    def take(self, step: Step, columns: Subset) -> None:
        self.steps.append(step)
        self.columns = columns
        if self.kept == 0 or self.sign * step.score > self.best + TIE:
            self.kept, self.kept_columns = len(self.steps), columns
            self.best = -np.inf if np.isnan(step.score) else self.sign * step.score


def run_searches(
    searches: Sequence[Search],
    score: ScoreSubsets,
    blocks: Sequence[Subset],
    patience: int,
    forced: Subset = (),
    points: int = 1,
    announce: Callable[[list[Search]], None] = lambda batch: None,
) -> None:
    """Take each search to its end. `blocks` are the candidates in order, and share no column with `forced`.

    `points` is the size of the grid. `announce` hears which searches are about to take a step.
    """
    if forced:
        table = _ScoreTable(searches, [np.zeros(1, dtype=np.int64)] * len(searches), [forced], points, score)
        for number, search in enumerate(searches):
            search.take(Step(None, float(table.scores_of(number)[0])), forced)
            search.candidates_scored += 1
    all_columns = len(forced) + sum(map(len, blocks))
    while live := [s for s in searches if s.misses < patience and len(s.columns) < all_columns]:
        for batch in _batches(live, max(1, MOST_SUBSETS // len(blocks))):
            announce(batch)
            _advance(batch, score, blocks, points)


def _batches(searches: list[Search], most_parents: int) -> Iterator[list[Search]]:
    """Searches that stand at the same subset stay together."""
    by_parent: dict[Subset, list[Search]] = {}
    for search in searches:
        by_parent.setdefault(search.columns, []).append(search)
    groups = list(by_parent.values())
    for start in range(0, len(groups), most_parents):
        yield [search for group in groups[start : start + most_parents] for search in group]


def _advance(searches: list[Search], score: ScoreSubsets, blocks: Sequence[Subset], points: int) -> None:
    numbers: dict[Subset, int] = {}
    candidates: dict[Subset, list[int]] = {}
    children: dict[Subset, Ints] = {}
    for parent in dict.fromkeys(search.columns for search in searches):
        taken = set(parent)
        candidates[parent] = [number for number, block in enumerate(blocks) if block[0] not in taken]
        grown = (tuple(sorted(parent + blocks[number])) for number in candidates[parent])
        children[parent] = np.array([numbers.setdefault(subset, len(numbers)) for subset in grown])
    subsets = list(numbers)
    table = _ScoreTable(searches, [children[search.columns] for search in searches], subsets, points, score)
    for number, search in enumerate(searches):
        offered, scores = candidates[search.columns], table.scores_of(number)
        merits = undefined_last(search.sign * scores)
        winner = first_best(merits)
        step = Step(offered[winner], float(scores[winner]))
        if len(offered) > 1:
            second = first_best(np.concatenate([merits[:winner], merits[winner + 1 :]]))
            second += second >= winner
            step = Step(step.block, step.score, offered[second], float(scores[second]))
        search.candidates_scored += len(offered)
        search.take(step, subsets[children[search.columns][winner]])


class _ScoreTable:
    """Scores each distinct pair of a subset and a grid point once, however many searches ask for it."""

    def __init__(
        self,
        searches: Sequence[Search],
        asked: list[Ints],
        subsets: list[Subset],
        points: int,
        score: ScoreSubsets,
    ) -> None:
        self.searches, self.asked, self.points = searches, asked, points
        wanted = np.zeros((len(subsets), points), dtype=bool)
        for search, numbers in zip(searches, asked, strict=True):
            wanted[numbers, search.point] = True
        self.cells = np.flatnonzero(wanted)
        self.scores = score(subsets, wanted)

    def scores_of(self, number: int) -> Floats:
        search = self.searches[number]
        rows = self.cells.searchsorted(self.asked[number] * self.points + search.point)
        return self.scores[rows, search.criterion]
