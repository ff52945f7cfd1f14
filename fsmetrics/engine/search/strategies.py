"""Search strategies. A new one is a generator, and an entry in `STRATEGIES`."""

from collections import defaultdict
from math import inf

from fsmetrics.engine.search.protocol import Batch, Proposals, SearchPath, SearchSpace, Step, Strategy
from fsmetrics.errors import counted
from fsmetrics.scoring.ranks import TIE


def _forward(path: SearchPath, space: SearchSpace, patience: int) -> Proposals:
    if space.forced:
        path.take((yield Batch(space.forced)))
    while path.misses < patience and (blocks := space.outside(path.columns, path.most)):
        path.take((yield Batch(path.columns, "add", blocks)))


def _forward_method(candidate: str, patience: int) -> str:
    return (
        f"forward selection added the best {candidate} by the inner score, "
        f"and stopped after {counted(patience, 'addition')} in a row without a gain"
    )


def _backward(path: SearchPath, space: SearchSpace, patience: int) -> Proposals:
    fitting = (column for number in space.outside(space.forced, path.most) for column in space.blocks[number])
    path.take((yield Batch(tuple(sorted([*space.forced, *fitting])))))
    fewest = 0 if space.forced else 1
    while path.misses < patience and len(blocks := space.inside(path.columns)) > fewest:
        path.take((yield Batch(path.columns, "remove", blocks)))


def _backward_method(candidate: str, patience: int) -> str:
    return (
        f"backward elimination started from every {candidate}, removed the one whose loss left the best "
        f"inner score, and stopped after {counted(patience, 'removal')} in a row that left it below its best"
    )


def _floating(path: SearchPath, space: SearchSpace, patience: int) -> Proposals:
    best_of_size: defaultdict[int, float] = defaultdict(lambda: -inf)

    def take(step: Step) -> None:
        path.take(step)
        size = len(space.inside(step.columns))
        best_of_size[size] = max(best_of_size[size], path.merit(step))

    if space.forced:
        take((yield Batch(space.forced)))
    while _additions_without_gain(path) < patience and (blocks := space.outside(path.columns, path.most)):
        take(added := (yield Batch(path.columns, "add", blocks)))
        while len(held := space.inside(path.columns)) > 2:
            step = yield Batch(path.columns, "remove", tuple(n for n in held if n != added.block))
            # Each removal sets a record for its size, so the search can't go round in circles.
            if path.merit(step) <= max(path.merit(path.steps[-1]), best_of_size[len(held) - 1]) + TIE:
                break
            take(step)


def _additions_without_gain(path: SearchPath) -> int:
    return sum(step.action == "add" for step in path.steps[path.kept :])


def _floating_method(candidate: str, patience: int) -> str:
    return (
        f"floating forward selection (Pudil et al., 1994) added the best {candidate} by the inner score, "
        "then removed earlier ones while that raised the score to a record for the smaller size, and stopped "
        f"after {counted(patience, 'addition')} in a row without a gain"
    )


STRATEGIES = {
    "forward": Strategy("Forward: add one at a time", _forward, _forward_method),
    "floating": Strategy(
        "Floating: add, and take back",
        _floating,
        _floating_method,
        effort=1.7,
        citation="Pudil, P., Novovičová, J. and Kittler, J. (1994). Floating search methods in feature selection. "
        "Pattern Recognition Letters, 15, 1119–1125.",
    ),
    "backward": Strategy(
        "Backward: start from all, and remove", _backward, _backward_method, starts_full=True
    ),
}
