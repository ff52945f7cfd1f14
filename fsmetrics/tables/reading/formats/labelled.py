"""SPSS and Stata files, whose codes have value labels."""

import warnings
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

import pandas as pd
import pyarrow as pa

from fsmetrics.errors import InputError, listed
from fsmetrics.tables.options import ReadOptions
from fsmetrics.tables.reading.cells import RawColumn, RawTable
from fsmetrics.tables.reading.formats.files import FileBytes, parsing
from fsmetrics.tables.reading.limits import (
    MAX_CELLS,
    MAX_EXPANDED_BYTES,
    MAX_ROWS,
    check_expanded_size,
    check_shape,
)
from fsmetrics.tables.reading.types.typed import as_cells, as_text, typed_column


def labelled_columns(
    frame: pd.DataFrame, labels: Mapping[str, Mapping[Any, str]], options: ReadOptions, notes: list[str]
) -> list[RawColumn]:
    """A variable whose codes all have labels becomes a category of those labels."""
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
    if len(codes) and all(code in labels for code in codes):
        wanted = values.mask(values.map(as_text).isin(options.missing))
        texts = wanted.map(labels).mask(lambda texts: texts.isin(options.missing))
        return RawColumn(name, as_cells(pa.array(texts, from_pandas=True)), "category", verbatim=True)
    return typed_column(name, pa.array(values, from_pandas=True), notes)


def read_spss(file: FileBytes, options: ReadOptions, notes: list[str]) -> RawTable:
    try:
        import pyreadstat
    except ImportError:
        raise InputError(
            "Reading SPSS files needs an extra package. Install it with pip install pyreadstat, "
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
            if metadata.variable_measure.get(name) not in ("ordinal", "scale")
        }
        return RawTable(labelled_columns(frame, nominal, options, notes))


def _check_size(rows: int, columns: int, row_size: int) -> None:
    check_shape(rows, columns)
    check_expanded_size(rows * row_size)


_CELLS_PER_BATCH = 1_000_000


def read_stata(file: FileBytes, options: ReadOptions, notes: list[str]) -> RawTable:
    # pandas warns of text that it reads as Latin-1, and of variables that are labelled in part.
    with parsing("Stata data"), warnings.catch_warnings(action="ignore"):
        if not _checked_row_count(file):
            return RawTable([])
        with file.open() as stream:
            codes = pd.read_stata(stream, convert_categoricals=False)
        with file.open() as stream, pd.read_stata(stream, iterator=True) as reader:
            # pandas applies no label once two codes share one, and only this attribute says whose each set is.
            sets = reader.value_labels()
            labels = {name: sets.get(own, {}) for name, own in zip(codes, reader._lbllist, strict=True)}
        for name in codes.select_dtypes("float32"):  # By its digits, or 0.1 would become 0.10000000149.
            codes[name] = pa.array(codes[name], from_pandas=True).cast(pa.string()).cast(pa.float64())
        return RawTable(labelled_columns(codes, labels, options, notes))


def _checked_row_count(file: FileBytes) -> int:
    """A pass in batches, because pandas doesn't tell a file's size."""
    rows, size, batch_rows = 0, 0, 1
    with file.open() as stream, pd.read_stata(stream, iterator=True) as reader, suppress(StopIteration):
        while len(batch := reader.read(batch_rows, convert_dates=False, convert_categoricals=False)):
            rows, size = rows + len(batch), size + int(batch.memory_usage(deep=True).sum())
            check_shape(rows, batch.shape[1])
            check_expanded_size(size)
            batch_rows = min(2 * batch_rows, _CELLS_PER_BATCH // batch.shape[1])
    return rows
