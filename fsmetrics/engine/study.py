"""The nested study: its folds, checked before any fit, and the searches that it asks for."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from itertools import product
from typing import TypeAlias

import numpy as np
import pandas as pd

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.engine.candidates import Candidates, check_forced
from fsmetrics.engine.cost import Shape
from fsmetrics.engine.fold_notes import class_counts, fold_notes, macro_notes
from fsmetrics.engine.folds import assign_folds, check_folds, derived_seed
from fsmetrics.engine.inner import TrainingSet
from fsmetrics.engine.settings import Settings
from fsmetrics.engine.tasks import Finding, Goal, Task
from fsmetrics.scoring.ranks import TIE, undefined_last
from fsmetrics.tables.dataset import Dataset
from fsmetrics.tables.features import Feature, feature_matrix, learn_features

Discover: TypeAlias = Callable[[Ints], pd.DataFrame]
"""From the positions of an outer fold's training rows, to more columns for all rows, learnt on those alone."""


@dataclass(frozen=True)
class OuterFold:
    """One outer fold of one repeat. Its features are its own, since they come from its training rows."""

    repeat: int
    number: int
    train: Ints
    test: Ints
    inner_folds: Ints
    """Of the training rows."""
    matrix_of: Callable[[tuple[Feature, ...]], Floats]
    """These features of every row."""
    labels: Flags
    candidates: Candidates
    seed: int

    def arrays(self) -> tuple[TrainingSet, np.ndarray]:
        """Built on demand, so that a study of many folds holds few matrices at once."""
        matrix, offered = self.matrix_of(self.candidates.features), self.candidates
        training = TrainingSet(
            matrix[self.train],
            self.labels[self.train],
            self.inner_folds,
            offered.blocks,
            offered.forced,
            self.seed,
        )
        return training, matrix[self.test]

    @cached_property
    def shape(self) -> Shape:
        matrix = self.matrix_of(self.candidates.features)
        return Shape.of(self.labels[self.train], matrix, len(self.candidates.blocks))

    @cached_property
    def digest(self) -> str:
        """Stands for everything in this fold that a finding can depend on."""
        training, test = self.arrays()
        shape = (training.matrix.shape, test.shape, training.blocks, training.forced, training.seed)
        digest = hashlib.sha256(repr(shape).encode())
        for array in (training.matrix, training.labels, training.inner_folds, test):
            digest.update(array.tobytes())
        return digest.hexdigest()


class Study:
    def __init__(self, dataset: Dataset, settings: Settings, outer_folds: Ints | None = None) -> None:
        """Fix and check the folds. `outer_folds` (repeats by rows) replaces the seeded ones."""
        self.dataset, self.settings = dataset, settings
        self.features = dataset.features
        check_forced(self.features, settings.force)
        repeats, every_row = range(settings.repeats), np.arange(len(dataset.labels))
        if outer_folds is None:
            outer_folds = np.array(
                [_split(dataset, settings, every_row, "outer", repeat) for repeat in repeats]
            )
        self.outer_folds = outer_folds
        self.inner_folds = np.full((settings.repeats, settings.outer_folds, len(every_row)), -1)
        """-1 marks an outer fold's test rows."""
        for repeat, fold in self._places():
            train = np.flatnonzero(self.outer_folds[repeat] != fold)
            self.inner_folds[repeat, fold, train] = _split(dataset, settings, train, "inner", repeat, fold)
        self.notes = fold_notes(dataset.labels, self.outer_folds, self.inner_folds, settings)

    def _places(self) -> Iterator[tuple[int, int]]:
        return product(range(self.settings.repeats), range(self.settings.outer_folds))

    def folds(self, discover: Discover | None = None) -> Iterator[OuterFold]:
        # Without discovery, folds nearly always have the same features, and so share one matrix.
        shared = lru_cache(1)(partial(feature_matrix, self.dataset.columns))
        for repeat, fold in self._places():
            inner = self.inner_folds[repeat, fold]
            train, test = np.flatnonzero(inner >= 0), np.flatnonzero(inner < 0)
            made = _fold(self.dataset, self.settings, (repeat, fold), train, test, inner[train], discover)
            yield made if discover else replace(made, matrix_of=shared)


def whole_fold(dataset: Dataset, settings: Settings, discover: Discover | None = None) -> OuterFold:
    """Every row as training data, for a final model. The first row stands in for the test rows."""
    check_forced(dataset.features, settings.force)
    rows = np.arange(len(dataset.labels))
    inner = _split(dataset, settings, rows, "inner")
    macro_notes(class_counts(dataset.labels, inner)[None], "inner", settings)
    return _fold(dataset, settings, (0, 0), rows, rows[:1], inner, discover)


def _split(dataset: Dataset, settings: Settings, rows: Ints, level: str, *place: int) -> Ints:
    folds = settings.outer_folds if level == "outer" else settings.inner_folds
    students, labels = dataset.students[rows], dataset.labels[rows]
    assigned = assign_folds(students, labels, folds, derived_seed(settings.seed, *place))
    check_folds(students, labels, assigned, folds, level)
    return assigned


def _fold(
    dataset: Dataset,
    settings: Settings,
    place: tuple[int, int],
    train: Ints,
    test: Ints,
    inner: Ints,
    discover: Discover | None,
) -> OuterFold:
    columns = dataset.columns if discover is None else pd.concat([dataset.columns, discover(train)], axis=1)
    candidates = Candidates.among(learn_features(columns.iloc[train]), settings.force, settings.blocks)
    return OuterFold(
        *place,
        train,
        test,
        inner,
        partial(feature_matrix, columns),
        dataset.labels,
        candidates,
        derived_seed(settings.seed, *place, 0),
    )


def goals_of(settings: Settings, classifier: str) -> tuple[Goal, ...]:
    """Every search that one fold needs for one classifier."""
    points = range(len(settings.classifier(classifier).grid(settings.grid)))
    return tuple(Goal(*goal) for goal in product(points, settings.metrics, settings.averaging, (True, False)))


def make_task(
    arrays: tuple[TrainingSet, np.ndarray], settings: Settings, classifier: str, goals: Sequence[Goal]
) -> Task:
    return Task(
        *arrays,
        settings.own_classifiers.get(classifier, classifier),
        settings.classifier(classifier).grid(settings.grid),
        tuple(goals),
        settings.imbalance,
        settings.patience,
        settings.backend,
        tuple(settings.own_metrics.values()),
    )


def best_point(scores: Sequence[float], sizes: Sequence[int], sign: int) -> int:
    """The best inner score wins; ties go to fewer features, then to grid order."""
    merits = undefined_last(sign * np.array(scores))
    return min(np.flatnonzero(merits >= merits.max() - TIE).tolist(), key=lambda point: sizes[point])


def winner(findings: Sequence[Finding], sign: int) -> int:
    """The best of one finding for each grid point."""
    return best_point(
        [finding.inner_score for finding in findings], [finding.size for finding in findings], sign
    )
