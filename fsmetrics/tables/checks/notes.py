"""What is worth knowing about a data set, and leaves the result right."""

from collections.abc import Iterator

import numpy as np

from fsmetrics.errors import Remedy, counted, listed
from fsmetrics.tables.dataset import Dataset
from fsmetrics.tables.findings import Finding

_ROWS_PER_FOLD = 5
_MANY_LEVELS = 100


def notes_about(dataset: Dataset, outer_folds: int) -> list[Finding]:
    checks = (
        _many_levels(dataset),
        _constants(dataset),
        _heavy_missingness(dataset),
        _rare_class(dataset, outer_folds),
    )
    return [finding for check in checks for finding in check]


def _many_levels(dataset: Dataset) -> Iterator[Finding]:
    for name, column in dataset.columns.select_dtypes("str").items():
        if dataset.roles.pool_levels is None and (levels := column.nunique()) >= _MANY_LEVELS:
            cause = f"'{name}' has {levels:,} levels, and each becomes a feature, which makes a run slow."
            advice = "Leave it out, or set 'pool levels' to a number such as 20, which merges its rarest."
            yield Finding("note", (str(name),), cause, advice, (Remedy("pool_levels", 20, "Keep 20 levels"),))


def _constants(dataset: Dataset) -> Iterator[Finding]:
    constant = [name for name, column in dataset.columns.items() if column.nunique(dropna=False) == 1]
    if constant:
        yield Finding(
            "note",
            tuple(constant),
            f"{listed(constant, len(constant))}: constant, so of no use as a feature.",
        )


def _heavy_missingness(dataset: Dataset) -> Iterator[Finding]:
    missing = dataset.columns.isna().mean()
    if sparse := list(missing.index[(missing > 0.4) & (missing < 1)]):
        cause = f"{listed(sparse)}: missing in over 40% of the rows."
        yield Finding("note", tuple(sparse), cause, "Missing numbers are filled with the median.")


def _rare_class(dataset: Dataset, outer_folds: int) -> Iterator[Finding]:
    classes = {f"rows of '{name}'": dataset.labels == place for place, name in enumerate(dataset.levels)}
    if dataset.is_binary:
        classes = {"positives": dataset.labels, "negatives": ~dataset.labels}
    for name, rows in classes.items():
        students = len(np.unique(dataset.students[rows]))
        if rows.sum() < _ROWS_PER_FOLD * outer_folds or students < outer_folds:
            cause = (
                f"Too few {name} for {outer_folds} folds: {counted(int(rows.sum()), 'row')} from "
                f"{counted(students, 'student')}. Scores will be noisy."
            )
            yield Finding("note", (dataset.roles.label,), cause, "Use fewer folds or another split.")
