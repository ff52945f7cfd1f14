"""SPSS .sav and .zsav files."""

from typing import Any

import pandas as pd

from fsmetrics.errors import InputError
from fsmetrics.tables.reading.cells import RawTable
from fsmetrics.tables.reading.formats import FileBytes, parsing
from fsmetrics.tables.reading.labelled import labelled_columns
from fsmetrics.tables.reading.limits import (
    MAX_CELLS,
    MAX_EXPANDED_BYTES,
    MAX_ROWS,
    check_expanded_size,
    check_shape,
)
from fsmetrics.tables.reading.options import ReadOptions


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
        nominal = {
            name: labels
            for name, labels in metadata.variable_value_labels.items()
            if metadata.variable_measure.get(name) == "nominal"
        }
        return RawTable(labelled_columns(frame, nominal, options, notes))


def _check_size(rows: int, columns: int, row_size: int) -> None:
    check_shape(rows, columns)
    check_expanded_size(rows * row_size)
