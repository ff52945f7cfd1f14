"""Variables whose codes have value labels, as SPSS and Stata keep them."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import pyarrow as pa

from fsmetrics.errors import listed
from fsmetrics.tables.reading.cells import RawColumn
from fsmetrics.tables.reading.options import ReadOptions
from fsmetrics.tables.reading.typed import as_cells, as_text, typed_column


def labelled_columns(
    frame: pd.DataFrame, labels: Mapping[str, Mapping[Any, str]], options: ReadOptions, notes: list[str]
) -> list[RawColumn]:
    """A variable whose codes all have labels of their own becomes a category of those labels."""
    columns = [_column(name, frame[name], labels.get(name, {}), options, notes) for name in frame]
    if labelled := [column.name for column in columns if column.verbatim]:
        notes.append(
            f"Value labels replaced the codes of the variables {listed(labelled, len(labelled))}. "
            "To keep the codes, set the kind to number."
        )
    return columns


def _column(
    name: str, values: pd.Series, labels: Mapping[Any, str], options: ReadOptions, notes: list[str]
) -> RawColumn:
    codes = values.dropna().unique() if labels and options.kinds.get(name) != "number" else []
    if 0 < len(codes) == len({labels[code] for code in codes if code in labels}):
        wanted = values.mask(values.map(as_text).isin(options.missing))
        texts = wanted.map(labels).mask(lambda texts: texts.isin(options.missing))
        return RawColumn(name, as_cells(pa.array(texts, from_pandas=True)), "category", verbatim=True)
    return typed_column(name, pa.array(values, from_pandas=True), notes)
