"""A user's own DataFrame becomes a table."""

from collections.abc import Mapping

import pandas as pd
import pyarrow as pa

from fsmetrics.errors import InputError
from fsmetrics.tables.options import ReadOptions
from fsmetrics.tables.reading.cells import RawColumn, RawTable, TextColumn
from fsmetrics.tables.reading.layout.names import note_renames, unique_names
from fsmetrics.tables.reading.limits import check_shape
from fsmetrics.tables.reading.table import Table
from fsmetrics.tables.reading.types.inference import infer_table
from fsmetrics.tables.reading.types.typed import as_cells, as_unambiguous_text, typed_column


def table_from_frame(frame: pd.DataFrame, options: ReadOptions | None = None) -> Table:
    """Check a DataFrame as a file would be checked. The frame is not changed, and its index is ignored."""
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
    kinds, notes = _remembered(frame.attrs, names)
    note_renames(given, names, notes)
    # The constructor drops attrs, which pandas would otherwise copy once for each column.
    columns = [
        _column(name, values, kinds.get(name), notes)
        for name, (_, values) in zip(names, pd.DataFrame(frame).items(), strict=True)
    ]
    options = options or ReadOptions()
    try:
        return infer_table(RawTable(columns, lambda row: f"the row at position {row:,}"), options, notes)
    except InputError as error:
        raise InputError(f"{error} In a DataFrame, do so by converting the column with pandas.") from None


def _name(label: object) -> str:
    return "_".join(str(part) for part in label if part != "") if isinstance(label, tuple) else str(label)


def _remembered(attrs: Mapping, names: list[str]) -> tuple[Mapping, list[str]]:
    """The kinds and notes that read_table left, if they are about any of these columns."""
    kinds, notes = attrs.get("kinds"), attrs.get("notes")
    if not isinstance(kinds, Mapping) or not any(name in kinds for name in names):
        return {}, []
    return kinds, [str(note) for note in notes] if isinstance(notes, list | tuple) else []


def _column(name: str, values: pd.Series, remembered: object, notes: list[str]) -> RawColumn:
    if isinstance(values.dtype, pd.CategoricalDtype):
        levels = _arrow(values.cat.categories.to_series())
        codes = values.cat.codes.to_numpy()
        return RawColumn(
            name, as_cells(levels.take(pa.array(codes, mask=codes < 0))), "category", verbatim=True
        )
    if remembered in ("category", "text") and isinstance(values.dtype, pd.StringDtype):
        return RawColumn(name, TextColumn.of(_arrow(values)), str(remembered), verbatim=True)
    return typed_column(name, _arrow(values), notes)


def _arrow(values: pd.Series) -> pa.Array:
    if isinstance(values.dtype, pd.SparseDtype):
        values = values.sparse.to_dense()
    try:
        converted = pa.array(values, from_pandas=True)
        if not isinstance(converted.type, pa.BaseExtensionType):
            return converted.combine_chunks() if isinstance(converted, pa.ChunkedArray) else converted
    except (pa.ArrowException, OverflowError, TypeError, ValueError):
        pass  # Mixed or unusual objects are read as their text.
    texts = [
        None if absent else as_unambiguous_text(value)
        for value, absent in zip(values, values.isna(), strict=True)
    ]
    return pa.array([text and text.encode(errors="replace").decode() for text in texts], pa.string())
