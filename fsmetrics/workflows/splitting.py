"""The splitter that a study's settings ask for, and its data without the column that it goes by."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fsmetrics.arrays import Labels
from fsmetrics.discovery.logs.columns import level_codes
from fsmetrics.discovery.logs.joined import Joined
from fsmetrics.engine.cv.folds import assign_folds, check_folds, derived_seed
from fsmetrics.engine.cv.splitters import ByStudent, EachLevel, HeldBack, OuterSplit, Splitter, rows_with
from fsmetrics.engine.settings import Settings
from fsmetrics.errors import InputError, Remedy, require_known
from fsmetrics.tables.dataset import make_dataset
from fsmetrics.tables.labels import binary_label
from fsmetrics.workflows.study_data import StudyData


@dataclass(frozen=True)
class ByEnrolledStudent(ByStudent):
    """The outer folds are drawn over the whole outcome table, and then narrowed to the rows that remain."""

    joined: Joined

    def outer(self, repeat: int) -> list[OuterSplit]:
        dataset, joined, count = self.dataset, self.joined, self.settings.outer_folds
        student = dict(joined.matches[-1].pairs if joined.matches else ()).get(joined.student, joined.student)
        if joined.enrolled is None or student not in joined.enrolled:
            return super().outer(repeat)
        enrolled = joined.enrolled.dropna(subset=[student, str(joined.outcome.name)])
        students, outcomes = level_codes(enrolled[student])[0], enrolled[str(joined.outcome.name)]
        drawn = assign_folds(
            students, self._strata(outcomes), count, derived_seed(self.settings.seed, repeat)
        )
        folds = drawn[enrolled.index.get_indexer(pd.Index(dataset.rows))]
        check_folds(dataset.students, dataset.classes, folds, count, "outer")
        return [OuterSplit(np.flatnonzero(folds != n), np.flatnonzero(folds == n)) for n in range(count)]

    def _strata(self, outcomes: pd.Series) -> Labels:
        """The label, by a rule that doesn't depend on who remains."""
        roles = self.dataset.roles
        if roles.positive or roles.split is not None:
            return binary_label(outcomes, roles.positive, roles.split)[0]
        if not self.dataset.is_binary:
            return np.floor(4 * outcomes.rank(method="min", pct=True).to_numpy() - 1e-9)
        return level_codes(outcomes)[0] == 0


def splittable_columns(data: StudyData) -> pd.DataFrame:
    """For the data set's rows. A log's outcome table has its keys here, though they are no features."""
    return data.table.frame.loc[data.dataset.rows].drop(columns=data.dataset.roles.label)


def without_split_column(data: StudyData, settings: Settings) -> StudyData:
    """A median that makes the label is then that of the rows to train on, which can't know the tested ones."""
    if (name := settings.split_column) is None:
        return data
    column, dataset = _column(data, name), data.dataset
    if name in settings.force:
        raise InputError(
            f"'{name}' decides which rows are tested, so it can't be a feature. Don't force it in.",
            Remedy("force"),
        )
    if settings.test_on and str(dataset.roles.split).casefold() == "median":
        is_training = column.notna() & ~rows_with(column, settings.test_on[name])
        outcomes = data.table.frame.loc[dataset.rows, dataset.roles.label][is_training]
        if len(outcomes):
            dataset = make_dataset(data.table, replace(dataset.roles, split=repr(float(outcomes.median()))))
            dataset = replace(dataset, label_rule=f"{dataset.label_rule}, the median of the untested rows")
    if data.log is not None:
        data = replace(data, log=replace(data.log, settings=data.log.settings.without(name)))
    return replace(
        data, dataset=replace(dataset, columns=dataset.columns.drop(columns=name, errors="ignore"))
    )


def splitter_for(data: StudyData, settings: Settings) -> Splitter:
    if (name := settings.split_column) is None:
        if data.log is not None and data.log.joined.timing.as_of is not None:
            return ByEnrolledStudent(data.dataset, settings, data.log.joined)
        return ByStudent(data.dataset, settings)
    if settings.test_on:
        return HeldBack(data.dataset, settings, _column(data, name), settings.test_on[name])
    return EachLevel(data.dataset, settings, _column(data, name))


def _column(data: StudyData, name: str) -> pd.Series:
    if name == data.dataset.roles.label:
        raise InputError(
            f"'{name}' is the label, so it can't decide which rows are tested. Choose another column."
        )
    columns = splittable_columns(data)
    require_known(name, columns.columns, "column")
    return columns[name]
