"""Backward elimination with patience."""

from typing import TYPE_CHECKING

from fsmetrics.engine.search.protocol import Batch, Proposals, SearchPath, SearchSpace, Strategy
from fsmetrics.errors import counted

if TYPE_CHECKING:
    from fsmetrics.engine.settings import Settings


def _propose(path: SearchPath, space: SearchSpace, settings: "Settings") -> Proposals:
    fitting = (column for number in space.outside(space.forced, path.most) for column in space.blocks[number])
    path.take((yield Batch(tuple(sorted([*space.forced, *fitting])))))
    fewest = 0 if space.forced else 1
    while path.misses < settings.patience and len(blocks := space.inside(path.columns)) > fewest:
        path.take((yield Batch(path.columns, "remove", blocks)))


def _method(settings: "Settings") -> str:
    return (
        f"backward elimination started from every {settings.candidate}, removed the one whose loss left the best "
        f"inner score, and stopped after {counted(settings.patience, 'removal')} in a row that left it below its best"
    )


BACKWARD = Strategy("Backward: start from all, and remove", _propose, _method, starts_full=True)
