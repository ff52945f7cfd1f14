"""How long a study or a model will take, and what would shorten it most, said before it starts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from fsmetrics.engine.baselines import OF_REFERENCES
from fsmetrics.engine.models.speeds import SAMPLED_FEATURES, SAMPLED_ROWS, Shape
from fsmetrics.engine.search.candidates import Candidates
from fsmetrics.engine.settings import Settings
from fsmetrics.engine.tasks import searches_of
from fsmetrics.errors import Remedy
from fsmetrics.execution.grouping import expected_seconds
from fsmetrics.execution.machine import compiling_seconds, search_slowness, slowness
from fsmetrics.execution.progress import duration_text
from fsmetrics.results.groups.slicing import permutation_count
from fsmetrics.results.uncertainty.bootstrap import draw_count
from fsmetrics.tables.features import feature_matrix
from fsmetrics.workflows.memory import (
    Memory,
    all_predictions,
    column_to_blame,
    expected_memory,
    searched_predictions,
)
from fsmetrics.workflows.study_data import StudyData

HOPELESS_SECONDS, LONG_SECONDS = 12 * 3600, 120
_SCREENED, _FEW_FEATURES = 50, 10
_OVERHEAD_SECONDS, _REPORT_SECONDS = 1.3, 0.9
_RESAMPLING_SECONDS = 10e-9
"""For one prediction in one draw."""
_STORING_SECONDS, _WRITING_SECONDS = 0.1e-6, 0.3e-6
"""For one prediction."""
_PERMUTING_SECONDS, _GROUP_COLUMN_SECONDS = 5e-9, 0.4
_LEARNING_CURVE_FOLDS = 2.5
"""Its smaller training sets, as whole folds of the reference models."""


class Shortcut(NamedTuple):
    """One change to a study, and the seconds that the study would then take."""

    remedy: Remedy
    seconds: float


@dataclass(frozen=True)
class Estimate:
    seconds: float
    cpu_seconds: float
    slowest: str
    """The title of the classifier that takes longest."""
    shortcut: Shortcut | None
    """The change that saves most, for a long study."""
    blame: str
    memory: Memory
    output_seconds: float
    """What writing the tables and the report would add."""

    def with_output(self) -> "Estimate":
        return replace(self, seconds=self.seconds + self.output_seconds, output_seconds=0)

    @property
    def is_hopeless(self) -> bool:
        return self.seconds > HOPELESS_SECONDS

    @property
    def advice(self) -> str:
        if self.shortcut is None:
            return "Fewer rows or features would shorten it." * (self.seconds > LONG_SECONDS)
        return f"{self.shortcut.remedy.title} would shorten it most, to about {duration_text(self.shortcut.seconds)}."

    @property
    def remedies(self) -> list[Remedy]:
        return [replace(self.shortcut.remedy, title="")] if self.shortcut else []

    @property
    def sentence(self) -> str:
        memory = self.memory.warning if self.memory.is_heavy else f"Memory: about {self.memory.text}."
        return (
            f"Expected time: about {duration_text(self.seconds)}, less what is cached. {memory} {self.advice}"
        ).strip()

    @property
    def warning(self) -> str:
        whole = f"This run would take about {duration_text(self.seconds)}, most of it for '{self.slowest}'."
        return " ".join(filter(None, (whole, self.blame, self.advice)))


def estimate(
    data: StudyData, settings: Settings, slots: int, folds: int, training_share: float, is_study: bool = False
) -> Estimate:
    """From an empty task cache, at this machine's speed, with any compiling that is still to do."""
    shape, rows = shape_of(data, settings, training_share), len(data.dataset.labels)
    discovering = data.log.seconds if data.log else 0

    def seconds(own: Settings) -> float:
        per_fold, count = _seconds_per_fold(shape, own), folds * own.repeats / settings.repeats
        curve = _LEARNING_CURVE_FOLDS * per_fold.get(OF_REFERENCES.name, 0) * is_study
        compiling = compiling_seconds(own, shape.rows - shape.commoner_class_rows) / min(slots, 2)
        searching = (count * sum(per_fold.values()) + curve) / slots
        return compiling + searching + count * discovering + _seconds_after(rows, own, slots)

    whole, per_fold = seconds(settings), _seconds_per_fold(shape, settings)
    slowest = max(per_fold, key=per_fold.__getitem__)
    changes = _changes(settings, slowest, shape, is_study) if whole > LONG_SECONDS else ()
    shortcuts = (Shortcut(own, seconds(replace(settings, **{own.option: own.value}))) for own in changes)
    return Estimate(
        whole,
        folds * (sum(per_fold.values()) + discovering),
        settings.classifier(slowest).title,
        min(
            (own for own in shortcuts if own.seconds < 0.8 * whole), key=lambda own: own.seconds, default=None
        ),
        column_to_blame(data.dataset),
        expected_memory(data.dataset, settings, slots, folds, len(data.log.joined.log) if data.log else 0),
        slowness() * (_REPORT_SECONDS + _WRITING_SECONDS * searched_predictions(rows, settings)),
    )


def _seconds_per_fold(shape: Shape, settings: Settings) -> dict[str, float]:
    added = settings.variants[2:]  # the others' searches are the study's own, or another variant's
    return {
        name: speed
        * sum(
            expected_seconds(shape, own, name, searches_of(own, name))
            for own in (settings, *added)
            if name in own.fitted
        )
        for name, speed in search_slowness(settings).items()
    }


def _seconds_after(rows: int, settings: Settings, slots: int) -> float:
    """The intervals, the groups and storing the run."""
    searched, every = searched_predictions(rows, settings), all_predictions(rows, settings)
    resampling = every * _RESAMPLING_SECONDS * draw_count(searched)
    permuting = every * _PERMUTING_SECONDS * permutation_count(searched)
    groups = len(settings.groups) * (_GROUP_COLUMN_SECONDS + (1.5 * resampling + permuting) / min(slots, 2))
    return slowness() * (_OVERHEAD_SECONDS + every * _STORING_SECONDS + resampling / min(slots, 2) + groups)


def _changes(settings: Settings, slowest: str, shape: Shape, is_study: bool) -> Iterator[Remedy]:
    """Each names one setting, and its new value."""
    others = tuple(name for name in settings.classifiers if name != slowest)
    if others and slowest in settings.classifiers:
        yield Remedy("classifiers", others, f"Leaving out '{settings.classifier(slowest).title}'")
    elif slowest == "svm":
        yield Remedy("classifiers", ("linear-svm",), "The linear SVM")
    if is_study:
        yield Remedy("repeats", 1, "One repeat")
        yield Remedy("explain", False, "Not explaining the differences")
    yield Remedy("backend", "compiled", "The compiled back end")
    yield Remedy("grid", "quick", "The quick grid")
    yield Remedy("max_features", _FEW_FEATURES, f"A limit of {_FEW_FEATURES} features")
    if shape.candidates > 2 * _SCREENED:
        yield Remedy("screen", _SCREENED, f"Screening the features down to {_SCREENED}")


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
