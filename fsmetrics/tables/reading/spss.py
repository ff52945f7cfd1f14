"""SPSS .sav and .zsav files."""

from typing import Any

import pandas as pd
import pyarrow as pa

from fsmetrics.errors import InputError, listed
from fsmetrics.tables.reading.cells import RawColumn, RawTable
from fsmetrics.tables.reading.formats import FileBytes, parsing
from fsmetrics.tables.reading.limits import (
    MAX_CELLS,
    MAX_EXPANDED_BYTES,
    MAX_ROWS,
    check_expanded_size,
    check_shape,
)
from fsmetrics.tables.reading.options import ReadOptions
from fsmetrics.tables.reading.typed import as_cells, as_text, typed_column


def read_spss(file: FileBytes, options: ReadOptions, notes: list[str]) -> RawTable:
    try:
        import pyreadstat
    except ImportError:
        raise InputError(
            "Reading SPSS files needs an extra package. Install it with pip install 'fsmetrics[spss]', "
            "or save the table as CSV."
        ) from None

    def read(**settings: Any) -> tuple[pd.DataFrame, Any]:
        stream: Any
        with file.open() as stream:
            return pyreadstat.read_sav(stream, encoding=options.encoding, **settings)

    with parsing("SPSS data"):
        _, metadata = read(metadataonly=True)
        row_size = sum(metadata.variable_storage_width.values())
        _check_size(metadata.number_rows or 0, metadata.number_columns, row_size)
        # A file need not state its rows, so reading stops just past what the limits allow.
        most = min(MAX_ROWS, MAX_CELLS // metadata.number_columns, MAX_EXPANDED_BYTES // row_size) + 1
        frame, metadata = read(row_limit=0 if metadata.number_rows else most)
        _check_size(len(frame), metadata.number_columns, row_size)
        columns = [_column(str(name), values, metadata, options, notes) for name, values in frame.items()]
    if labelled := [column.name for column in columns if column.verbatim]:
        notes.append(
            f"Value labels replaced the codes of the nominal variables {listed(labelled, 5)}. "
            "To keep the codes, set the kind to number."
        )
    return RawTable(columns)


def _check_size(rows: int, columns: int, row_size: int) -> None:
    check_shape(rows, columns)
    check_expanded_size(rows * row_size)


def _column(name: str, values: pd.Series, metadata: Any, options: ReadOptions, notes: list[str]) -> RawColumn:
    labels = metadata.variable_value_labels.get(name, {})
    codes = values.dropna().unique()
    nominal = metadata.variable_measure.get(name) == "nominal" and options.kinds.get(name) != "number"
    if nominal and 0 < len(codes) == len({labels[code] for code in codes if code in labels}):
        wanted = values.mask(values.map(as_text).isin(options.missing))
        texts = wanted.map(labels).mask(lambda texts: texts.isin(options.missing))
        return RawColumn(name, as_cells(pa.array(texts, from_pandas=True)), "category", verbatim=True)
    return typed_column(name, pa.array(values, from_pandas=True), notes)
