"""Bring a new table's columns into the form that a model was trained on."""

from collections.abc import Mapping, Sequence

import pandas as pd

from fsmetrics.errors import InputError, counted, listed
from fsmetrics.tables.features import POOLED_LEVEL, Feature
from fsmetrics.tables.labels import value_text


def aligned_columns(
    frame: pd.DataFrame, features: Sequence[Feature], levels: Mapping[str, Sequence[str]]
) -> tuple[pd.DataFrame, list[str]]:
    """The columns that these features need, and notes on what the model has not seen."""
    kinds = {feature.column: feature.kind for feature in features}
    if absent := [name for name in kinds if name not in frame]:
        raise InputError(
            f"The model needs the {'column' if len(absent) == 1 else 'columns'} {listed(absent)}, which the "
            "new data lack. Add what is missing, or give the table that holds it."
        )
    columns, notes = {}, []
    for name, kind in kinds.items():
        if kind == "level":
            columns[name] = _respelled(frame[name], levels[name])
            others = columns[name].notna() & ~columns[name].isin(levels[name])
            if POOLED_LEVEL in levels[name]:
                columns[name] = columns[name].mask(others, POOLED_LEVEL)
            elif unseen := int(others.sum()):
                notes.append(f"'{name}' has a category that the model never saw in {counted(unseen, 'row')}.")
        else:
            columns[name] = _measure(frame[name], kind)
    return pd.DataFrame(columns), notes


def _respelled(column: pd.Series, levels: Sequence[str]) -> pd.Series:
    """A new file may write a level in another case, or hold only those levels that look like numbers."""
    known = {_loosely(level): level for level in levels} | {level: level for level in levels}
    texts = {value: value_text(value) for value in column.dropna().unique().tolist()}
    spellings = {value: known.get(text, known.get(_loosely(text), text)) for value, text in texts.items()}
    return column.map(spellings).astype("str")


def _loosely(text: str) -> str:
    try:
        return value_text(float(text))
    except ValueError:
        return text.casefold()


def _measure(column: pd.Series, kind: str) -> pd.Series:
    dtype = "float64" if kind == "number" else "datetime64[us]"
    if column.isna().all():
        return pd.Series(index=column.index, dtype=dtype)
    if (pd.api.types.is_numeric_dtype if kind == "number" else pd.api.types.is_datetime64_any_dtype)(column):
        return column
    raise InputError(
        f"The model needs a {kind} in '{column.name}', but the new data hold values such as "
        f"{listed(column.dropna().unique()[:3])}. Correct them, or set the column's kind to {kind}."
    )
