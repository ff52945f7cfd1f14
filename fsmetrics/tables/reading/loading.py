"""From a path to a table, whatever the format."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd
import pyarrow as pa

from fsmetrics.errors import InputError, explained_by, require_known
from fsmetrics.spec import settings_of
from fsmetrics.tables.options import ReadOptions
from fsmetrics.tables.reading.assumptions import doubts_about_layout
from fsmetrics.tables.reading.cells import RawTable
from fsmetrics.tables.reading.formats.arff import is_arff, read_arff
from fsmetrics.tables.reading.formats.delimited import split_delimited
from fsmetrics.tables.reading.formats.files import FileBytes, decode, open_file
from fsmetrics.tables.reading.formats.labelled import read_spss, read_stata
from fsmetrics.tables.reading.formats.parquet import read_parquet
from fsmetrics.tables.reading.formats.workbook import read_workbook, worksheet_names
from fsmetrics.tables.reading.layout.columns import NO_ROWS, arrange
from fsmetrics.tables.reading.layout.names import tidy_columns
from fsmetrics.tables.reading.table import Table
from fsmetrics.tables.reading.types.inference import infer_table
from fsmetrics.tables.reading.types.trimming import without_rows

DETECT = ReadOptions()


def load_table(path: str | PathLike[str], options: ReadOptions = DETECT) -> Table:
    """Read a file in any format, which its content decides. Every failure is an InputError."""
    notes: list[str] = []
    with explained_by(notes), _reading(path) as file:
        raw = _read(file, options, notes)
        if not raw.row_count:
            raise InputError(NO_ROWS)
        raw = without_rows(raw, options, notes)
        raw = replace(raw, columns=tidy_columns(raw.columns, options, notes))
        if not raw.columns:
            raise InputError(
                "The table has only row numbers and blank columns. Check that this is the right file."
            )
        table = infer_table(raw, options, notes)
    # Arrow would keep the cells' text, several times the file's size, for as long as a server runs.
    pa.default_memory_pool().release_unused()
    return replace(table, notes=(*table.notes, *doubts_about_layout(table)))


def sheet_names(path: str | PathLike[str]) -> list[str]:
    """A workbook's sheets, visible ones first; empty for any other file."""
    with _reading(path) as file:
        return worksheet_names(file) if file.format == "workbook" else []


def read_table(path: str | PathLike[str], **options: Any) -> pd.DataFrame:
    """Read a CSV, Excel, Parquet, ARFF, SPSS or Stata file as people save it.

    The keywords are the fields of `ReadOptions`. The result's `attrs["notes"]` lists what was
    assumed, `attrs["kinds"]` gives each column's kind, and `attrs["reading"]` is what a model remembers.
    """
    for name in options:
        require_known(name, settings_of(ReadOptions), "reading option")
    table = load_table(path, ReadOptions(**options))
    table.frame.attrs.update(
        notes=list(table.notes),
        quotations=list(table.quotations),
        kinds=dict(table.kinds),
        reading=msgspec.to_builtins(table.reading),
    )
    return table.frame


@contextmanager
def _reading(path: str | PathLike[str]) -> Iterator[FileBytes]:
    if not isinstance(path, str | PathLike):
        raise InputError(f"Give the path of a file, not a {type(path).__name__}.")
    try:
        yield open_file(Path(path).expanduser() if str(path).startswith("~/") else Path(path))
    except OSError as error:
        raise InputError(
            f"Can't read '{path}': {error.strerror}. Check the path and its permissions."
        ) from None
    except UnicodeEncodeError:  # Some codecs let half of a surrogate pair through.
        raise InputError("The file is not valid text in this encoding. Set another.") from None
    except MemoryError:
        raise InputError("There is not enough memory for this table. Keep fewer rows or columns.") from None


def _read(file: FileBytes, options: ReadOptions, notes: list[str]) -> RawTable:
    if file.format == "workbook":
        return read_workbook(file, options, notes)
    if options.sheet:
        notes.append("The file is not a workbook, so the choice of sheet has no effect.")
    if file.format == "parquet":
        return read_parquet(file, notes)
    if file.format == "spss":
        return read_spss(file, options, notes)
    if file.format == "stata":
        return read_stata(file, options, notes)
    text = _with_line_feeds(decode(file, options.encoding, notes))
    if is_arff(text):
        return read_arff(text.replace("\r", "\n"))
    grid, separator = split_delimited(text, options, notes)
    del text  # It is as large as the file.
    return arrange(grid, separator, options, notes)


def _with_line_feeds(text: str) -> str:
    """A carriage return on its own stays, as it may end a line or be part of a cell."""
    text = text.replace("\r\n", "\n") if "\r" in text else text
    return text if text.endswith("\n") else text.removesuffix("\r") + "\n"
