"""Which students a model is trained on, and which it is tested on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from fsmetrics.arrays import Ints
from fsmetrics.engine.folds import assign_folds, check_folds, derived_seed
from fsmetrics.engine.settings import Settings
from fsmetrics.tables.dataset import Dataset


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
        students, labels = self.dataset.students[rows], self.dataset.labels[rows]
        assigned = assign_folds(students, labels, count, derived_seed(self.settings.seed, *place))
        check_folds(students, labels, assigned, count, level)
        return assigned
