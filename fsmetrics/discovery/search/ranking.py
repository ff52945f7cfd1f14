"""Score candidates, and keep the best that are not near-copies of each other."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from dataclasses import dataclass, field
from heapq import heappop, heappush
from threading import Lock
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from fsmetrics.arrays import Floats
from fsmetrics.discovery.deferred import kernel
from fsmetrics.discovery.features.computing import Computer
from fsmetrics.discovery.features.definitions import Definition
from fsmetrics.discovery.search.scoring import (
    Line,
    Standardised,
    Target,
    dot,
    fit_line,
    interpretability,
    standardise,
)
from fsmetrics.discovery.settings import DiscoverySettings

Item = TypeVar("Item")
Result = TypeVar("Result")

_NEAR_COPY = 0.999
# Sketches only say which pairs to compare in full. To miss a near-copy, one would have to
# overstate a squared distance 20 times, which 64 random sums practically never do.
_SKETCH_LENGTH = 64
_ALIKE_SKETCHES = 0.98
_CELLS_KEPT = 12_000_000


@dataclass(eq=False, slots=True)
class RatedFeature:
    definition: Definition
    line: Line
    interpretability: float
    score: float
    sketch: Floats
    aliases: list[Definition] = field(default_factory=list)


class _BestValues:
    """The values of the best candidates so far, since choosing winners asks for them again. For any thread."""

    def __init__(self, rows: int) -> None:
        self._room, self._lock = _CELLS_KEPT // rows, Lock()
        self._by_score: list[tuple[float, int, RatedFeature]] = []
        self.of: dict[RatedFeature, Floats] = {}

    def offer(self, item: RatedFeature, values: Floats) -> None:
        with self._lock:
            self.of[item] = values
            heappush(self._by_score, (item.score, id(item), item))
            if len(self.of) > self._room:
                del self.of[heappop(self._by_score)[-1]]


class Ranker:
    def __init__(
        self, computer: Computer, target: Target, settings: DiscoverySettings, threads: int = 1
    ) -> None:
        self._computer, self._target, self._settings, self._threads = computer, target, settings, threads
        random, rows = np.random.default_rng(0), len(target.values)
        slots, signs = random.permutation(rows) % _SKETCH_LENGTH, random.choice([1, 0], rows)
        self._sketch_slots = (2 * slots + signs).astype(np.uint8)
        self._best_values = _BestValues(rows)

    def in_batches(
        self, work: Callable[["Ranker", Item], Result], items: Sequence[Item], size: int
    ) -> Generator[list[Result], None, None]:
        """Each batch's results, in order. Neighbours share their groups, so a batch stays on one thread."""

        def do_batch(start: int) -> list[Result]:
            twin = copy(self)
            twin._computer = self._computer.for_a_thread()
            return [work(twin, item) for item in items[start : start + size]]

        pool = ThreadPoolExecutor(self._threads)
        try:
            yield from (pool.map if self._threads > 1 else map)(do_batch, range(0, len(items), size))
        finally:
            pool.shutdown(cancel_futures=True)

    def score(self, definition: Definition) -> RatedFeature | None:
        """None for a constant."""
        feature = self._standardised(definition)
        if feature is None:
            return None
        line = fit_line(feature, self._target)
        ease = interpretability(definition, self._settings, self._computer.data.outcome_keys)
        sketch = _sketch(feature.values, self._sketch_slots)
        score = line.predictiveness * ease**self._settings.interpretability_power
        item = RatedFeature(definition, line, ease, score, sketch / (np.linalg.norm(sketch) or 1.0))
        self._best_values.offer(item, feature.values)
        return item

    def best(
        self, scored: Sequence[RatedFeature], keep: int, earlier: Sequence[RatedFeature] = ()
    ) -> list[RatedFeature]:
        """The `keep` best. A near-copy of a better one, or of a better earlier winner, becomes its alias."""
        kept: list[RatedFeature] = []
        originals: list[tuple[RatedFeature, Floats]] = []
        for item in sorted([*earlier, *scored], key=best_first):
            if item in earlier:
                originals.append((item, self.values(item)))
            elif original := self._original_of(item, originals):
                original.aliases += [item.definition, *item.aliases]
            elif len(kept) < keep:
                kept.append(item)
                originals.append((item, self.values(item)))
        return kept

    def _original_of(
        self, item: RatedFeature, originals: Sequence[tuple[RatedFeature, Floats]]
    ) -> RatedFeature | None:
        alike = [pair for pair in originals if not 0 < abs(pair[0].sketch @ item.sketch) < _ALIKE_SKETCHES]
        if not alike:
            return None
        own = self.values(item)
        return next((other for other, values in alike if abs(dot(own, values)) > _NEAR_COPY * len(own)), None)

    def values(self, item: RatedFeature) -> Floats:
        """Standardised. They may be shared, and are not to be changed."""
        if (kept := self._best_values.of.get(item)) is not None:
            return kept
        feature = self._standardised(item.definition)
        assert feature is not None
        return feature.values

    def _standardised(self, definition: Definition) -> Standardised | None:
        return standardise(self._computer.per_outcome(definition))


@kernel()
def _sketch(values: Floats, slots: NDArray[np.uint8]) -> Floats:
    """Sums of the values, in which those with an odd slot count against."""
    sums, sketch = np.zeros(2 * _SKETCH_LENGTH), np.empty(_SKETCH_LENGTH)
    for row in range(len(values)):
        sums[slots[row]] += values[row]
    for place in range(_SKETCH_LENGTH):
        sketch[place] = sums[2 * place] - sums[2 * place + 1]
    return sketch


def best_first(item: RatedFeature) -> tuple[float, float]:
    # Rounding leaves exact copies tied, so that the plainer or the earlier one wins.
    return -round(float(item.score), 10), -item.interpretability
