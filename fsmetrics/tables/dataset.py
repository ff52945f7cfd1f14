"""A table and its roles become the labelled rows that a study runs on."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from fsmetrics.arrays import Flags, Floats, Ints, Labels
from fsmetrics.errors import InputError, Remedy, counted, listed, require_known
from fsmetrics.tables.features import POOLED_LEVEL, Feature, learn_features
from fsmetrics.tables.findings import Finding
from fsmetrics.tables.ids import identifies_groups, tells_students_apart
from fsmetrics.tables.labels import label_of
from fsmetrics.tables.options import Roles, value_text
from fsmetrics.tables.reading import Table, explained_by
from fsmetrics.tables.reading.cells import shortened
from fsmetrics.tables.roles import unfit_columns


@dataclass(frozen=True)
class Dataset:
    columns: pd.DataFrame
    """The columns that features are made from, in the file's order."""
    rows: Ints
    """Each row's number among the input's data rows."""
    labels: Labels
    students: Ints
    """Codes, in order of first appearance."""
    student_ids: tuple[str, ...]
    """The id of each code."""
    roles: Roles
    label_rule: str
    notes: tuple[str, ...] = ()
    unfit: Mapping[str, str] = field(default_factory=dict)
    """The ids and free text that were left out unasked, each with its reason."""
    left_out: tuple[str, ...] = ()
    """Such as "3 rows without a label in 'passed'"."""
    levels: tuple[str, ...] = ()
    """Of an ordered label, the lowest first."""
    numbers: Floats | None = None
    """What a binary label was cut from, if it was."""

    @cached_property
    def features(self) -> tuple[Feature, ...]:
        """Over all the rows. A fold learns its own."""
        return learn_features(self.columns)

    @property
    def binary_features(self) -> int:
        return sum(item.kind == "level" or self.columns[item.column].nunique() == 2 for item in self.features)

    @property
    def findings(self) -> Iterator[Finding]:
        for reason in dict.fromkeys(self.unfit.values()):
            names = tuple(name for name, why in self.unfit.items() if why == reason)
            cause = f"{listed(names, len(names))}: left out of the features, because {reason}."
            undo = tuple(Remedy("include", (name,), f"Include '{name}'") for name in names[:3])
            yield Finding("mended", names, cause, "If it is a real feature, include it.", undo)

    @property
    def base_rate(self) -> float:
        """Or the mean of a mark or a level."""
        return float(self.labels.mean())

    @property
    def is_binary(self) -> bool:
        return self.labels.dtype == bool

    @cached_property
    def classes(self) -> Flags:
        """A binary label itself, and of any other the upper half, as nearly as ties allow."""
        if self.is_binary:
            return self.labels
        values, counts = np.unique(self.labels, return_counts=True)
        return self.labels > values[np.abs(counts.cumsum()[:-1] - len(self.labels) / 2).argmin()]

    @cached_property
    def strata(self) -> Labels:
        """What folds are balanced in: the classes, the levels, or a mark's quarters."""
        if self.is_binary or self.levels:
            return self.labels
        return np.quantile(self.labels, [0.25, 0.5, 0.75]).searchsorted(self.labels).astype(np.float64)


def make_dataset(table: Table, roles: Roles) -> Dataset:
    with explained_by(table.notes):
        _check_names(table, roles)
        frame, left_out = _complete_rows(table.frame, roles)
        label = label_of(frame[roles.label], roles)
    notes = [f"Left out {rows}." for rows in left_out]
    rows = frame.index.to_numpy(dtype=np.int64)
    students, ids = pd.factorize(frame[roles.student] if roles.student else rows)
    set_aside = {roles.label, roles.student, *roles.exclude}
    unfit = {
        name: why for name, why in unfit_columns(table).items() if name not in {*set_aside, *roles.include}
    }
    for name in frame.select_dtypes("str") if roles.student else ():
        if name not in {*set_aside, *roles.include, *unfit} and tells_students_apart(frame[name], students):
            unfit[name] = "it identifies students"
    columns = frame[[name for name in frame if name not in set_aside and name not in unfit]]
    columns = _pooled(_with_groups_as_levels(columns, table, roles, notes), roles.pool_levels, notes)
    return Dataset(
        columns.reset_index(drop=True),
        rows,
        label.values,
        students.astype(np.int64),
        tuple(map(value_text, ids.tolist())),
        roles,
        label.rule,
        (*table.notes, *notes),
        unfit,
        tuple(left_out),
        label.levels,
        None if roles.split is None else frame[roles.label].to_numpy(np.float64),
    )


def _with_groups_as_levels(
    columns: pd.DataFrame, table: Table, roles: Roles, notes: list[str]
) -> pd.DataFrame:
    groups = [name for name in columns if name not in roles.include and identifies_groups(table, name)]
    if groups:
        notes.append(
            f"{listed(groups, len(groups))}: named like an id, but used as a category, because many rows share "
            "each value. To change this, leave it out or, if it names the students, make it the student column."
        )
    numbered = [name for name in groups if table.kinds[name] == "number"]
    if numbered:
        notes[-1] += f" To use {listed(numbered, len(numbered))} as a quantity, include it."
    return columns.assign(
        **{name: columns[name].map(value_text, "ignore").astype("str") for name in numbered}
    )


def _pooled(columns: pd.DataFrame, pool_levels: int | None, notes: list[str]) -> pd.DataFrame:
    """By the number of rows alone, so that no label is seen."""
    if pool_levels is None:
        return columns
    columns = columns.copy()
    for name in columns.select_dtypes("str"):
        counts = columns[name].value_counts().sort_index().sort_values(ascending=False, kind="stable")
        if len(counts) > pool_levels:
            rare = counts[pool_levels - 1 :]
            columns[name] = columns[name].mask(columns[name].isin(rare.index), POOLED_LEVEL)
            notes.append(
                f"Pooled the {len(rare):,} rarest levels of '{name}' ({counted(int(rare.sum()), 'row')}) as "
                f"'{POOLED_LEVEL}'. To keep more apart, raise 'pool levels'."
            )
    return columns


def _check_names(table: Table, roles: Roles) -> None:
    if len(table.kinds) == 1:
        raise InputError(
            f"The table has only one column, '{shortened(table.frame.columns[0])}', so there is nothing to predict "
            "from. Choose a file with a label and features or, if this one has more columns, set the separator."
        )
    for name in (roles.label, roles.student, *roles.exclude, *roles.include):
        if name is not None:
            require_known(name, table.frame.columns, "column")
    if roles.label == roles.student:
        raise InputError(
            f"'{roles.label}' is both the label and the student column. Choose two different columns."
        )


def _complete_rows(frame: pd.DataFrame, roles: Roles) -> tuple[pd.DataFrame, list[str]]:
    if not len(frame):
        raise InputError("The table has no rows. Choose a file with data under its header.")
    left_out = []
    for role, name in (("label", roles.label), ("student", roles.student)):
        if name is None or not (missing := int(frame[name].isna().sum())):
            continue
        if missing == len(frame):
            raise InputError(f"No rows are left: the {role} column '{name}' is empty. Choose another column.")
        left_out.append(f"{counted(missing, 'row')} without a {role} in '{name}'")
        frame = frame[frame[name].notna()]
    return frame, left_out
