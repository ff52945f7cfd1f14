"""Get every search's result that some folds need: take what the cache has, and compute the rest."""

import json
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import Protocol
from weakref import WeakValueDictionary

import numpy as np

from fsmetrics.engine.cv.study import OuterFold
from fsmetrics.engine.models.calibration import Recalibration
from fsmetrics.engine.search.protocol import Step
from fsmetrics.engine.settings import Settings
from fsmetrics.engine.tasks import Search, SearchResult, searches_of
from fsmetrics.engine.version import cache_key
from fsmetrics.execution.executors import Cancelled, Executor
from fsmetrics.execution.grouping import PlannedTask, plan_tasks
from fsmetrics.execution.machine import learn, search_slowness
from fsmetrics.execution.progress import Progress, Watch, seconds_left
from fsmetrics.execution.workers import POLL_SECONDS


class Cache(Protocol):
    @property
    def writes_by_others(self) -> int: ...

    def read(self, keys: Iterable[str]) -> dict[str, bytes]: ...

    def write(self, entries: Mapping[str, bytes]) -> None: ...


def search_keys(
    fold_digest: str, settings: Settings, classifier: str, searches: Collection[Search]
) -> dict[Search, str]:
    """A key holds all that a search depends on. It names the grid point by its values, so grids share what they can."""
    grid, metrics = settings.grid_of(classifier), {search.metric for search in searches}
    common = {name: cache_key(fold_digest, classifier, settings.for_search(name)) for name in metrics}
    return {search: cache_key(common[search.metric], grid[search.point], search[1:]) for search in searches}


def result_bytes(result: SearchResult) -> bytes:
    header = vars(result) | {"probabilities": None}
    return json.dumps(header).encode() + b"\n" + result.probabilities.tobytes()


def result_from(body: bytes) -> SearchResult:
    header, _, numbers = body.partition(b"\n")
    stored = json.loads(header)
    steps = tuple(Step(tuple(columns), *rest) for columns, *rest in stored["steps"])
    arrays = {
        "steps": steps,
        "effects": tuple(stored["effects"]),
        "rule": tuple(stored["rule"]),
        "probabilities": np.frombuffer(numbers),
    }
    line = stored["recalibration"]
    return SearchResult(**stored | arrays | {"recalibration": line and Recalibration(*line)})


_under_way: WeakValueDictionary[tuple[str, ...], threading.Lock] = WeakValueDictionary()
_under_way_lock = threading.Lock()
_LEAST_SECONDS = 1e-3


class Execution:
    """The searches of some folds, from the plan to their results."""

    def __init__(
        self, settings: Settings, folds: Sequence[OuterFold], executor: Executor, cache: Cache | None
    ) -> None:
        self.settings, self.folds, self.executor, self.cache = settings, folds, executor, cache
        self.plan = plan_tasks(folds, self.settings, executor.slots)
        self.results: dict[tuple[str, int, int], dict[Search, SearchResult]] = {
            planned.place: {} for planned in self.plan
        }
        self._efforts: list[tuple[int, float]] = []
        self._timings: list[tuple[str, float, float]] = []
        self._slowness = search_slowness(settings)
        self._costs: dict[int, float] = {}
        """The expected seconds of each task that the cache could not supply, by its position."""
        self._unfinished: set[int] = set()
        self._shares = [0.0] * len(self.plan)
        self._stopping = threading.Event()
        self._others_writes = cache.writes_by_others if cache else 0
        # Many tasks share a fold, and building its matrix for each would hold up a large cluster.
        by_place = {(fold.repeat, fold.number): fold for fold in folds}
        self._arrays = lru_cache(executor.slots)(lambda *place: by_place[place].arrays())

    def run(
        self,
        watch: Watch,
        on_finished: Callable[[list[str]], None] | None = None,
        meanwhile: Callable[[], None] | None = None,
    ) -> None:
        """Fill `results`. While work remains, `on_finished` hears of each longer list of finished classifiers."""
        for name in self.settings.fitted:
            searches = searches_of(self.settings, name)
            whole = [PlannedTask(name, fold, searches) for fold in self.folds]
            self._take_cached(whole, lambda: watch(Progress("Looking for finished work")))
        for number, planned in enumerate(self.plan):
            if (missing := self._still_missing(planned)).searches:
                self._costs[number] = max(missing.seconds(self.settings), _LEAST_SECONDS)
        self._unfinished, waiting = set(self._costs), deque(self._costs)
        began, shown = time.monotonic(), 0
        lanes: set[Future[None]] = set()
        with ThreadPoolExecutor(len(self.plan)) as threads:
            try:
                while unfinished := sorted(self._unfinished):
                    # A cluster may have grown since the last look.
                    for _ in range(min(len(waiting), self.executor.slots - len(lanes))):
                        lanes.add(threads.submit(self._work_through, waiting))
                    busy = [self.plan[number].classifier for number in unfinished]
                    finished = [name for name in self.settings.classifiers if name not in busy]
                    if on_finished and len(finished) > shown:
                        shown = len(finished)
                        on_finished(finished)
                    watch(self._progress(busy[0], time.monotonic() - began))
                    if meanwhile:
                        meanwhile()
                        meanwhile = None
                    ended, lanes = wait(lanes, POLL_SECONDS, FIRST_COMPLETED)
                    for lane in ended:
                        lane.result()
            finally:
                self._stopping.set()
        if self.cache is not None and self.executor.is_local:
            learn(self.settings, self._timings)

    def _progress(self, classifier: str, elapsed: float) -> Progress:
        costs = {n: cost * self._slowness[self.plan[n].classifier] for n, cost in self._costs.items()}
        total = sum(costs.values())
        share = sum(self._shares[number] * cost for number, cost in costs.items()) / total
        doing = "selecting features" if classifier in self.settings.classifiers else "tuning"
        stage = f"{self.settings.classifier(classifier).title}: {doing}"
        return Progress(stage, share, seconds_left(total / self.executor.slots, share, elapsed))

    @property
    def effort(self) -> tuple[int, float]:
        """The fits computed so far, and their CPU seconds."""
        return sum(fits for fits, _ in self._efforts), sum((seconds for _, seconds in self._efforts), 0.0)

    def _keys(self, planned: PlannedTask) -> dict[Search, str]:
        return search_keys(planned.fold.digest, self.settings, planned.classifier, planned.searches)

    def _take_cached(self, plan: Sequence[PlannedTask], tick: Callable[[], None]) -> None:
        """In one visit, as opening the cache takes longer than reading it."""
        if self.cache is None:
            return
        wanted: dict[str, list[tuple[PlannedTask, Search]]] = defaultdict(list)
        for planned in plan:
            tick()
            for search, key in self._keys(self._still_missing(planned)).items():
                wanted[key].append((planned, search))
        for key, body in self.cache.read(wanted).items():
            for planned, search in wanted[key]:
                self.results[planned.place][search] = result_from(body)

    def _still_missing(self, planned: PlannedTask) -> PlannedTask:
        found = self.results[planned.place]
        return replace(planned, searches=tuple(search for search in planned.searches if search not in found))

    def _work_through(self, waiting: deque[int]) -> None:
        while not self._stopping.is_set():
            try:
                number = waiting.popleft()
            except IndexError:
                return
            self._complete(number)

    def _complete(self, number: int) -> None:
        planned, began = self.plan[number], time.monotonic()
        expected = self._costs[number] * self._slowness[planned.classifier]

        def report(share: float) -> None:
            """A search counts its steps, of which the first are quickest, so the clock holds it back."""
            self._check_stop()
            self._shares[number] = max(
                min(share, (time.monotonic() - began) / expected), self._shares[number]
            )

        keys = self._keys(planned)
        with self._alone_on(tuple(keys.values())):
            if self.cache is not None and self.cache.writes_by_others != self._others_writes:
                self._take_cached([planned], self._check_stop)
            if (missing := self._still_missing(planned)).searches:
                task = missing.task(self.settings, self._arrays(planned.fold.repeat, planned.fold.number))
                done = self.executor.run(task, report, self._costs[number])
                found = dict(zip(missing.searches, done.results, strict=True))
                if self.cache is not None:
                    self.cache.write({keys[search]: result_bytes(result) for search, result in found.items()})
                self.results[planned.place].update(found)
                self._efforts.append((done.fits, done.seconds))
                self._timings.append((planned.classifier, self._costs[number], done.seconds))
        self._shares[number] = 1.0
        self._unfinished.remove(number)

    @contextmanager
    def _alone_on(self, keys: tuple[str, ...]) -> Iterator[None]:
        """While one run computes a task, an identical run waits, and then finds it in the cache."""
        with _under_way_lock:
            lock = _under_way.setdefault(keys, threading.Lock())
        while not lock.acquire(timeout=POLL_SECONDS):
            self._check_stop()
        try:
            yield
        finally:
            lock.release()

    def _check_stop(self) -> None:
        if self._stopping.is_set():
            raise Cancelled
