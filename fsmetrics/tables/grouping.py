"""Cut a column into groups of students: a category by its levels, and a number into bands."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from fsmetrics.arrays import Ints
from fsmetrics.errors import InputError, counted, require_known
from fsmetrics.tables.options import value_text

FEWEST_STUDENTS = 10
MOST_GROUPS = 30
MOST_VALUES_UNBANDED = 10
BANDS = 4
EACH = "each"
MISSING, MERGED = "(missing)", "(smaller groups)"


@dataclass(frozen=True)
class Grouping:
    """No group in it has under FEWEST_STUDENTS students, and a smaller one's name appears nowhere."""

    by: str
    """As it was asked for: a column, `COLUMN:18:21` for bands that start there, or `COLUMN:each`."""
    names: tuple[str, ...]
    codes: Ints
    """Each row's place among the names; -1 for a row that is hidden."""
    note: str = ""


def column_of(by: str, columns: Sequence[str]) -> tuple[str, list[str]]:
    """The column, and what follows its name. A name may hold a colon itself, so the longest wins."""
    parts = by.split(":")
    for length in range(len(parts), 0, -1):
        if (name := ":".join(parts[:length]).strip()) in columns:
            return name, [part.strip() for part in parts[length:]]
    require_known(parts[0], columns, "column")
    raise AssertionError(by)


def cut_into_groups(frame: pd.DataFrame, by: str, students: Ints) -> Grouping:
    """`students` holds a code for each row of the frame."""
    name, cuts = column_of(by, list(frame))
    column = frame[name].reset_index(drop=True)
    is_ordered = pd.api.types.is_numeric_dtype(column) or pd.api.types.is_datetime64_any_dtype(column)
    if cuts and cuts != [EACH]:
        codes, names = _bands(column, _given_starts(column, cuts))
    elif not cuts and is_ordered and column.nunique() > MOST_VALUES_UNBANDED:
        codes, names = _bands(column, _even_starts(column, students))
    else:
        codes, values = pd.factorize(column, sort=True)
        names = [_text(value) for value in values.tolist()]
    return without_small_groups(by, [*names, MISSING], np.where(codes < 0, len(names), codes), students)


def students_in(codes: Ints, students: Ints, groups: int) -> Ints:
    """How many students have a row in each group."""
    shown = codes >= 0
    cells = np.unique(students[shown].astype(np.int64) * groups + codes[shown])
    return np.bincount(cells % max(groups, 1), minlength=groups)


def _given_starts(column: pd.Series, cuts: list[str]) -> list[Any]:
    name = column.name
    if not pd.api.types.is_numeric_dtype(column):
        raise InputError(f"'{name}' is not a number, so it can't be cut into bands. Give its name alone.")
    starts = pd.to_numeric(pd.Series(cuts), errors="coerce").astype(float)
    if not np.isfinite(starts).all():
        raise InputError(
            f"The bands of '{name}' are not understood. Give the numbers at which they start, as in "
            f"{name}:18:21, or {name}:{EACH} for a group for each value."
        )
    return sorted(set(starts))


def _even_starts(column: pd.Series, students: Ints) -> list[Any]:
    """Bands of about equal size, as many as have enough students. Equal values stay together."""
    counts = column.value_counts(normalize=True).sort_index()
    below = counts.cumsum().to_numpy()[:-1]
    for bands in range(BANDS, 1, -1):
        nearest = {int(np.abs(below - band / bands).argmin()) + 1 for band in range(1, bands)}
        starts = counts.index[sorted(nearest)].tolist()
        if students_in(_bands(column, starts)[0], students, len(starts) + 1).min() >= FEWEST_STUDENTS:
            break
    return starts


def _bands(column: pd.Series, starts: list[Any]) -> tuple[Ints, list[str]]:
    codes = np.sum([(column >= start).to_numpy(bool, na_value=False) for start in starts], axis=0)
    texts = [_text(start) for start in starts]
    between = (f"{low} to under {high}" for low, high in pairwise(texts))
    return np.where(column.isna(), -1, codes), [f"under {texts[0]}", *between, f"{texts[-1]} and over"]


def _text(value: Any) -> str:
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    return value_text(float(f"{value:.12g}") if isinstance(value, float) else value)


def without_small_groups(
    by: str, names: list[str], codes: Ints, students: Ints, most: int = MOST_GROUPS
) -> Grouping:
    sizes = students_in(codes, students, len(names))
    large = np.flatnonzero(sizes >= FEWEST_STUDENTS)
    reason = f"under {FEWEST_STUDENTS} students"
    if len(large) > most:
        large = np.sort(np.argsort(-sizes, kind="stable")[: most - 1])
        reason = f"no more students than any of the {len(large)} largest"
    place = np.full(len(names), -1)
    place[large] = np.arange(len(large))
    kept, codes = tuple(names[group] for group in large), place[codes]
    if not (small := int((sizes > 0).sum()) - len(large)):
        return Grouping(by, kept, codes)
    which = f"{counted(small, 'group')} with {reason} {'is' if small == 1 else 'are'}"
    if len(np.unique(students[codes < 0])) < FEWEST_STUDENTS:
        return Grouping(by, kept, codes, f"{which} hidden, and in no gap.")
    return Grouping(
        by, (*kept, MERGED), np.where(codes < 0, len(kept), codes), f"{which} merged as {MERGED}."
    )
