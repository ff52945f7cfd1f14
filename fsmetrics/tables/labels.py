"""Turn a column into a label: yes or no, a number, or ordered levels."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from fsmetrics.arrays import Flags, Labels
from fsmetrics.errors import InputError, Remedy, counted, joined, listed
from fsmetrics.tables.options import Roles, value_text

FEW_VALUES, MOST_ORDERED_LEVELS = 8, 20
"""Up to so many whole numbers could be levels as well as marks."""
_OBVIOUS_PAIRS = (("1", "0"), ("true", "false"), ("yes", "no"), ("y", "n"), ("t", "f"))


def label_values(column: pd.Series) -> list[str]:
    """The column's distinct values in order, as `positive` takes them."""
    return [value_text(value) for value in sorted(column.dropna().unique().tolist())]


def obvious_positive(column: pd.Series) -> str | None:
    """The positive value of a 0/1, true/false, yes/no, Y/N or T/F column."""
    if column.nunique() != 2:
        return None
    values = {value.casefold(): value for value in label_values(column)}
    return next((values[yes] for yes, no in _OBVIOUS_PAIRS if values.keys() == {yes, no}), None)


class Label(NamedTuple):
    values: Labels
    rule: str
    """In words."""
    levels: tuple[str, ...] = ()
    starts: tuple[float, ...] = ()
    """If the levels were cut from a number: where each but the lowest starts."""


def label_of(column: pd.Series, roles: Roles) -> Label:
    """The column has no missing values."""
    if len(given := roles.ways_given) > 1:
        ways = joined(f"'{name.replace('_', '-')}'" for name in given)
        raise InputError(f"The label is to be read in several ways: {ways}. Give one of them.")
    if roles.levels:
        return _ordered(column, roles.levels)
    if roles.as_number or (not given and is_plainly_a_number(column)):
        if not is_numeric_dtype(column) or column.nunique() < 3:
            raise InputError(
                f"The label '{column.name}' can't be predicted as a number: its values are "
                f"{listed(label_values(column))}. Name its positive value, or its levels."
            )
        return Label(column.to_numpy(np.float64), f"{column.name}, as a number")
    if not given and column.nunique() > 2:
        raise _question_about(column)
    return Label(*binary_label(column, roles.positive, roles.split))


def is_plainly_a_number(column: pd.Series) -> bool:
    values = column.dropna().unique()
    return (
        is_numeric_dtype(column)
        and len(values) > 2
        and (len(values) > FEW_VALUES or bool((values % 1).any()))
    )


def _ordered(column: pd.Series, given: Sequence[str]) -> Label:
    """Numbers are the levels themselves if they cover every value, and else cut points."""
    numbers = np.array(list(map(_number, given)))
    starts: tuple[float, ...] = ()
    if is_numeric_dtype(column) and np.isfinite(numbers).all() and not column.isin(numbers).all():
        if (np.diff(numbers) <= 0).any():
            raise InputError(f"The cut points {listed(given)} don't rise. Give them from the lowest up.")
        starts, values = tuple(numbers.tolist()), numbers.searchsorted(column, "right")
        names = [
            f"under {given[0]}",
            *(f"{low} to under {high}" for low, high in pairwise(given)),
            f"{given[-1]} and over",
        ]
    else:
        found = [_matching(column, level) for level in given]
        names, places = (
            [value_text(own[0]) for own in found],
            {value: n for n, own in enumerate(found) for value in own},
        )
        if len(unlisted := column[~column.isin(list(places))]):
            raise InputError(
                f"The label '{column.name}' also holds {listed(label_values(unlisted))}. Give every level its place, "
                "lowest first, or list that value as missing."
            )
        values = column.map(places).to_numpy()
    if not 3 <= len(names) <= MOST_ORDERED_LEVELS:
        raise InputError(
            f"That makes {counted(len(names), 'level')}, and it takes 3 to {MOST_ORDERED_LEVELS}. "
            "For two, name the positive value or a split. For many, predict a number."
        )
    if empty := [name for place, name in enumerate(names) if place not in values]:
        raise InputError(f"No row of '{column.name}' is in the level {listed(empty)}. Give other levels.")
    return Label(
        values.astype(np.float64), f"{column.name}, in the levels {' < '.join(names)}", tuple(names), starts
    )


def binary_label(
    column: pd.Series, positive: Sequence[object] = (), split: str | float | None = None
) -> tuple[Flags, str]:
    """The label of each row, and the rule in words. The column has no missing values."""
    if len(positive) and split is not None:
        raise InputError("Both a positive value and a split were given. Give one of them.")
    if column.nunique() == 1:
        raise InputError(
            f"The label '{column.name}' has only one class: every row is {listed(label_values(column))}. "
            "Choose a label that varies."
        )
    labels, rule = _above(column, split) if split is not None else _among(column, positive)
    if labels.all() or not labels.any():
        raise InputError(
            f"With '{rule}' as positive there is only one class: {labels.sum():,} of {len(labels):,} rows "
            f"are positive. Choose another positive value or split; the values are {listed(label_values(column))}."
        )
    return labels, rule


def _above(column: pd.Series, split: str | float) -> tuple[Flags, str]:
    if not is_numeric_dtype(column):
        raise InputError(
            f"The label '{column.name}' is not numeric, so it can't be split. "
            f"Name its positive value instead: one or more of {listed(label_values(column))}."
        )
    at_median = str(split).casefold() == "median"
    cut = float(column.median()) if at_median else _number(split)
    if not np.isfinite(cut):
        raise InputError(f"The split '{split}' is not understood. Give 'median' or a number, such as 9.5.")
    place = f"its median of {cut:.10g}" if at_median else f"{cut:.10g}"
    return (column > cut).to_numpy(dtype=bool), f"{column.name} above {place}"


def _among(column: pd.Series, positive: Sequence[object]) -> tuple[Flags, str]:
    if not len(positive):
        obvious = obvious_positive(column)
        if obvious is None:
            raise InputError(_ask_for_positive(column))
        positive = [obvious]
    values = [value for wanted in positive for value in _matching(column, wanted)]
    names = dict.fromkeys(map(value_text, values))
    return column.isin(values).to_numpy(dtype=bool), f"{column.name} is {' or '.join(names)}"


def _matching(column: pd.Series, wanted: object) -> list[object]:
    values, text = column.unique().tolist(), value_text(wanted).strip()
    if is_numeric_dtype(column):
        number = {"true": 1.0, "false": 0.0}.get(text.casefold(), _number(text))
        found = [value for value in values if value == number]
    else:
        found = [value for value in values if str(value) == text]
        found = found or [value for value in values if str(value).casefold() == text.casefold()]
    if not found:
        raise InputError(
            f"The label '{column.name}' never has the value '{text}'. "
            f"Choose from {listed(label_values(column), 25)}."
        )
    return found


def _ask_for_positive(column: pd.Series) -> str:
    values = label_values(column)
    cause = "doesn't say which value is positive" if len(values) == 2 else "is not binary"
    remedy = "Name the positive value or values"
    if is_numeric_dtype(column):
        remedy += ", or split it at the median or a number"
    return f"The label '{column.name}' {cause}: its values are {listed(values, 25)}. {remedy}."


def _question_about(column: pd.Series) -> InputError:
    values, name = label_values(column), column.name
    if is_numeric_dtype(column):
        return InputError(
            f"The label '{name}' holds a few whole numbers, {listed(values)}, which could be ordered levels or marks. "
            "Say which, or name the positive values.",
            Remedy("levels", tuple(values), "They are ordered levels"),
            Remedy("as_number", True, "They are marks"),
        )
    return InputError(
        f"The label '{name}' has {len(values):,} classes: {listed(values, 25)}. If they have an order, give them as "
        "levels, lowest first. If they have none, predict one class against the rest: name the positive value.",
        Remedy("levels"),
        Remedy("positive", (values[0],), f"'{values[0]}' against the rest"),
    )


def _number(text: object) -> float:
    try:
        return float(str(text))
    except ValueError:
        return np.nan
