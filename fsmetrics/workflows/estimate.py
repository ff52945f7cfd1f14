"""How long a study or a model will take, and how much memory, said before it starts."""

import sys
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

from fsmetrics.engine.models.speeds import SAMPLED_FEATURES, SAMPLED_ROWS, Shape
from fsmetrics.engine.search.candidates import Candidates
from fsmetrics.engine.settings import Settings
from fsmetrics.engine.tasks import searches_of
from fsmetrics.errors import joined
from fsmetrics.execution.grouping import expected_seconds
from fsmetrics.execution.machine import compiling_seconds, search_slowness, slowness
from fsmetrics.execution.progress import duration_text
from fsmetrics.results.uncertainty.bootstrap import draw_count
from fsmetrics.tables.dataset import Dataset
from fsmetrics.tables.features import feature_matrix
from fsmetrics.workflows.study_data import StudyData

GIGABYTE = 2**30
_PROGRAM_BYTES, _WORKER_BYTES = 230 * 2**20, 120 * 2**20
_KERNEL_CACHE_BYTES = 200 * 2**20
_COPIES_OF_PREDICTIONS = 20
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


def expected_memory(dataset: Dataset, settings: Settings, slots: int, folds: int) -> Memory:
    rows, features = len(dataset.labels), dataset.features
    workers = min(slots, folds * len(settings.classifiers))
    matrix = 8 * rows * len(features)
    # A task holds its fold as given, and scaled for each inner fold and for the refit. A worker has its own copy.
    tables = matrix * (1 + workers * (2.5 + 0.75 * settings.inner_folds + (workers > 1)))
    predictions = 8 * prediction_count(dataset, settings) * _COPIES_OF_PREDICTIONS
    fixed = _PROGRAM_BYTES + _WORKER_BYTES * workers * (workers > 1)
    if "svm" in settings.classifiers:
        fixed += workers * min(_KERNEL_CACHE_BYTES, 4 * rows**2)
    if predictions > tables:
        several = {
            "repeats": settings.repeats * (folds > 1),
            "metrics": len(settings.metrics),
            "classifiers": len(settings.classifiers),
        }
        fewer = joined([*(name for name, count in several.items() if count > 1), "rows"], "or")
        cause = f"Most is for {prediction_count(dataset, settings):,} predictions. Use fewer {fewer}."
    elif blame := column_to_blame(dataset):
        cause = blame
    else:
        cause = f"It grows with the {rows:,} rows and {len(features):,} features. Use fewer of either."
    return Memory(fixed + max(tables, predictions), free_memory(), cause)


def prediction_count(dataset: Dataset, settings: Settings) -> int:
    choices = len(settings.classifiers) * len(settings.metrics) * len(settings.averaging)
    return len(dataset.labels) * settings.repeats * choices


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


HOPELESS_SECONDS = 12 * 3600
_WIDE = 200
_OVERHEAD_SECONDS = 1.0
_RESAMPLING_SECONDS = 45e-9
"""For one prediction in one draw."""
_STORING_SECONDS, _WRITING_SECONDS = 0.5e-6, 0.8e-6
"""For one prediction."""
_REPORT_SECONDS, _GROUP_COLUMN_SECONDS = 1.1, 2.0


@dataclass(frozen=True)
class Estimate:
    seconds: float
    cpu_seconds: float
    slowest: str
    """The title of the classifier that takes longest."""
    advice: str
    """How to make it quicker."""
    memory: Memory
    output_seconds: float
    """What writing the tables and the report would add."""

    def with_output(self) -> "Estimate":
        return replace(self, seconds=self.seconds + self.output_seconds, output_seconds=0)

    @property
    def is_hopeless(self) -> bool:
        return self.seconds > HOPELESS_SECONDS

    @property
    def sentence(self) -> str:
        usual = f"Expected time: about {duration_text(self.seconds)}, less what is cached."
        return (
            f"{usual} {self.memory.warning}"
            if self.memory.is_heavy
            else f"{usual} Memory: about {self.memory.text}."
        )

    @property
    def warning(self) -> str:
        duration = duration_text(self.seconds)
        return f"This run would take about {duration}, most of it for '{self.slowest}'. {self.advice}"


def estimate(data: StudyData, settings: Settings, slots: int, folds: int, training_share: float) -> Estimate:
    """From an empty task cache, at this machine's pace, with any compiling that is still to do."""
    shape, paces = shape_of(data, settings, training_share), search_slowness(settings)
    added = settings.variants[2:]  # the others' searches are the study's own, or another variant's
    per_fold = {
        name: paces[name]
        * sum(
            expected_seconds(shape, own, name, searches_of(own, name))
            for own in (settings, *added)
            if name in own.fitted
        )
        for name in settings.fitted
    }
    predictions = prediction_count(data.dataset, settings)
    compiling = compiling_seconds(settings, shape.rows - shape.commoner_class_rows) / min(slots, 2)
    after = predictions * (_RESAMPLING_SECONDS * draw_count(predictions) + _STORING_SECONDS)
    after += _OVERHEAD_SECONDS + _GROUP_COLUMN_SECONDS * len(settings.groups)
    searching, discovering = sum(per_fold.values()), data.log.seconds if data.log else 0
    slowest, dataset = max(per_fold, key=per_fold.__getitem__), data.dataset
    return Estimate(
        compiling + folds * (searching / slots + discovering) + slowness() * after,
        folds * (searching + discovering),
        settings.classifier(slowest).title,
        f"{column_to_blame(dataset)} {_ways_to_hurry(settings, slowest, folds, shape)}".strip(),
        expected_memory(dataset, settings, slots, folds),
        slowness() * (_REPORT_SECONDS + _WRITING_SECONDS * predictions),
    )


def _ways_to_hurry(settings: Settings, slowest: str, folds: int, shape: Shape) -> str:
    """Only those that aren't already taken."""
    classifier = settings.classifier(slowest)
    is_open = {
        "the compiled back end": settings.backend != "compiled" and classifier.speed.is_compiled,
        "the quick grid": len(settings.grid_of(slowest)) > len(classifier.quick_grid),
        "fewer repeats": settings.repeats > 1 and folds > 1,
        "fewer metrics": len(settings.metrics) > 1,
        "a screen of the candidates": settings.screen is None and shape.candidates > _WIDE,
        "the linear SVM": slowest == "svm",
    }
    ways = joined([*(way for way in is_open if is_open[way]), "fewer rows", "fewer features"], "or")
    return f"Leave that classifier out, or use {ways}." if len(settings.classifiers) > 1 else f"Use {ways}."


def shape_of(data: StudyData, settings: Settings, training_share: float) -> Shape:
    labels, columns, features = data.dataset.labels, data.dataset.columns, data.dataset.features
    candidates = data.log.settings.keep * data.log.settings.rounds if data.log else 0
    if features or not candidates:
        candidates += len(Candidates.among(features, settings.force, settings.blocks).blocks)
    sampled_rows = columns.iloc[:: len(columns) // SAMPLED_ROWS + 1]
    sample = feature_matrix(sampled_rows, features[:: len(features) // SAMPLED_FEATURES + 1])
    whole = Shape.of(labels, sample, candidates)
    return whole._replace(
        rows=round(training_share * whole.rows),
        commoner_class_rows=round(training_share * whole.commoner_class_rows),
    )
