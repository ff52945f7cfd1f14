"""Warnings about columns that hold codes: for categories, for an unknown value, or for too many levels."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fsmetrics.errors import listed
from fsmetrics.tables.dataset import Dataset
from fsmetrics.tables.findings import Finding
from fsmetrics.tables.ids import words_in

_CODE_WORDS = {"code", "zip", "zipcode", "postcode"}
_MOST_CODES = 50
_MANY_LEVELS = 100
_LOW_SENTINELS = (-1, -7, -8, -9, -77, -88, -98, -99, -999, -9999)
_FAR_SENTINELS = (0, 99, 999, 9999, 99999, 999999)


def code_warnings(dataset: Dataset) -> Iterator[Finding]:
    coded = []
    for name, column in dataset.columns.items():
        is_unpooled = pd.api.types.is_string_dtype(column.dtype) and dataset.roles.pool_levels is None
        if is_unpooled and (levels := column.nunique()) >= _MANY_LEVELS:
            yield Finding(
                "codes",
                (name,),
                f"'{name}' has {levels:,} levels, and each becomes a feature, which makes a run slow.",
                "Leave it out, or set 'pool levels' to a number such as 20, which merges its rarest.",
            )
        if not pd.api.types.is_numeric_dtype(column):
            continue
        values = np.sort(column.dropna().unique())
        if (sentinel := _sentinel(values)) is not None:
            others = values[values != sentinel]
            yield Finding(
                "codes",
                (name,),
                f"'{name}' holds {sentinel:.10g} in {(column == sentinel).sum():,} of its rows, and otherwise "
                f"{others[0]:.10g} to {others[-1]:.10g}.",
                f"If {sentinel:.10g} means unknown, list it as a missing value.",
            )
        elif len(values) > 2 and _are_codes(name, column, values, dataset.students):
            coded.append(name)
    if coded:
        yield Finding(
            "codes",
            tuple(coded),
            f"{listed(coded, len(coded))}: used as a quantity, but the values look like codes.",
            "If they are, set the kind to category.",
        )


def _sentinel(values: np.ndarray) -> float | None:
    """A customary code for 'unknown' that stands apart from the other values, which are in order."""
    if len(values) < 5:
        return None
    lowest, rest = values[0], values[1:]
    lone_negative = rest[0] >= 0 and rest[-1] > 5
    if lowest in _LOW_SENTINELS and (lone_negative or rest[0] - lowest > np.ptp(rest)):
        return values[0]
    for end, nearest, farthest in (values[[0, 1, -1]], values[[-1, -2, 0]]):
        # A real 0 often lies well below the rest, as when a few students sit no exam.
        if end in _FAR_SENTINELS and abs(end - nearest) > (10 if end == 0 else 1) * abs(nearest - farthest):
            return end
    return None


def _are_codes(name: str, column: pd.Series, values: np.ndarray, students: np.ndarray) -> bool:
    """Quantities fill their range or come in round steps. Codes are few, far apart, and shared by many students."""
    if (values % 1).any() or values[0] < 0 or values[-1] > 1e15:
        return False
    if set(words_in(name)[-1:]) & _CODE_WORDS and "of" not in words_in(name):  # Not 'lines of code'
        return True
    if len(values) > _MOST_CODES:
        return False
    holders = pd.DataFrame({"value": column, "student": students}).drop_duplicates()["value"].value_counts()
    span = np.ptp(values[:-1])  # a count often has one value far above the rest
    far_apart = span > 20 * len(values) and np.median(np.diff(values)) > 2 and holders.median() >= 5
    return bool(far_apart and (values % 5 == 0).mean() < 0.7 and np.gcd.reduce(values.astype(np.int64)) < 3)
