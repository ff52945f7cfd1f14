"""The nested study: its folds, checked before any fit."""

import hashlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from itertools import product
from typing import TypeAlias

import numpy as np
import pandas as pd

from fsmetrics.arrays import Flags, Floats, Ints, Labels
from fsmetrics.engine.cv.folds import derived_seed
from fsmetrics.engine.cv.inner import TrainingSet
from fsmetrics.engine.cv.splitters import ByStudent, Splitter
from fsmetrics.engine.models.speeds import Shape
from fsmetrics.engine.search.candidates import Candidates, check_forced
from fsmetrics.engine.search.protocol import SearchSpace
from fsmetrics.engine.settings import Settings
from fsmetrics.errors import InputError, Remedy, counted
from fsmetrics.kernels.split import MOST_NEIGHBOURS
from fsmetrics.tables.dataset import Dataset
from fsmetrics.tables.features import Feature, feature_matrix, learn_features


def fold_notes(labels: Flags, outer: Ints, inner: Ints, settings: Settings) -> list[str]:
    """`outer` is repeats by rows, and `inner` repeats by outer folds by rows."""
    levels = {
        "outer": np.array([class_counts(labels, folds) for folds in outer]),
        "inner": np.array([class_counts(labels, folds) for folds in inner.reshape(-1, len(labels))]),
    }
    notes = [note for level, counts in levels.items() for note in macro_notes(counts, level, settings)]
    if settings.imbalance.startswith("smote"):
        whole = levels["inner"].sum(axis=1)
        notes += _smote_notes(np.concatenate([whole, *(whole[:, None] - levels["inner"])]))
    if (tested := int((outer[0] >= 0).sum())) < settings.window:
        notes.append(
            f"CAL is undefined, because {tested} rows don't fill one window of {settings.window}. "
            "Choose a smaller window."
        )
    if (settings.capacity or 0) >= tested:
        raise InputError(
            f"A capacity of {settings.capacity:,.0f} reaches all {tested:,} tested rows, whatever the model. "
            "Give a smaller count, or a share such as 0.2."
        )
    return notes


def class_counts(labels: Flags, folds: Ints) -> Ints:
    """Folds by (positives, negatives)."""
    return np.array([[labels[folds == f].sum(), (~labels[folds == f]).sum()] for f in range(folds.max() + 1)])


def macro_notes(counts: Ints, level: str, settings: Settings) -> list[str]:
    """`counts` holds the `class_counts` of each cross-validation at this level."""
    left_out: dict[int, list[str]] = {}
    names = dict.fromkeys(settings.metrics + (settings.judges if level == "outer" else ()))
    for metric in map(
        settings.metric, names if "macro" in settings.averaging and settings.outcome.is_binary else ()
    ):
        defined = np.array([[metric.is_defined_for(*fold) for fold in folds] for folds in counts.tolist()])
        if not defined.any(axis=1).all():
            raise InputError(
                f"The fold-averaged {metric.title} is undefined, because no {level} test fold holds {metric.needs}. "
                "Use pooled scores (the averaging 'micro'), or fewer folds.",
                Remedy("averaging"),
                Remedy(f"{level}_folds"),
            )
        if not defined.all():
            left_out.setdefault(int((~defined).sum()), []).append(metric.title)
    return [
        f"Left out of the fold-averaged {', '.join(titles)}: "
        f"{counted(folds, f'{level} test fold')} with only one class."
        for folds, titles in left_out.items()
    ]


def _smote_notes(training_counts: Ints) -> list[str]:
    rarer = training_counts.min(axis=1)[training_counts[:, 0] != training_counts[:, 1]]
    notes = []
    if skipped := int((rarer < 2).sum()):
        notes.append(
            f"SMOTE was skipped in {counted(skipped, 'training set')} with one row of the rarer class."
        )
    if lowered := int(((rarer >= 2) & (rarer <= MOST_NEIGHBOURS)).sum()):
        notes.append(
            f"SMOTE used fewer than {MOST_NEIGHBOURS} neighbours in {counted(lowered, 'training set')} "
            "with few rows of the rarer class."
        )
    return notes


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
    labels: Labels
    candidates: Candidates
    seed: int
    numbers: Floats | None = None

    def arrays(self) -> tuple[TrainingSet, np.ndarray]:
        """Built on demand, so that a study of many folds holds few matrices at once."""
        matrix, train = self.matrix_of(self.candidates.features), self.train
        space = SearchSpace(self.candidates.blocks, self.candidates.forced)
        numbers = None if self.numbers is None else self.numbers[train]
        training = TrainingSet(matrix[train], self.labels[train], self.inner_folds, space, self.seed, numbers)
        return training, matrix[self.test]

    @cached_property
    def shape(self) -> Shape:
        matrix = self.matrix_of(self.candidates.features)
        return Shape.of(self.labels[self.train], matrix, len(self.candidates.blocks))

    @cached_property
    def digest(self) -> str:
        """Stands for everything in this fold that a search's result can depend on."""
        training, test = self.arrays()
        shape = (training.matrix.shape, test.shape, training.space, training.seed)
        digest = hashlib.sha256(repr(shape).encode())
        for array in (training.matrix, training.labels, training.inner_folds, test, training.numbers):
            digest.update(b"" if array is None else array.tobytes())
        return digest.hexdigest()


class Study:
    def __init__(self, dataset: Dataset, settings: Settings, splitter: Splitter | None = None) -> None:
        """Fix and check the folds."""
        settings.check()
        check_forced(dataset.features, settings.force)
        self.dataset, self.settings = dataset, settings
        self.splitter = splitter = splitter or ByStudent(dataset, settings)
        splits = [splitter.outer(repeat) for repeat in range(settings.repeats)]
        self.outer_folds = np.full((settings.repeats, len(dataset.labels)), -1)
        """Repeats by rows. -1 marks a row that is never tested."""
        self.inner_folds = np.full((settings.repeats, len(splits[0]), len(dataset.labels)), -1)
        """Repeats by outer folds by rows. -1 marks a row outside the fold's training set."""
        for repeat, fold in self.places:
            train, test = splits[repeat][fold]
            self.outer_folds[repeat, test] = fold
            self.inner_folds[repeat, fold, train] = splitter.inner(train, repeat, fold)
        self.tested = np.flatnonzero(self.outer_folds[0] >= 0)
        self.notes = [
            *splitter.notes,
            *fold_notes(dataset.classes, self.outer_folds, self.inner_folds, settings),
        ]

    @property
    def places(self) -> list[tuple[int, int]]:
        """Each repeat and outer fold."""
        return list(product(range(self.settings.repeats), range(self.inner_folds.shape[1])))

    def folds(self, discover: Discover | None = None) -> Iterator[OuterFold]:
        # Without discovery, folds nearly always have the same features, and so share one matrix.
        shared = lru_cache(1)(partial(feature_matrix, self.dataset.columns))
        for repeat, fold in self.places:
            inner = self.inner_folds[repeat, fold]
            train, test = np.flatnonzero(inner >= 0), np.flatnonzero(self.outer_folds[repeat] == fold)
            made = _fold(self.dataset, self.settings, (repeat, fold), train, test, inner[train], discover)
            yield made if discover else replace(made, matrix_of=shared)


def whole_fold(dataset: Dataset, settings: Settings, discover: Discover | None = None) -> OuterFold:
    """Every row as training data, for a final model. The first row stands in for the test rows."""
    settings.check()
    check_forced(dataset.features, settings.force)
    rows = np.arange(len(dataset.labels))
    inner = ByStudent(dataset, settings).inner(rows)
    macro_notes(class_counts(dataset.classes, inner)[None], "inner", settings)
    return _fold(dataset, settings, (0, 0), rows, rows[:1], inner, discover)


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
    candidates.check_cap(settings.max_features)
    return OuterFold(
        *place,
        train,
        test,
        inner,
        partial(feature_matrix, columns),
        dataset.labels,
        candidates,
        derived_seed(settings.seed, *place, 0),
        dataset.numbers,
    )
