"""Whose each row is. A student on both sides of a fold makes a model look better than it is."""

import pandas as pd

from fsmetrics.errors import Remedy
from fsmetrics.tables.dataset import Dataset
from fsmetrics.tables.findings import Finding
from fsmetrics.tables.ids import may_name_students
from fsmetrics.tables.options import Roles
from fsmetrics.tables.reading import Table

_FEWEST_STUDENTS = 20
_INDEPENDENT = Remedy("independent_rows", True, "Each row is a different student")


def repeated_students(table: Table, roles: Roles) -> list[Finding]:
    """A column whose name says that it holds students, some of whom have several rows."""
    if roles.student is not None or roles.independent_rows:
        return []
    named = [name for name in table.frame if name != roles.label and may_name_students(table, name)]
    # Beside the ids, names may repeat by chance.
    name = max(named, key=lambda name: table.frame[name].nunique(), default=None)
    if name is None or (ids := table.frame[name].dropna()).is_unique or len(ids) < 0.9 * len(table.frame):
        return []
    cause = f"No student column was named, but the {len(ids):,} rows belong to {ids.nunique():,} values of '{name}'."
    advice = "It is taken as the student column, so that no student is both trained and tested on."
    return [Finding("mended", (name,), cause, advice, (_INDEPENDENT,), Remedy("student", name))]


def likely_students(table: Table, dataset: Dataset) -> list[Finding]:
    """A column of any name whose many small sets of rows each share one label, as a student's rows do."""
    roles, rate = dataset.roles, dataset.classes.mean()
    if roles.student is not None or roles.independent_rows:
        return []
    labels = pd.Series(dataset.classes, dataset.rows)
    for name in (
        table.frame.drop(columns=roles.label).nunique().sort_values(ascending=False, kind="stable").index
    ):
        column = table.frame[name][dataset.rows]
        if not _FEWEST_STUDENTS <= column.nunique() <= 0.75 * len(column) or table.kinds[name] == "datetime":
            continue
        if table.kinds[name] == "number" and ((column % 1).any() or abs(column.corr(labels)) > 0.3):
            continue
        sets = labels.groupby(column).agg(["size", "mean"]).query("size > 1")
        mixed, by_chance = (
            (sets["mean"] % 1 > 0).sum(),
            (1 - rate ** sets["size"] - (1 - rate) ** sets["size"]).sum(),
        )
        if by_chance >= 10 and mixed <= 0.05 * by_chance:
            cause = f"No student column was named, but the rows that share a value of '{name}' also share their label."
            advice = (
                "If it says whose each row is, name it as the student. Otherwise, choose independent rows."
            )
            answers = Remedy("student", name, f"'{name}' is the student column"), _INDEPENDENT
            return [Finding("question", (name,), cause, advice, answers)]
    return []
