"""The one scorer. Many searches advance in step, so that they share their fits."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from math import inf, isnan
from typing import NamedTuple, TypeAlias

import numpy as np

from fsmetrics.arrays import Flags, Floats
from fsmetrics.engine.search.protocol import Batch, Proposals, SearchPath, SearchSpace, Step, Subset
from fsmetrics.scoring.ranks import first_best

ScoreSubsets: TypeAlias = Callable[[list[Subset], Flags], Floats]
"""From subsets and a subsets-by-grid-points mask, to a row of scores (one per criterion) for each true cell."""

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
    subsets, wanted = list(numbers), np.zeros((len(numbers), points), dtype=bool)
    for own, searches in zip(members, asked.values(), strict=True):
        for point in {waiting.path.point for waiting in searches}:
            wanted[own, point] = True
    rows, scores = wanted.cumsum().reshape(wanted.shape) - 1, score(subsets, wanted)
    for own, (batch, searches) in zip(members, asked.items(), strict=True):
        for waiting in searches:
            path = waiting.path
            path.candidates_scored += len(own)
            found = scores[rows[own, path.point], path.criterion].tolist()
            winner, second = _first_two(found, path.sign)
            block = batch.blocks[winner] if batch.blocks else None
            runner_up = () if second is None else (batch.blocks[second], found[second])
            yield waiting, Step(subsets[own[winner]], batch.action, block, found[winner], *runner_up)


def _first_two(scores: list[float], sign: int) -> tuple[int, int | None]:
    """The positions of the best score and of the next."""
    merits = [-inf if isnan(score) else sign * score for score in scores]
    winner = first_best(merits)
    del merits[winner]
    if not merits:
        return winner, None
    second = first_best(merits)
    return winner, second + (second >= winner)
