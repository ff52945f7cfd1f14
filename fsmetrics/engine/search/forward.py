"""Forward selection with patience."""

from typing import TYPE_CHECKING

from fsmetrics.engine.search.protocol import Batch, Proposals, SearchPath, SearchSpace, Strategy
from fsmetrics.errors import counted

if TYPE_CHECKING:
    from fsmetrics.engine.settings import Settings


def _propose(path: SearchPath, space: SearchSpace, settings: "Settings") -> Proposals:
    if space.forced:
        path.take((yield Batch(space.forced)))
    while path.misses < settings.patience and (blocks := space.outside(path.columns, path.most)):
        path.take((yield Batch(path.columns, "add", blocks)))


def _method(settings: "Settings") -> str:
    return (
        f"forward selection added the best {settings.candidate} by the inner score, "
        f"and stopped after {counted(settings.patience, 'addition')} in a row without a gain"
    )


FORWARD = Strategy("Forward: add one at a time", _propose, _method)
