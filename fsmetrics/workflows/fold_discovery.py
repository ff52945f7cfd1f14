"""Discovery inside a study: it runs again on each training set."""

import hashlib
import time
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from fsmetrics.arrays import Ints
from fsmetrics.discovery.features.definitions import Column
from fsmetrics.discovery.features.fitted import FittedFeatures
from fsmetrics.discovery.logs.joined import Joined
from fsmetrics.discovery.search.discover import discover_in_fold
from fsmetrics.discovery.search.size import search_size
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.engine.version import cache_key
from fsmetrics.execution.machine import slowness
from fsmetrics.execution.progress import Progress, Watch, seconds_left
from fsmetrics.records import Document, Format
from fsmetrics.storage.bundle import opened, pack
from fsmetrics.storage.task_cache import TaskCache
from fsmetrics.tables.dataset import Dataset

OPTIMISM_NOTE = (
    "Features were discovered inside each outer training set, but not again inside its inner folds. "
    "So the inner scores are optimistic; the outer scores are not."
)


@dataclass(frozen=True)
class _CachedDiscovery:
    warnings: tuple[str, ...]
    fitted: Document


_CACHED = Format("fold-discovery", "cached discovery", _CachedDiscovery)


@dataclass(frozen=True)
class LinkedLog:
    """The log behind a data set's rows."""

    joined: Joined
    settings: DiscoverySettings

    @cached_property
    def seconds(self) -> float:
        """For one training set. A search too large to finish is refused here."""
        size = search_size(self.joined, self.settings)
        size.require_feasible()
        return slowness() * size.seconds

    @cached_property
    def digest(self) -> str:
        joined = self.joined
        shape = (
            list(joined.log.dtypes.items()),
            joined.outcome_keys,
            [match.pairs for match in joined.matches],
        )
        digest = hashlib.sha256(repr((shape, self.settings)).encode() + joined.outcome_of_row.tobytes())
        starts = joined.outcomes[[joined.timing.start] if joined.timing.start else []]
        for table in (joined.log, joined.outcome, pd.concat([joined.roster, starts], axis=1)):
            digest.update(pd.util.hash_pandas_object(table).to_numpy().tobytes())
        return digest.hexdigest()


class FoldDiscoverer:
    """Called with each training set in turn. It gathers what the discoveries had to say."""

    def __init__(
        self,
        log: LinkedLog,
        dataset: Dataset,
        cache: TaskCache | None,
        watch: Watch,
        folds: int,
        threads: int = 1,
    ) -> None:
        self.log, self.dataset, self.cache, self.watch, self.folds = log, dataset, cache, watch, folds
        self.threads = threads
        self.positions = log.joined.outcomes.index.get_indexer(pd.Index(dataset.rows))
        self.fitted: list[FittedFeatures] = []
        self.warnings: list[str] = []
        self._began = time.monotonic()

    def __call__(self, train: Ints) -> pd.DataFrame:
        labels, cache = self.dataset.labels[train], self.cache
        key = cache_key(self.log.digest, self.positions[train].tobytes(), labels.tobytes())
        content = cache.read([key]).get(key) if cache else None
        if content is None:
            found = discover_in_fold(
                self.log.joined, self.log.settings, self.positions[train], labels, self._report, self.threads
            )
            header = _CACHED.write(_CachedDiscovery(found.warnings, found.fitted.to_json()))
            content = pack({"header.json": header, "values.parquet": found.values})
            if cache:
                cache.write({key: content})
        with opened(content, "header.json", _CACHED) as (cached, bundle):
            values = bundle["values.parquet"]
        self.fitted.append(FittedFeatures.from_json(cached.fitted))
        self.warnings = self.warnings or list(cached.warnings)
        # A raw column that wins is a feature already, or was left out on purpose.
        own = self.log.joined.outcomes.columns
        new = [
            item.name
            for item in self.fitted[-1].features
            if not (isinstance(item.definition, Column) and item.definition.column in own)
        ]
        if not new:  # a stored table without columns has no rows either
            return self.dataset.columns[[]]
        return values[new].iloc[self.positions].reset_index(drop=True)

    @property
    def descriptions(self) -> dict[str, str]:
        return {item.name: item.description for fitted in self.fitted for item in fitted.features}

    def _report(self, done: float) -> None:
        share = (len(self.fitted) + done) / self.folds
        left = seconds_left(self.log.seconds * self.folds, share, time.monotonic() - self._began)
        self.watch(Progress("Discovering features in each training set", share, left))
