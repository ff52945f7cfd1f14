"""Slice a run by groups of students, as it ends or at any time after. Nothing is refitted."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fsmetrics.arrays import Ints
from fsmetrics.engine.cv.study import Study
from fsmetrics.errors import InputError
from fsmetrics.execution.progress import Progress, Watch
from fsmetrics.results.recommendation.fairness import slice_run
from fsmetrics.results.run import Run, SomeRun, with_sliced
from fsmetrics.results.uncertainty.bootstrap import with_bootstrap
from fsmetrics.tables.grouping import Grouping, column_of, cut_into_groups
from fsmetrics.tables.options import Roles, value_text
from fsmetrics.tables.sources import Load, Source
from fsmetrics.workflows.mending import with_values_mended
from fsmetrics.workflows.splitting import splittable_columns
from fsmetrics.workflows.study_data import StudyData

_REMEDY = "Give the table that the run was made from"


def group_columns(data: StudyData) -> pd.DataFrame:
    """All that is known of the data set's rows, features or not, indexed by their numbers."""
    label = data.dataset.roles.label
    return splittable_columns(data).assign(**{label: data.table.frame[label]})


def study_groupings(data: StudyData, study: Study) -> list[Grouping]:
    """Cut before any fit, so that a wrong name wastes none."""
    if not (groups := study.settings.groups):
        return []
    dataset, tested = data.dataset, study.tested
    return groupings_of(group_columns(data).iloc[tested], groups, dataset.students[tested], dataset.roles)


def groupings_of(frame: pd.DataFrame, groups: Sequence[str], students: Ints, roles: Roles) -> list[Grouping]:
    """`frame` holds the tested rows."""
    reserved = {roles.label: "the label", roles.student: "the student's id"}
    for by in groups:
        if (name := column_of(by, list(frame))[0]) in reserved:
            raise InputError(f"'{name}' is {reserved[name]}, so it can't make groups. Choose another column.")
    return [cut_into_groups(frame, by, students) for by in dict.fromkeys(groups)]


def with_groupings(
    run: SomeRun, added: Sequence[Grouping], watch: Watch = lambda progress: None, threads: int = 1
) -> SomeRun:
    run, sliced = with_bootstrap(run), {column.record.by: column for column in run.sliced}
    for done, grouping in enumerate(added):

        def report(share: float, done: int = done) -> None:
            watch(Progress("Comparing the groups", (done + share) / len(added)))

        sliced[grouping.by] = slice_run(run, grouping, report, threads)
    return with_sliced(run, list(sliced.values()))


def add_groups(
    run: SomeRun, frame: pd.DataFrame, groups: Sequence[str], watch: Watch = lambda progress: None
) -> SomeRun:
    """`frame` is the run's own table, or one with a row for each student. The run keeps the groups that it has."""
    if not groups:
        raise InputError("No column is named for the groups. Name one, such as gender.")
    added = groupings_of(_tested_rows(run, frame), groups, run.arrays.students, run.recipe.roles)
    return with_groupings(run, added, watch)


def _tested_rows(run: Run, frame: pd.DataFrame) -> pd.DataFrame:
    """A table in another order would put students in each other's groups, so the match is checked."""
    roles, by_number = run.recipe.roles, frame.reindex(run.arrays.rows)
    if roles.student in frame and run.student_ids is not None:
        ids = np.array(run.student_ids, dtype=object)[run.arrays.students]
        texts = frame[roles.student].dropna().astype(object).map(value_text)
        is_in_order = (texts.reindex(run.arrays.rows) == ids).all()
        if is_in_order and (roles.label not in frame or _has_its_labels(run, by_number)):
            return by_number
        if texts.is_unique and texts.isin(ids).any():
            return frame.loc[texts.index].set_axis(texts).reindex(ids)
        cause = (
            "it has several rows for a student"
            if texts.isin(ids).any()
            else "it has none of the run's students"
        )
        raise InputError(
            f"This table's rows are not the run's, and {cause}. {_REMEDY}, or one with a row for each student."
        )
    if roles.label not in frame:
        raise InputError(f"This table lacks '{roles.label}', so it can't be matched to the run. {_REMEDY}.")
    if not _has_its_labels(run, by_number):
        raise InputError(
            f"This table's '{roles.label}' doesn't match the run's, row for row. {_REMEDY}, in the same order."
        )
    return by_number


def _has_its_labels(run: Run, rows: pd.DataFrame) -> bool:
    values, labels = rows[run.recipe.roles.label], run.arrays.labels
    if values.isna().any():
        return False
    if not run.outcome.is_binary:
        return bool((pd.Series(labels, values.index).groupby(values).nunique() == 1).all())
    if run.recipe.roles.split is not None:
        return pd.api.types.is_numeric_dtype(values) and not values[~labels].max() >= values[labels].min()
    return not values[labels].isin(values[~labels]).any()


def frame_for_groups(run: Run, source: Source, load: Load) -> pd.DataFrame:
    """Mended as a study's table is, so that codes make categories and not bands."""
    roles = run.recipe.roles
    return with_values_mended(source, load(source), load, [roles.student], [roles.label])[1].frame
