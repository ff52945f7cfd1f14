"""Columns become numeric features. Which features there are is learnt from training rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from fsmetrics.arrays import MOST_CELLS, Floats
from fsmetrics.errors import InputError

MISSING_LEVEL = "(missing)"
POOLED_LEVEL = "(rare levels)"


@dataclass(frozen=True)
class Feature:
    name: str
    column: str
    kind: Literal["number", "datetime", "level"]
    level: str | None = None
    """For a level; None is the missing category."""


def learn_features(columns: pd.DataFrame) -> tuple[Feature, ...]:
    """The features that vary over these rows, in column order."""
    features = [feature for name in columns for feature in _features_of(name, columns[name])]
    if len(features) * len(columns) > MOST_CELLS:
        widest, levels = Counter(feature.column for feature in features).most_common(1)[0]
        raise InputError(
            f"{len(columns):,} rows by {len(features):,} features is too large for a study "
            f"('{widest}' gives {levels:,} of them). Leave out columns, or use fewer rows."
        )
    return _with_distinct_names(features)


def _features_of(name: str, column: pd.Series) -> list[Feature]:
    if pd.api.types.is_numeric_dtype(column) or pd.api.types.is_datetime64_any_dtype(column):
        kind: Literal["number", "datetime"] = (
            "number" if pd.api.types.is_numeric_dtype(column) else "datetime"
        )
        return [Feature(name, name, kind)] if column.nunique() > 1 else []
    values = column.unique().tolist()
    known = sorted(value for value in values if not pd.isna(value))
    levels = [None] * (len(known) < len(values)) + known
    levels = levels if len(levels) > 2 else levels[1:]
    return [
        Feature(f"{name}={MISSING_LEVEL if level is None else level}", name, "level", level)
        for level in levels
    ]


def _with_distinct_names(features: list[Feature]) -> tuple[Feature, ...]:
    """A column may itself be named like another column's level."""
    seen: Counter[str] = Counter()
    distinct = []
    for feature in features:
        seen[feature.name] += 1
        name = feature.name if seen[feature.name] == 1 else f"{feature.name} ({seen[feature.name]})"
        distinct.append(Feature(name, feature.column, feature.kind, feature.level))
    return tuple(distinct)


def feature_matrix(columns: pd.DataFrame, features: Sequence[Feature]) -> Floats:
    """Rows by features. A missing number stays NaN, and an unseen category is 0 for every level."""
    matrix = np.empty((len(columns), len(features)), order="F")
    for position, feature in enumerate(features):
        column = columns[feature.column]
        if feature.kind == "level":
            column = column.isna() if feature.level is None else column == feature.level
        elif feature.kind == "datetime":
            column = (column - pd.Timestamp(0, tz=column.dt.tz and "UTC")).dt.total_seconds()
        matrix[:, position] = column.to_numpy(dtype=np.float64, na_value=np.nan)
    return matrix
