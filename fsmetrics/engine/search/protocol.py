"""What a search strategy is: it proposes batches of subsets, and hears the best of each."""

from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from itertools import filterfalse
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.scoring.ranks import TIE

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
