"""Slice a finished run by groups of students."""

from collections.abc import Sequence

import pandas as pd

from fsmetrics.errors import InputError
from fsmetrics.results.run import SomeRun
from fsmetrics.tables.reading import table_from_frame
from fsmetrics.workflows import groups as workflow


def add_groups(run: SomeRun, table: pd.DataFrame, groups: str | Sequence[str]) -> SomeRun:
    """Return the run with results for these groups too. Nothing is refitted, and `run` itself is unchanged.

    `table` is the one that the run was made from, or one with the student column and a row for each student.
    `groups` names its columns, as in `compare_metrics`.
    """
    if not isinstance(table, pd.DataFrame):
        raise InputError(
            "add_groups takes a run, then a DataFrame, then the columns. Read a file with read_table."
        )
    names = [groups] if isinstance(groups, str) else list(map(str, groups))
    return workflow.add_groups(run, table_from_frame(table).frame, names)
