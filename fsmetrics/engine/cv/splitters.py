"""Which students a model is trained on, and which it is tested on."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from fsmetrics.arrays import Flags, Ints
from fsmetrics.engine.cv.folds import assign_folds, check_folds, derived_seed
from fsmetrics.engine.settings import Settings
from fsmetrics.errors import InputError, counted, joined, listed
from fsmetrics.tables.dataset import Dataset
from fsmetrics.tables.grouping import FEWEST_STUDENTS, MERGED
from fsmetrics.tables.labels import label_values
from fsmetrics.tables.options import value_text


class OuterSplit(NamedTuple):
    """Positions among the data set's rows, ascending."""

    train: Ints
    test: Ints


class Splitter(Protocol):
    """Test folds need not cover every row. They don't overlap, and cover the same rows in every repeat."""

    @property
    def method(self) -> str:
        """For the methods paragraph, without its full stop. Empty for the usual nested cross-validation."""

    @property
    def fold_names(self) -> Sequence[str]:
        """Empty if the folds are random."""

    @property
    def notes(self) -> Sequence[str]: ...

    def outer(self, repeat: int) -> list[OuterSplit]:
        """The same number of splits in every repeat. No student is on both sides of one."""

    def inner(self, train: Ints, *place: int) -> Ints:
        """Each training row's inner fold. `place` is the repeat and the outer fold, for the seed."""


@dataclass(frozen=True)
class ByStudent:
    """Random folds that keep each student whole."""

    dataset: Dataset
    settings: Settings
    method = ""
    fold_names = notes = ()

    def outer(self, repeat: int) -> list[OuterSplit]:
        count = self.settings.outer_folds
        folds = self._folds(np.arange(len(self.dataset.labels)), count, "outer", repeat)
        return [OuterSplit(np.flatnonzero(folds != n), np.flatnonzero(folds == n)) for n in range(count)]

    def inner(self, train: Ints, *place: int) -> Ints:
        return self._folds(train, self.settings.inner_folds, "inner", *place)

    def _folds(self, rows: Ints, count: int, level: str, *place: int) -> Ints:
        students, strata = self.dataset.students[rows], self.dataset.strata[rows]
        assigned = assign_folds(students, strata, count, derived_seed(self.settings.seed, *place))
        check_folds(students, self.dataset.classes[rows], assigned, count, level)
        return assigned


MOST_LEVELS = 100


def rows_with(column: pd.Series, values: Sequence[str]) -> Flags:
    """Values are matched as people write them, whatever their case."""
    levels, texts = label_values(column), column.map(value_text, na_action="ignore")
    found = _spelled(levels, ",".join(values))  # one value may hold a comma itself
    for value in () if found else values:
        if not (spellings := _spelled(levels, value)):
            raise InputError(
                f"The column '{column.name}' never has the value '{value}', so there is nothing to test on. "
                f"Choose from {listed(levels, 25)}."
            )
        found += spellings
    return texts.isin(found).to_numpy(dtype=bool)


def _spelled(levels: list[str], value: str) -> list[str]:
    def loosely(text: str) -> str:
        return text.casefold().replace(", ", ",").removesuffix(" 00:00:00").removesuffix(".0")

    return [value] if value in levels else [level for level in levels if loosely(level) == loosely(value)]


class _ByColumn:
    """The same outer folds in every repeat. A row without a value is on neither side."""

    def __init__(
        self, dataset: Dataset, settings: Settings, column: pd.Series, tests: dict[str, Flags]
    ) -> None:
        self.dataset, self.settings = dataset, settings
        sizes = {name: len(np.unique(dataset.students[test])) for name, test in tests.items()}
        self.fold_names = tuple(name if sizes[name] >= FEWEST_STUDENTS else MERGED for name in tests)
        self._splits, self.notes = [], []
        known, dropped = column.notna().to_numpy(), np.zeros(len(column), dtype=bool)
        for name, test in tests.items():
            is_tested_student = np.isin(dataset.students, dataset.students[test])
            dropped |= known & ~test & is_tested_student
            train = np.flatnonzero(known & ~is_tested_student)
            self._require_both_classes(train, f"to train on when '{column.name}' is tested on {name}")
            self._splits.append(OuterSplit(train, np.flatnonzero(test)))
        tested = np.concatenate([split.test for split in self._splits])
        self._require_both_classes(tested, f"that '{column.name}' gives to test on")
        if dropped.any():
            students = counted(len(np.unique(dataset.students[dropped])), "student")
            self.notes.append(
                f"Dropped from training: {counted(int(dropped.sum()), 'row')} of {students} who also had "
                "tested rows, so that no student is on both sides."
            )
        if not known.all():
            rows = counted(int((~known).sum()), "row")
            self.notes.append(f"Neither trained nor tested on: {rows} without a value in '{column.name}'.")

    def outer(self, repeat: int) -> list[OuterSplit]:
        return self._splits

    def inner(self, train: Ints, *place: int) -> Ints:
        return ByStudent(self.dataset, self.settings).inner(train, *place)

    def _require_both_classes(self, rows: Ints, which: str) -> None:
        positives = int(self.dataset.classes[rows].sum())
        if not len(rows):
            raise InputError(
                f"There are no rows {which}: each is tested, or belongs to a tested student. "
                "Test on fewer values, or choose a column that separates students."
            )
        if not self.dataset.is_binary and np.ptp(self.dataset.labels[rows]) == 0:
            raise InputError(f"The rows {which} all have the same label. Choose other values to test on.")
        if self.dataset.is_binary and positives in (0, len(rows)):
            raise InputError(
                f"The rows {which} have only one class: {positives:,} of {len(rows):,} are positive. "
                "Choose other values to test on, or another label."
            )


class HeldBack(_ByColumn):
    """One outer fold: the rows with some values of a column."""

    def __init__(
        self, dataset: Dataset, settings: Settings, column: pd.Series, values: Sequence[str]
    ) -> None:
        test = rows_with(column, values)
        name = joined(label_values(column[test]), "or")
        super().__init__(dataset, settings, column, {name: test})
        if self.fold_names != (name,):
            raise InputError(
                f"Under {FEWEST_STUDENTS} students have that '{column.name}', so the results would tell their own "
                "outcomes. Test on more of its values."
            )
        self.method = (
            f"We trained on {counted(len(self._splits[0].train), 'row')} and tested on the "
            f"{counted(int(test.sum()), 'row')} where '{column.name}' was {name}; that column was no feature. "
            f"Features were selected on {settings.inner_folds} inner folds of the training rows"
        )


class EachLevel(_ByColumn):
    """One outer fold for each level of a column."""

    def __init__(self, dataset: Dataset, settings: Settings, column: pd.Series) -> None:
        levels = label_values(column)
        if not 2 <= len(levels) <= MOST_LEVELS:
            raise InputError(
                f"The column '{column.name}' has {counted(len(levels), 'value')}, and leaving out each in turn "
                f"takes 2 to {MOST_LEVELS}. Choose a column such as the school, or test on some of its values."
            )
        self._levels = pd.Index(levels).get_indexer(column.map(value_text, na_action="ignore"))
        tests = {level: self._levels == number for number, level in enumerate(levels)}
        super().__init__(dataset, settings, column, tests)
        follows = len(levels) > settings.inner_folds
        self.method = (
            f"We left out each of the {len(levels)} values of '{column.name}' in turn, trained on the others and "
            f"tested on it; that column was no feature. Features were selected on {settings.inner_folds} inner "
            "folds" + (" that kept each value together where the classes allowed" if follows else "")
        )

    def inner(self, train: Ints, *place: int) -> Ints:
        students, labels = self.dataset.students[train], self.dataset.classes[train]
        # A student with rows in two levels goes whole with the first.
        _, first, student_of_row = np.unique(students, return_index=True, return_inverse=True)
        levels, count = self._levels[train][first][student_of_row], self.settings.inner_folds
        with suppress(InputError):
            folds = assign_folds(levels, labels, count, derived_seed(self.settings.seed, *place))
            check_folds(levels, labels, folds, count, "inner")
            return folds
        return super().inner(train, *place)
