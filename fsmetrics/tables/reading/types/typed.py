"""Columns that come with a type, from Parquet, SPSS or a DataFrame, become raw columns."""

from datetime import date, datetime, time, timedelta

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fsmetrics.errors import InputError
from fsmetrics.tables.reading.cells import PADDING, RawColumn, TextColumn
from fsmetrics.tables.reading.types.numbers import reads_either_way
from fsmetrics.tables.reading.types.units import DURATIONS

# From 16 digits on, a float64 can't tell all whole numbers apart.
_LONGEST_NUMBER = 10**15


def typed_column(
    name: str, values: pa.Array | pa.ChunkedArray, notes: list[str], kind: str | None = None
) -> RawColumn:
    if isinstance(values, pa.ChunkedArray):
        values = values.combine_chunks()
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    stored = values.type
    if pa.types.is_duration(stored):
        notes.append(f"Durations were read as seconds in column '{name}'.")
        return RawColumn(
            name, values.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s"), kind, unit=DURATIONS
        )
    if pa.types.is_timestamp(stored) or pa.types.is_date(stored):
        if getattr(stored, "tz", None):
            notes.append(f"Times with a time zone were converted to UTC in column '{name}'.")
        return RawColumn(name, values.to_numpy(zero_copy_only=False).astype("M8[us]"), kind)
    if pa.types.is_floating(stored):
        return RawColumn(name, values.to_numpy(zero_copy_only=False).astype(np.float64), kind)
    if pa.types.is_integer(stored) and _are_short(values):
        return RawColumn(name, values.cast(pa.int64()).to_numpy(zero_copy_only=False, writable=True), kind)
    if pa.types.is_decimal(stored) and stored.scale > 0:
        return RawColumn(
            name, values.cast(pa.string()).cast(pa.float64()).to_numpy(zero_copy_only=False), kind
        )
    try:
        cells = as_cells(values)
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        raise InputError(
            f"Column '{name}' holds lists, records or bytes. Remove it, or give each value its own column."
        ) from None
    return RawColumn(name, cells.respelled(pc.utf8_trim(cells.values, PADDING)), kind)


def as_cells(values: pa.Array) -> TextColumn:
    if pa.types.is_null(values.type) or pa.types.is_string_view(values.type):
        values = values.cast(pa.large_string())
    cells = TextColumn.of(values)
    if (
        pa.types.is_floating(values.type)
        or pa.types.is_boolean(values.type)
        or pa.types.is_temporal(values.type)
    ):
        return cells.respelled(pa.array(map(as_text, cells.values.to_pylist()), pa.string()))
    return TextColumn(cells.values.cast(pa.string()), cells.codes)


def as_text(value: object) -> str:
    """One value as a CSV file would hold it."""
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() and abs(value) < 1e18 else repr(float(value))
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, timedelta):
        return as_text(value.total_seconds())
    return str(value)


def as_unambiguous_text(value: object, decimal: str | None = None) -> str:
    """As `as_text`, for a number that sits among text and must not be read as having a thousands mark."""
    text = value if isinstance(value, str) else as_text(value)
    if not isinstance(value, float | timedelta):
        return text
    return (text + "0" if reads_either_way(text) else text).replace(".", decimal or ".")


def _are_short(integers: pa.Array) -> bool:
    return all(abs(bound or 0) < _LONGEST_NUMBER for bound in pc.min_max(integers).as_py().values())
