"""How much memory a study or a model will take, and how much is free."""

import ctypes
import sys
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from fsmetrics.engine.settings import Settings
from fsmetrics.errors import joined
from fsmetrics.tables.dataset import Dataset

GIGABYTE = 2**30
_PROGRAM_BYTES, _WORKER_BYTES = 230 * 2**20, 120 * 2**20
_KERNEL_CACHE_BYTES = 200 * 2**20
_LOG_ROW_BYTES, _MOST_KEPT_BY_DISCOVERY = 1200, 128 * 2**20
_COPIES_OF_PREDICTIONS = 7
_COPIES_FOR_REFERENCES = 10
"""The splines have up to four terms for a feature."""
_WORTH_A_WARNING_BYTES = 2 * GIGABYTE
_MANY_LEVELS = 50


@dataclass(frozen=True)
class Memory:
    needed: float
    """Bytes at the peak, in all processes."""
    free: float
    cause: str
    """A sentence on what takes most of it, and what to do."""

    @property
    def is_heavy(self) -> bool:
        return self.needed > min(_WORTH_A_WARNING_BYTES, self.free)

    @property
    def text(self) -> str:
        return _gigabytes(self.needed)

    @property
    def warning(self) -> str:
        outlook = ", so it may well fail" if self.needed > self.free else ""
        return f"This needs about {self.text} of memory, and {_gigabytes(self.free)} is free{outlook}. {self.cause}"


def return_freed_memory() -> None:
    """glibc keeps what many small arrays have freed, where the large ones that follow can't use it."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


def expected_memory(dataset: Dataset, settings: Settings, slots: int, folds: int, log_rows: int) -> Memory:
    rows, features = len(dataset.labels), dataset.features
    workers = min(slots, folds * len(settings.classifiers))
    matrix = 8 * rows * len(features)
    # A task holds its fold as given, and scaled for each inner fold and for the refit. A worker has its own copy.
    copies = max(2.5 + 0.75 * settings.inner_folds, _COPIES_FOR_REFERENCES * bool(settings.reference_models))
    tables = matrix * (3 + workers * (copies + (workers > 1)))
    predictions = 8 * all_predictions(rows, settings) * _COPIES_OF_PREDICTIONS
    fixed = _PROGRAM_BYTES + _WORKER_BYTES * workers * (workers > 1) + _LOG_ROW_BYTES * log_rows
    fixed += min(_MOST_KEPT_BY_DISCOVERY, _LOG_ROW_BYTES * log_rows)
    if "svm" in settings.classifiers:
        fixed += workers * min(_KERNEL_CACHE_BYTES, 4 * rows**2)
    if predictions > tables:
        several = {
            "repeats": settings.repeats * (folds > 1),
            "metrics": len(settings.metrics),
            "classifiers": len(settings.classifiers),
        }
        fewer = joined([*(name for name, count in several.items() if count > 1), "rows"], "or")
        cause = f"Most is for {all_predictions(rows, settings):,} predictions. Use fewer {fewer}."
    elif blame := column_to_blame(dataset):
        cause = blame
    else:
        cause = f"It grows with the {rows:,} rows and {len(features):,} features. Use fewer of either."
    return Memory(fixed + max(tables, predictions), free_memory(), cause)


def searched_predictions(rows: int, settings: Settings) -> int:
    return (
        rows * settings.repeats * len(settings.averaging) * len(settings.classifiers) * len(settings.metrics)
    )


def all_predictions(rows: int, settings: Settings) -> int:
    baselines = len(settings.classifiers) + 1 + len(settings.rivals) + len(settings.reference_models)
    return (
        searched_predictions(rows, settings) + rows * settings.repeats * len(settings.averaging) * baselines
    )


def column_to_blame(dataset: Dataset) -> str:
    """A sentence, if one category gives much of the table's width."""
    features = dataset.features
    remedy = "keep fewer of its levels" if dataset.roles.pool_levels else "pool its rare levels"
    for column, levels in Counter(feature.column for feature in features).most_common(1):
        if levels >= max(_MANY_LEVELS, len(features) / 3):
            return (
                f"The column '{column}' has {levels:,} levels, and each is one of the {len(features):,} features. "
                f"Leave it out, or {remedy}."
            )
    return ""


def free_memory() -> float:
    """With what this process holds, and within any cap on it or on its container."""
    limits = [psutil.virtual_memory().available + psutil.Process().memory_info().rss]
    if sys.platform == "linux":
        import resource

        caps = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
        limits += [cap for cap in caps if cap != resource.RLIM_INFINITY]
        with suppress(OSError, ValueError):
            limits.append(int(Path("/sys/fs/cgroup/memory.max").read_bytes()))
    return min(limits)


def _gigabytes(size: float) -> str:
    return f"{size / GIGABYTE:,.{int(size < 10 * GIGABYTE)}f} GB"
