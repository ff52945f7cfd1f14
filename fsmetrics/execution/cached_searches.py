"""A search's key and bytes in the task cache."""

import json
from collections.abc import Iterable, Mapping
from typing import Protocol

import numpy as np

from fsmetrics.engine.search.protocol import Step
from fsmetrics.engine.settings import Settings
from fsmetrics.engine.tasks import Search, SearchResult
from fsmetrics.engine.version import cache_key
from fsmetrics.scoring.metrics import AT_CAPACITY


class Cache(Protocol):
    @property
    def writes_by_others(self) -> int: ...

    def read(self, keys: Iterable[str]) -> dict[str, bytes]: ...

    def write(self, entries: Mapping[str, bytes]) -> None: ...


def search_keys(
    fold_digest: str, settings: Settings, classifier: str, searches: Iterable[Search]
) -> dict[Search, str]:
    """A key holds all that a task is given. It names the grid point by its values, so grids share what they can."""
    grid, common = settings.grid_of(classifier), cache_key(fold_digest, classifier, settings.for_search())
    capacities = {AT_CAPACITY: settings.capacity}
    return {s: cache_key(common, grid[s.point], s[1:], capacities.get(s.metric)) for s in searches}


def result_bytes(result: SearchResult) -> bytes:
    header: list[object] = [
        result.steps,
        result.kept,
        result.fits_requested,
        len(result.uncorrected),
        result.effects,
    ]
    header.append(result.features_used)
    corrected = b"" if result.probabilities is result.uncorrected else result.probabilities.tobytes()
    return json.dumps(header).encode() + b"\n" + result.uncorrected.tobytes() + corrected


def result_from(body: bytes) -> SearchResult:
    header, _, numbers = body.partition(b"\n")
    stored, kept, fits, rows, effects, used = json.loads(header)
    values, steps = np.frombuffer(numbers).reshape(-1, rows), (Step(tuple(c), *rest) for c, *rest in stored)
    return SearchResult(tuple(steps), kept, fits, values[-1], values[0], tuple(effects), used)
