"""What a search strategy is: it proposes batches of subsets, and hears the best of each."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import filterfalse
from math import isnan
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from fsmetrics.arrays import Flags, Floats
from fsmetrics.scoring.ranks import TIE, undefined_last

Subset: TypeAlias = tuple[int, ...]
"""Column numbers, ascending."""
Action: TypeAlias = Literal["add", "remove"]


@dataclass(frozen=True)
class SearchSpace:
    """What a search chooses among."""

    blocks: tuple[Subset, ...]
    """The candidates, in order. They share no column with `forced`."""
    forced: Subset = ()
    withheld: frozenset[int] = frozenset()
    """The numbers of the blocks that a screen keeps from the search."""

    @property
    def every_column(self) -> Subset:
        return tuple(sorted([*self.forced, *(column for block in self.blocks for column in block)]))

    def outside(self, subset: Subset, most: float = np.inf) -> tuple[int, ...]:
        """The numbers of the blocks that could be added without going over `most` columns."""
        taken, room = set(subset), most - len(subset)
        return tuple(
            [number for number, first, size in self._on_offer if first not in taken and size <= room]
        )

    @cached_property
    def _on_offer(self) -> list[tuple[int, int, int]]:
        return [(n, block[0], len(block)) for n, block in enumerate(self.blocks) if n not in self.withheld]

    def inside(self, subset: Subset) -> tuple[int, ...]:
        """The numbers of the blocks that could be removed."""
        taken = set(subset)
        return tuple(number for number, block in enumerate(self.blocks) if block[0] in taken)


class Batch(NamedTuple):
    """The subsets that come of adding or removing each of these blocks. Without any, it is `parent` itself."""

    parent: Subset
    action: Action = "add"
    blocks: tuple[int, ...] = ()

    def subsets(self, space: SearchSpace) -> list[Subset]:
        parent, blocks = self.parent, [space.blocks[number] for number in self.blocks]
        if self.action == "add":
            return [tuple(sorted(parent + block)) for block in blocks] or [parent]
        return [tuple(filterfalse(block.__contains__, parent)) for block in blocks] or [parent]


class Step(NamedTuple):
    """The best of a batch."""

    columns: Subset
    action: Action
    block: int | None
    """None for the subset that a search starts from."""
    score: float
    runner_up: int | None = None
    runner_up_score: float = np.nan
    candidates: str = ""
    """Where the best of them lie in ROC space, the winner first; see `packed_points`."""


@dataclass
class SearchPath:
    """The steps of one search, for one grid point and one criterion (a metric with an averaging)."""

    point: int
    criterion: int
    sign: int
    """1 if a higher score is better, or -1."""
    most: float = np.inf
    """A subset with more columns is never kept."""
    steps: list[Step] = field(default_factory=list)
    kept: int = 0
    """How many steps lead to the subset that is kept."""
    candidates_scored: int = 0
    best: float = -np.inf

    @property
    def columns(self) -> Subset:
        return self.steps[-1].columns if self.steps else ()

    @property
    def kept_columns(self) -> Subset:
        return self.steps[self.kept - 1].columns

    @property
    def misses(self) -> int:
        return len(self.steps) - self.kept if self.kept else 0

    def merit(self, step: Step) -> float:
        """Higher is better, and an undefined score is worst."""
        return -np.inf if isnan(step.score) else self.sign * step.score

    def take(self, step: Step) -> None:
        """Of equally good subsets the smallest is kept, and of those the earliest."""
        self.steps.append(step)
        if len(step.columns) > self.most:
            return
        merit = self.merit(step)
        is_leaner = not self.kept or (merit >= self.best - TIE and len(step.columns) < len(self.kept_columns))
        if is_leaner or merit > self.best + TIE:
            self.kept, self.best = len(self.steps), merit


Proposals: TypeAlias = Generator[Batch, Step, None]


@dataclass(frozen=True)
class Strategy:
    title: str
    propose: Callable[[SearchPath, SearchSpace, int], Proposals]
    """Given the patience, it yields a batch, is sent its best step, and takes that or not. It never fits or scores."""
    method: Callable[[str, int], str]
    """From what a candidate is called and the patience: its clause of the methods paragraph."""
    starts_full: bool = False
    effort: float = 1.0
    """Its fits for each of forward selection's, for the estimate."""
    citation: str = ""


STOPS = {"best": "The best inner score", "one-se": "The fewest features within one standard error"}


def keep_within_one_error(path: SearchPath, fold_scores: Floats) -> None:
    """`fold_scores` are the best subset's, one for each inner fold; NaN where the metric is undefined."""
    known = fold_scores[~np.isnan(fold_scores)]
    error = known.std(ddof=1) / np.sqrt(len(known)) if len(known) > 1 else 0
    near = [n for n, step in enumerate(path.steps) if path.merit(step) >= path.best - error - TIE]
    path.kept = 1 + min(near, key=lambda n: (len(path.steps[n].columns), -path.merit(path.steps[n])))


class Scored(NamedTuple):
    """The first axis of each is the wanted pairs of a subset and a grid point, and the next the criteria."""

    scores: Floats
    points: Floats | None = None
    """With a last axis for the false positive rate and the recall."""


ScoreSubsets: TypeAlias = Callable[[list[Subset], Flags], Scored]
"""It is given subsets, and which are wanted: subsets by grid points by criteria. Other scores may be anything."""

MOST_CANDIDATES = 40


def packed_points(points: Floats) -> str:
    """As short text, since a run has thousands of steps."""
    return b64encode((points * 0xFFFF).round().astype("<u2").tobytes()).decode()


def unpacked_points(text: str) -> Floats:
    return np.frombuffer(b64decode(text), "<u2").reshape(-1, 2) / 0xFFFF


MOST_SUBSETS = 50_000
"""Scored in one go. Hundreds of searches over thousands of features would otherwise need gigabytes."""


class _Waiting(NamedTuple):
    path: SearchPath
    proposals: Proposals


_ByBatch: TypeAlias = dict[Batch, list[_Waiting]]


def run_searches(
    paths: Sequence[SearchPath],
    propose: Callable[[SearchPath], Proposals],
    score: ScoreSubsets,
    space: SearchSpace,
    points: int = 1,
    announce: Callable[[int], None] = lambda searches: None,
) -> None:
    """Take each search to its end. `points` is the size of the grid, and `announce` hears how many are to step."""
    asked: _ByBatch = {}
    for path in paths:
        _resume(_Waiting(path, propose(path)), None, asked)
    while asked:
        this_round, asked = asked, {}
        for part in _bounded(this_round, max(1, MOST_SUBSETS // max(1, len(space.blocks)))):
            announce(sum(map(len, part.values())))
            for waiting, step in _best_steps(part, score, space, points):
                _resume(waiting, step, asked)


def _resume(waiting: _Waiting, step: Step | None, asked: _ByBatch) -> None:
    with suppress(StopIteration):
        batch = next(waiting.proposals) if step is None else waiting.proposals.send(step)
        asked.setdefault(batch, []).append(waiting)


def _bounded(asked: _ByBatch, most_batches: int) -> Iterator[_ByBatch]:
    items = list(asked.items())
    for start in range(0, len(items), most_batches):
        yield dict(items[start : start + most_batches])


def _best_steps(
    asked: _ByBatch, score: ScoreSubsets, space: SearchSpace, points: int
) -> Iterator[tuple[_Waiting, Step]]:
    """Each distinct pair of a subset and a grid point is scored once, however many searches ask for it."""
    numbers: dict[Subset, int] = {}
    members = [
        np.array([numbers.setdefault(subset, len(numbers)) for subset in batch.subsets(space)])
        for batch in asked
    ]
    criteria = 1 + max(waiting.path.criterion for searches in asked.values() for waiting in searches)
    subsets, wanted = list(numbers), np.zeros((len(numbers), points, criteria), dtype=bool)
    for own, searches in zip(members, asked.values(), strict=True):
        for waiting in searches:
            wanted[own, waiting.path.point, waiting.path.criterion] = True
    rows, scored = wanted.any(axis=2).cumsum().reshape(wanted.shape[:2]) - 1, score(subsets, wanted)
    each = [
        (own, batch, waiting) for own, batch in zip(members, asked, strict=True) for waiting in asked[batch]
    ]
    cells, found = np.zeros(shape := (len(each), max(map(len, members))), np.intp), np.full(shape, np.nan)
    for place, (own, _, (path, _)) in enumerate(each):
        cells[place, : len(own)] = own_cells = rows[own, path.point]
        found[place, : len(own)] = scored.scores[own_cells, path.criterion]
    merits = found * np.array([[waiting.path.sign] for *_, waiting in each])
    winners, seconds = _first_two(undefined_last(merits))
    merits[np.arange(len(each)), winners] = np.inf
    orders = None if scored.points is None else (-merits).argsort(axis=1, kind="stable")
    for place, (own, batch, waiting) in enumerate(each):
        waiting.path.candidates_scored += len(own)
        winner, second, places = winners[place], seconds[place], ""
        block = batch.blocks[winner] if batch.blocks else None
        runner_up, its_score = (
            (batch.blocks[second], found.item(place, second)) if len(own) > 1 else (None, np.nan)
        )
        if scored.points is not None and orders is not None:
            shown = cells[place, orders[place, : min(len(own), MOST_CANDIDATES)]]
            places = packed_points(scored.points[shown, waiting.path.criterion])
        yield (
            waiting,
            Step(
                subsets[own[winner]],
                batch.action,
                block,
                found.item(place, winner),
                runner_up,
                its_score,
                places,
            ),
        )


def _first_two(merits: Floats) -> tuple[list[int], list[int]]:
    """For each search: the earliest position that ties with the best, and the same among the rest."""
    winners = (merits >= merits.max(axis=1, keepdims=True) - TIE).argmax(axis=1)
    is_other = np.arange(merits.shape[1]) != winners[:, None]
    next_best = merits.max(axis=1, keepdims=True, where=is_other, initial=-np.inf)
    return winners.tolist(), (is_other & (merits >= next_best - TIE)).argmax(axis=1).tolist()
