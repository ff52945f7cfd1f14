"""Bring a new table's columns into the form that a model was trained on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from fsmetrics.errors import InputError, listed
from fsmetrics.tables.features import POOLED_LEVEL, Feature
from fsmetrics.tables.options import value_text

_ANSWERS = dict.fromkeys(("yes", "y", "true", "t", "1"), True) | dict.fromkeys(
    ("no", "n", "false", "f", "0"), False
)


@dataclass(frozen=True)
class Aligned:
    columns: pd.DataFrame
    given: pd.DataFrame
    """The same columns as they came."""
    translations: dict[str, dict[object, str]]
    """By column: the answers that were written another way, such as 'Y', each with the level that it became."""


def aligned_columns(
    frame: pd.DataFrame, features: Sequence[Feature], levels: Mapping[str, Sequence[str]]
) -> Aligned:
    """The columns that these features need."""
    kinds = {feature.column: feature.kind for feature in features}
    if absent := [name for name in kinds if name not in frame]:
        raise InputError(
            f"The model needs the {'column' if len(absent) == 1 else 'columns'} {listed(absent)}, which the "
            "new data lack. Add what is missing, or give the table that holds it."
        )
    columns, translations = {}, {}
    for name, kind in kinds.items():
        if kind == "level":
            columns[name], translations[name] = respelled(frame[name], levels[name])
            if POOLED_LEVEL in levels[name]:
                others = columns[name].notna() & ~columns[name].isin(levels[name])
                columns[name] = columns[name].mask(others, POOLED_LEVEL)
        else:
            columns[name] = _measure(frame[name], kind)
    return Aligned(pd.DataFrame(columns), frame[list(kinds)], translations)


def respelled(column: pd.Series, levels: Sequence[str]) -> tuple[pd.Series, dict[object, str]]:
    """A new file may write a level in another case, or hold only those levels that look like numbers.

    Where the levels are a yes and a no, it may also say them in other words, which are returned too.
    """
    known = {_loosely(level): level for level in levels} | {level: level for level in levels}
    texts = {value: value_text(value) for value in column.dropna().unique().tolist()}
    spellings = {value: known.get(text, known.get(_loosely(text), text)) for value, text in texts.items()}
    translations: dict[object, str] = {}
    answers = {_ANSWERS.get(_loosely(level)): level for level in levels}
    strangers = {value: _loosely(text) for value, text in spellings.items() if text not in known}
    # Beside a stranger that is no answer, such as 'M' or '2', an 'F' or a '1' may mean anything.
    if len(levels) == 2 and answers.keys() == {True, False} and _are_answers(strangers):
        translations = {
            value: answers[_ANSWERS[text]] for value, text in strangers.items() if text in _ANSWERS
        }
    return column.map(spellings | translations).astype("str"), translations


def _are_answers(strangers: Mapping[object, str]) -> bool:
    return all(text in _ANSWERS for text in strangers.values() if len(text) == 1 or text.isdigit())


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
