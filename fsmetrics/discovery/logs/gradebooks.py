"""Several outcome tables with the same keys become one."""

from collections.abc import Collection, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from fsmetrics.arrays import Ints
from fsmetrics.discovery.logs.columns import is_date, level_codes, numbers, respelled_keys, shared_codes
from fsmetrics.errors import InputError, listed


def date_columns(log: pd.DataFrame, student: str) -> dict[str, tuple[pd.Series, tuple[str, ...]]]:
    """Each new column by name, with the dates that it comes from."""
    dates = {name: pd.Series(numbers(log[name]), log.index) for name in log.columns if is_date(log[name])}
    made: dict[str, tuple[pd.Series, tuple[str, ...]]] = {}
    if not dates:
        return made
    students = pd.Series(level_codes(log[student])[0], log.index)
    for start, end in combinations(dates, 2):
        made[f"seconds from {start} to {end}"] = dates[end] - dates[start], (start, end)
    for name, seconds in dates.items():
        gaps = seconds[students >= 0].sort_values(kind="stable").groupby(students).diff()
        made[f"seconds since the previous {name}"] = gaps.reindex(log.index), (name,)
        made[f"hour of {name}"] = log[name].dt.hour.astype("float64"), (name,)
        made[f"weekday of {name}"] = log[name].dt.day_name(), (name,)
    return {name: column for name, column in made.items() if name not in log.columns}


def side_by_side(
    tables: Sequence[pd.DataFrame], key_names: Collection[str]
) -> tuple[pd.DataFrame, list[str]]:
    """The first table's rows with the others' columns, then the rows that only a later table has; and notes.

    Tables meet on the names that they share, or on those of them among `key_names` if that is enough.
    """
    whole, notes = tables[0], []
    for number, table in enumerate(tables[1:], 2):
        shared = [name for name in table if name in whole]
        if not shared:
            raise InputError(
                f"Outcome table {number} shares no column name with the first. Name their keys alike."
            )
        keys = [name for name in shared if name in key_names]
        if not keys or whole.duplicated(keys).any() or table.duplicated(keys).any():
            keys = shared
        table = table.assign(
            **{key: own for key in keys if (own := respelled_keys(table[key], whole[key])) is not None}
        )
        own, other = shared_codes(whole, table, [(key, key) for key in keys])
        if pd.Index(other[other >= 0]).has_duplicates:
            raise InputError(
                f"The keys {listed(keys)} repeat in outcome table {number}. Outcome tables must have the same "
                "keys, and one row for each. A table with fewer keys can be a lookup."
            )
        row_of_code = np.full(len(whole) + len(table) + 1, -1)
        row_of_code[other[other >= 0]] = np.flatnonzero(other >= 0)
        rows = row_of_code[own]
        if (rows < 0).all():
            raise InputError(
                f"No row of outcome table {number} matches the first on {listed(keys)}. Check the keys."
            )
        extra = table[~np.isin(np.arange(len(table)), rows)]
        whole = whole.join(rows_of(table.drop(columns=shared), rows))
        if len(extra):
            whole = pd.concat([whole, extra], ignore_index=True)
        notes.append(
            f"Joined outcome table {number} to the first on {listed(keys)}. Rows without a match: "
            f"{(rows < 0).sum():,} of the first, and {len(extra):,} of table {number}."
        )
    return whole, notes


def rows_of(table: pd.DataFrame, rows: Ints) -> pd.DataFrame:
    """These rows of a table that is indexed from 0; -1 gives an empty row."""
    if (rows < 0).any():
        # As floats, long ids would lose digits.
        table = table.astype(dict.fromkeys(table.select_dtypes("integer"), "Int64"))
        table = table.astype(dict.fromkeys(table.select_dtypes("bool"), "boolean"))
    return table.reindex(rows).reset_index(drop=True)
