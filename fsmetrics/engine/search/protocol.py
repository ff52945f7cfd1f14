"""What a search strategy is: it proposes batches of subsets, and hears the best of each."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import filterfalse
from math import inf, isnan
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from fsmetrics.arrays import Flags, Floats
from fsmetrics.scoring.ranks import TIE, first_best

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
        fitting = [n for n, block in enumerate(self.blocks) if block[0] not in taken and len(block) <= room]
        return tuple([n for n in fitting if n not in self.withheld] if self.withheld else fitting)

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
        return -np.inf if np.isnan(step.score) else self.sign * step.score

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
    for own, (batch, searches) in zip(members, asked.items(), strict=True):
        for waiting in searches:
            path = waiting.path
            path.candidates_scored += len(own)
            cells = rows[own, path.point]
            found = (scores := scored.scores[cells, path.criterion]).tolist()
            winner, second = _first_two(found, path.sign)
            block = batch.blocks[winner] if batch.blocks else None
            runner_up, its_score = (None, np.nan) if second is None else (batch.blocks[second], found[second])
            losses = -path.sign * scores
            losses[winner] = -inf
            shown = cells[losses.argsort(kind="stable")[:MOST_CANDIDATES]]
            places = "" if scored.points is None else packed_points(scored.points[shown, path.criterion])
            yield (
                waiting,
                Step(subsets[own[winner]], batch.action, block, found[winner], runner_up, its_score, places),
            )


def _first_two(scores: list[float], sign: int) -> tuple[int, int | None]:
    """The positions of the best score and of the next."""
    merits = [-inf if isnan(score) else sign * score for score in scores]
    winner = first_best(merits)
    del merits[winner]
    if not merits:
        return winner, None
    second = first_best(merits)
    return winner, second + (second >= winner)
