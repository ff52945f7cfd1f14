"""Excel and OpenDocument workbooks."""

import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from fsmetrics.errors import InputError, listed, require_known
from fsmetrics.tables.options import ReadOptions
from fsmetrics.tables.reading.cells import RawTable
from fsmetrics.tables.reading.formats.files import FileBytes
from fsmetrics.tables.reading.layout.columns import arrange
from fsmetrics.tables.reading.layout.grid import Grid, to_columns
from fsmetrics.tables.reading.limits import MAX_WORKBOOK_MEMORY, check_sheet_area
from fsmetrics.tables.reading.types.typed import as_unambiguous_text

# -P keeps the script's folder off the path, where numbers.py would hide the standard module.
_COMMAND = [sys.executable, "-P", str(Path(__file__).with_name("workbook_process.py"))]
_DAMAGED = (
    "The file looks like an Excel workbook, but it is damaged, cut short or protected by a password. "
    "Save or download it again."
)
_TOO_LARGE = (
    f"The workbook needs more memory than is free, or than the limit of {MAX_WORKBOOK_MEMORY // 2**30} GB. "
    "Delete stray cells far from the table, or save the sheet as CSV."
)


def worksheet_names(file: FileBytes) -> list[str]:
    with _parser(file, None) as next_answer:
        return next_answer()


def read_workbook(file: FileBytes, options: ReadOptions, notes: list[str]) -> RawTable:
    with _parser(file, options.sheet) as next_answer:
        names = next_answer()
        if options.sheet:
            require_known(options.sheet, names, "sheet")
        name, height, width = next_answer()
        check_sheet_area(height, width)
        if not options.sheet and (others := [other for other in names if other != name]):
            notes.append(f"Read sheet '{name}', not {listed(others)}. To read another, set the sheet.")
        rows = (row for batch in iter(next_answer, None) for row in batch)
        columns = to_columns(
            ([as_unambiguous_text(cell, options.decimal) for cell in row] for row in rows), width
        )
    count = len(columns[0]) if columns else 0
    return arrange(Grid(columns, np.arange(1, count + 1), np.full(count, width)), None, options, notes)


@contextmanager
def _parser(file: FileBytes, sheet: str | None) -> Iterator[Callable[[], Any]]:
    pipe = subprocess.PIPE
    with subprocess.Popen(_COMMAND, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as process:
        requests, answers = process.stdin, process.stdout
        assert requests and answers

        def next_answer() -> Any:
            try:
                return pickle.load(answers)
            except (EOFError, pickle.UnpicklingError):
                raise InputError(_DAMAGED if process.wait() == 1 else _TOO_LARGE) from None

        try:
            with file.open() as stream, requests:
                pickle.dump((stream.read(), MAX_WORKBOOK_MEMORY, sheet), requests)
            yield next_answer
        finally:
            process.kill()
