"""This machine's speed beside the cost model's, and which kernels it has compiled. Only estimates depend on it."""

import json
import platform
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np

from fsmetrics import paths
from fsmetrics.engine.backends import has_kernels
from fsmetrics.engine.baselines import OF_REFERENCES
from fsmetrics.engine.models.speeds import rarer_rows
from fsmetrics.engine.settings import Settings
from fsmetrics.engine.tasks import Task
from fsmetrics.engine.version import engine_version
from fsmetrics.files import json_bytes, private_folder, write_whole
from fsmetrics.kernels.split import FEW_ROWS

_PROBE_SECONDS = 0.00092
"""What the probe takes on a machine whose searches take what the cost model says."""
_LEAST_TO_LEARN_FROM = 0.5
"""Seconds. A shorter search is mostly overhead."""
_WEIGHT_OF_LATEST = 0.5
_SANE = (0.05, 50.0)
_SMOTE_COMPILING_SECONDS, _USUAL_COMPILING_SECONDS = 4.0, 5.0
_COMPILING_SECONDS = {"nb": 1.0, "ridge": 1.0, "svm": 7.0, "rf": 10.0}


@cache
def slowness() -> float:
    """From a hundredth of a second of mixed work. The fastest round is the one that nothing interrupted."""
    numbers, rounds = np.sin(np.arange(20_000.0)), []
    for _ in range(12):
        began = time.perf_counter()
        np.exp(numbers).argsort(kind="stable")
        sum(number * number for number in range(10_000))
        rounds.append(time.perf_counter() - began)
    return min(rounds) / _PROBE_SECONDS


def search_slowness(settings: Settings) -> dict[str, float]:
    """For each classifier: what its past searches here took over what was expected, or else the probe's figure."""
    known = _learnt()
    return {name: known.get(_key(settings, name)) or slowness() for name in settings.fitted}


def learn(settings: Settings, timings: Sequence[tuple[str, float, float]]) -> None:
    """Move each classifier's slowness toward that of these tasks: their classifier, expected time and time taken."""
    known, latest = _learnt(), {}
    for name, before in search_slowness(settings).items():
        own = [seconds for classifier, *seconds in timings if classifier == name]
        expected, taken = (sum(seconds[part] for seconds in own) for part in (0, 1))
        if taken > _LEAST_TO_LEARN_FROM:
            latest[_key(settings, name)] = before * (taken / expected / before) ** _WEIGHT_OF_LATEST
    if latest:
        with suppress(OSError):
            write_whole(private_folder(paths.home()) / "pace.json", json_bytes(known | latest))


def _key(settings: Settings, classifier: str) -> str:
    """Several machines may share a home, and another release's pace says little of this one's."""
    return f"{platform.node()} {engine_version()} {settings.backend} {classifier}"


def _learnt() -> dict[str, float]:
    with suppress(OSError, ValueError, TypeError, AttributeError):
        stored = json.loads((paths.home() / "pace.json").read_bytes())
        return {key: value for key, value in stored.items() if _SANE[0] < value < _SANE[1]}
    return {}


def note_compiled(task: Task) -> None:
    """Leave the marks by which `compiling_seconds` knows that this task's kernels are ready."""
    if isinstance(task.classifier, str) and task.settings.backend == "compiled":
        with suppress(OSError):
            for name in (task.classifier, *_smote_kernels(task.settings, rarer_rows(task.training.labels))):
                if not (mark := _mark(name)).exists():
                    mark.parent.mkdir(parents=True, exist_ok=True)
                    mark.touch()


def compiling_seconds(settings: Settings, rarer_class_rows: int) -> float:
    """On one core, for the kernels that no task has used here yet."""
    names = [
        name
        for name in settings.fitted
        if settings.backend == "compiled"
        and (name == OF_REFERENCES.name or has_kernels(settings.classifier(name), settings.grid_of(name)))
    ]
    if not names:
        return 0.0
    seconds = sum(
        _COMPILING_SECONDS.get(name, _USUAL_COMPILING_SECONDS) for name in names if not _mark(name).exists()
    )
    seconds += sum(
        _SMOTE_COMPILING_SECONDS
        for name in _smote_kernels(settings, rarer_class_rows)
        if not _mark(name).exists()
    )
    return seconds * slowness()


def _smote_kernels(settings: Settings, rarer_class_rows: int) -> tuple[str, ...]:
    return ("smote", "tall")[: settings.imbalance.startswith("smote") * (1 + (rarer_class_rows > FEW_ROWS))]


def _mark(name: str) -> Path:
    """Beside the kernels, so that it goes when they do."""
    return paths.kernel_cache() / f"used-{engine_version()}" / name
