"""Sequential floating forward selection (Pudil, Novovicova and Kittler, 1994)."""

from collections import defaultdict
from math import inf
from typing import TYPE_CHECKING

from fsmetrics.engine.search.protocol import Batch, Proposals, SearchPath, SearchSpace, Step, Strategy
from fsmetrics.errors import counted
from fsmetrics.scoring.ranks import TIE

if TYPE_CHECKING:
    from fsmetrics.engine.settings import Settings


def _propose(path: SearchPath, space: SearchSpace, settings: "Settings") -> Proposals:
    best_of_size: defaultdict[int, float] = defaultdict(lambda: -inf)

    def take(step: Step) -> None:
        path.take(step)
        size = len(space.inside(step.columns))
        best_of_size[size] = max(best_of_size[size], path.merit(step))

    if space.forced:
        take((yield Batch(space.forced)))
    while _additions_without_gain(path) < settings.patience and (
        blocks := space.outside(path.columns, path.most)
    ):
        take(added := (yield Batch(path.columns, "add", blocks)))
        while len(held := space.inside(path.columns)) > 2:
            step = yield Batch(path.columns, "remove", tuple(n for n in held if n != added.block))
            # Each removal sets a record for its size, so the search can't go round in circles.
            if path.merit(step) <= max(path.merit(path.steps[-1]), best_of_size[len(held) - 1]) + TIE:
                break
            take(step)


def _additions_without_gain(path: SearchPath) -> int:
    return sum(step.action == "add" for step in path.steps[path.kept :])


def _method(settings: "Settings") -> str:
    return (
        f"floating forward selection (Pudil et al., 1994) added the best {settings.candidate} by the inner score, "
        "then removed earlier ones while that raised the score to a record for the smaller size, and stopped "
        f"after {counted(settings.patience, 'addition')} in a row without a gain"
    )


FLOATING = Strategy(
    "Floating: add, and take back",
    _propose,
    _method,
    effort=1.7,
    citation="Pudil, P., Novovičová, J. and Kittler, J. (1994). Floating search methods in feature selection. "
    "Pattern Recognition Letters, 15, 1119–1125.",
)
