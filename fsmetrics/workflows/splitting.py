"""The splitter that a study's settings ask for, and its data without the column that it goes by."""

from dataclasses import replace

import pandas as pd

from fsmetrics.engine.cv.splitters import ByStudent, EachLevel, HeldBack, Splitter, rows_with
from fsmetrics.engine.settings import Settings
from fsmetrics.errors import InputError, Remedy, require_known
from fsmetrics.tables.dataset import make_dataset
from fsmetrics.workflows.enrolled_folds import ByEnrolledStudent
from fsmetrics.workflows.study_data import StudyData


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
