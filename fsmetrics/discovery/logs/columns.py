"""Columns as arrays: numbers to calculate with, and codes to group and match by."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_integer_dtype, is_numeric_dtype, is_timedelta64_dtype

from fsmetrics.arrays import Floats, Ints
from fsmetrics.errors import InputError
from fsmetrics.tables.options import value_text

SECONDS_PER_DAY = 86_400.0


def words_of(name: str) -> list[str]:
    """The words of a column's name, in lower case."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def is_date(column: pd.Series) -> bool:
    return is_datetime64_any_dtype(column)


def is_number(column: pd.Series) -> bool:
    return is_numeric_dtype(column) or is_timedelta64_dtype(column)


def numbers(column: pd.Series) -> Floats:
    """Floats, with dates in seconds and anything that isn't finite missing."""
    name = column.name
    if is_date(column):
        column = column - pd.Timestamp("1970-01-01", tz="UTC" if column.dt.tz else None)
    if is_timedelta64_dtype(column):
        column = column.dt.total_seconds()
    try:
        values = column.to_numpy(dtype=np.float64, na_value=np.nan)
    except (TypeError, ValueError):
        raise InputError(
            f"The column '{name}' holds text where numbers or dates are needed. "
            "Mend its cells, or use it as a key or a filter."
        ) from None
    return np.where(np.isfinite(values), values, np.nan)


def level_codes(column: pd.Series) -> tuple[Ints, pd.Index]:
    """Each row's level (-1 when missing), and the levels as text, so that 7, 7.0 and "7" are one."""
    codes, distinct = pd.factorize(column)
    if is_integer_dtype(column):  # ids, mostly, of which there are many
        return codes, pd.Index(list(map(str, distinct.tolist())), dtype=object)
    merged, texts = pd.Index([value_text(value) for value in distinct.tolist()], dtype=object).factorize()
    return np.append(merged, -1)[codes], texts


def stacked_codes(upper: pd.Series, lower: pd.Series) -> tuple[Ints, pd.Index]:
    """The level codes of one column followed by another, and their levels."""
    (upper_codes, upper_levels), (lower_codes, lower_levels) = level_codes(upper), level_codes(lower)
    merged, levels = upper_levels.append(lower_levels).factorize()
    return np.concatenate([upper_codes, np.append(merged[len(upper_levels) :], -1)[lower_codes]]), levels


def combined_codes(columns: Sequence[Ints]) -> Ints:
    """One code per combination, counted from 0 in order of appearance; -1 where any part is missing."""
    complete = np.logical_and.reduce([codes >= 0 for codes in columns])
    rows = slice(None) if complete.all() else complete
    combined, room = np.zeros(complete.sum(), dtype=np.int64), 1
    for codes in columns:
        levels = int(codes.max(initial=0)) + 1
        if room * levels > np.iinfo(np.int64).max:
            combined, room = pd.factorize(combined)[0], len(combined)
        combined *= levels
        combined += codes[rows]
        room *= levels
    result = np.full(len(complete), -1)
    # A table of every combination is quicker than hashing, while it is no larger than the column.
    result[rows] = _by_first_row(combined, room) if room <= len(combined) else pd.factorize(combined)[0]
    return result


def _by_first_row(codes: Ints, room: int) -> Ints:
    numbers = np.empty(room, np.int64)
    numbers[_first_of_each(codes, room).argsort()] = np.arange(room)
    return numbers[codes]


def _first_of_each(codes: Ints, room: int) -> Ints:
    """The number of rows stands in for a code that has none."""
    firsts = np.full(room, len(codes))
    np.minimum.at(firsts, codes, np.arange(len(codes)))
    return firsts


def key_codes(table: pd.DataFrame, keys: Sequence[str]) -> Ints:
    return combined_codes([level_codes(table[key])[0] for key in keys])


def shared_codes(
    left: pd.DataFrame, right: pd.DataFrame, pairs: Sequence[tuple[str, str]]
) -> tuple[Ints, Ints]:
    """Codes for the rows of two tables that are equal where their keys are."""
    codes = combined_codes([stacked_codes(left[a], right[b])[0] for a, b in pairs])
    return codes[: len(left)], codes[len(left) :]


def first_rows(codes: Ints) -> Ints:
    """The first row of each code, in the codes' order."""
    firsts = _first_of_each(codes + 1, int(codes.max(initial=-1)) + 2)[1:]
    return firsts[firsts < len(codes)]


def is_steady(values: Ints, groups: Ints) -> bool:
    """Whether each group has a single value."""
    one_value = np.zeros(groups.max(initial=0) + 2, dtype=values.dtype)
    one_value[groups] = values
    return bool(((one_value[groups] == values) | (groups < 0)).all())


def respelled_keys(keys: pd.Series, others: pd.Series) -> pd.Series | None:
    """A key without a partner takes that of the only one which differs just in leading zeros or letter case.

    Spreadsheets and exports change those. None if no key needs it.
    """
    (codes, own), theirs = level_codes(keys), level_codes(others)[1]
    unmatched = [
        pd.Series(texts, [text.casefold().lstrip("0") for text in texts])
        for texts in (own.difference(theirs), theirs.difference(own))
    ]
    old, new = (part[~part.index.duplicated(keep=False)] for part in unmatched)
    if not len(shared := old.index.intersection(new.index)):
        return None
    spellings = dict(zip(old[shared], new[shared], strict=True))
    texts = pd.array([spellings.get(text, text) for text in own], "str")
    return pd.Series(texts.take(codes, allow_fill=True), keys.index)
