"""A user's own DataFrame becomes a table."""

from collections.abc import Mapping
from dataclasses import replace

import msgspec
import pandas as pd
import pyarrow as pa

from fsmetrics.errors import InputError
from fsmetrics.spec import settings_of
from fsmetrics.tables.options import Learnt, ReadOptions
from fsmetrics.tables.reading.cells import RawColumn, RawTable, TextColumn
from fsmetrics.tables.reading.layout.names import note_renames, unique_names
from fsmetrics.tables.reading.limits import check_shape
from fsmetrics.tables.reading.table import Table
from fsmetrics.tables.reading.types.inference import infer_table
from fsmetrics.tables.reading.types.trimming import without_rows
from fsmetrics.tables.reading.types.typed import as_cells, as_unambiguous_text, typed_column


def table_from_frame(frame: pd.DataFrame, options: ReadOptions | None = None) -> Table:
    """Check a DataFrame as a file would be checked. The frame is not changed, and its index is ignored.

    The `options` that concern values are applied. The result's `reading` also holds those that read_table used.
    """
    if not isinstance(frame, pd.DataFrame):
        raise InputError(
            f"The data must be a pandas DataFrame, not {type(frame).__name__}. Use read_table for a file."
        )
    if frame.empty:
        raise InputError(
            f"The DataFrame has no {'columns' if len(frame) else 'rows'}. Check how it was filtered."
        )
    check_shape(*frame.shape)
    given = [_name(label) for label in frame.columns]
    names = unique_names(given)
    options, (earlier, notes) = options or ReadOptions(), _remembered(frame.attrs, names)
    note_renames(given, names, notes)
    # The constructor drops attrs, which pandas would otherwise copy once for each column.
    columns = [
        _column(name, values, earlier, options, notes)
        for name, (_, values) in zip(names, pd.DataFrame(frame).items(), strict=True)
    ]
    raw = RawTable(columns, lambda row: f"the row at position {row:,}")
    unskipped = tuple(text for text in options.skip_rows_with if text not in earlier.skip_rows_with)
    raw = without_rows(raw, replace(options, skip_rows_with=unskipped), notes)
    try:
        table = infer_table(raw, options, notes)
    except InputError as error:
        raise InputError(f"{error} In a DataFrame, do so by converting the column with pandas.") from None
    quotations = (*table.quotations, *map(str, frame.attrs.get("quotations", ())))
    return replace(table, reading=_both_readings(earlier, table), quotations=quotations)


def _both_readings(earlier: ReadOptions, table: Table) -> ReadOptions:
    """What read_table did to the file, where it still fits the frame, and then what was done to the frame."""
    before, now = earlier.learnt or Learnt(), table.reading.learnt or Learnt()
    serials = {name: unit for name, unit in before.units.items() if table.kinds.get(name) == "datetime"}
    learnt = Learnt(
        now.date_order or before.date_order,
        now.decimal or before.decimal,
        now.kinds,
        serials | dict(now.units),
        offsets={**before.offsets, **now.offsets},
    )
    kinds = {name: kind for name, kind in earlier.kinds.items() if table.kinds.get(name) in (kind, "empty")}
    given = {
        name: value
        for name, item in settings_of(ReadOptions).items()
        if (value := getattr(table.reading, name)) != item.default
    }
    return replace(earlier, kinds=kinds, learnt=learnt).adding(**given)


def _name(label: object) -> str:
    return "_".join(str(part) for part in label if part != "") if isinstance(label, tuple) else str(label)


def _remembered(attrs: Mapping, names: list[str]) -> tuple[ReadOptions, list[str]]:
    """The reading and notes that read_table left, if they are about any of these columns."""
    kinds, notes = attrs.get("kinds"), attrs.get("notes")
    if not isinstance(kinds, Mapping) or not any(name in kinds for name in names):
        return ReadOptions(), []
    reading = msgspec.convert(attrs.get("reading", {}), ReadOptions)
    reading = replace(reading, learnt=replace(reading.learnt or Learnt(), kinds=kinds))
    return reading, [str(note) for note in notes] if isinstance(notes, list | tuple) else []


def _column(
    name: str, values: pd.Series, earlier: ReadOptions, options: ReadOptions, notes: list[str]
) -> RawColumn:
    learnt = earlier.learnt or Learnt()
    if isinstance(values.dtype, pd.CategoricalDtype):
        levels = _arrow(values.cat.categories.to_series())
        codes = values.cat.codes.to_numpy()
        return RawColumn(
            name, as_cells(levels.take(pa.array(codes, mask=codes < 0))), "category", verbatim=True
        )
    if (kind := learnt.kinds.get(name)) in ("category", "text") and isinstance(values.dtype, pd.StringDtype):
        return RawColumn(name, TextColumn.of(_arrow(values)), kind, verbatim=True)
    column = typed_column(name, _arrow(values, options.decimal), notes)
    if kind == "number" and learnt.units.get(name) and pd.api.types.is_numeric_dtype(values):
        # A converted value may equal a code for a missing one.
        return replace(column, unit=learnt.units[name], verbatim=set(options.missing) <= set(earlier.missing))
    return column


def _arrow(values: pd.Series, decimal: str | None = None) -> pa.Array:
    if isinstance(values.dtype, pd.SparseDtype):
        values = values.sparse.to_dense()
    try:
        converted = pa.array(values, from_pandas=True)
        if not isinstance(converted.type, pa.BaseExtensionType):
            return converted.combine_chunks() if isinstance(converted, pa.ChunkedArray) else converted
    except (pa.ArrowException, OverflowError, TypeError, ValueError):
        pass  # Mixed or unusual objects are read as their text.
    texts = [
        None if absent else as_unambiguous_text(value, decimal)
        for value, absent in zip(values, values.isna(), strict=True)
    ]
    return pa.array([text and text.encode(errors="replace").decode() for text in texts], pa.string())
