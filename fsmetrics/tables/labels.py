"""Turn a column into a binary label."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fsmetrics.arrays import Flags
from fsmetrics.errors import InputError, listed
from fsmetrics.tables.options import value_text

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
    if not pd.api.types.is_numeric_dtype(column):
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
    if pd.api.types.is_numeric_dtype(column):
        number = {"true": 1.0, "false": 0.0}.get(text.casefold(), _number(text))
        found = [value for value in values if value == number]
    else:
        found = [value for value in values if str(value) == text]
        found = found or [value for value in values if str(value).casefold() == text.casefold()]
    if not found:
        raise InputError(
            f"The label '{column.name}' never has the value '{text}'. "
            f"Name the positive value from {listed(label_values(column), 25)}."
        )
    return found


def _ask_for_positive(column: pd.Series) -> str:
    values = label_values(column)
    cause = "doesn't say which value is positive" if len(values) == 2 else "is not binary"
    remedy = "Name the positive value or values"
    if pd.api.types.is_numeric_dtype(column):
        remedy += ", or split it at the median or a number"
    return f"The label '{column.name}' {cause}: its values are {listed(values, 25)}. {remedy}."


def _number(text: object) -> float:
    try:
        return float(str(text))
    except ValueError:
        return np.nan
