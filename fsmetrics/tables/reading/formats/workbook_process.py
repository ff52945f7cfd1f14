"""A script that parses one workbook under a memory cap.

calamine allocates a sheet's whole rectangle and aborts if it can't, so one stray cell in a small
file could end the server. Here it ends only this process, which imports little and starts fast.

It reads a pickled (content, memory cap, sheet) and writes pickles: the sheets' names; the
chosen sheet's name, height and width; batches of rows; None. If it stops early, status 1 means that
the file is damaged, and any other that it is too large.
"""

import io
import pickle
import re
import sys
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    MergedCellsNotSupported,
    SheetTypeEnum,
    SheetVisibleEnum,
)

_CELLS_PER_BATCH = 200_000
_ODD_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="(?![A-Z]+[1-9]\d*(?::[A-Z]+[1-9]\d*)?")[^"]*" */>')


def cap_memory(size: int) -> None:
    if sys.platform != "win32":  # Windows has no caps.
        import resource

        with suppress(ValueError, OSError):  # A lower one may be in force.
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            resource.setrlimit(resource.RLIMIT_DATA, (size, size))


def without_odd_dimensions(content: bytes) -> bytes:
    """A sheet's stated size is only a hint, but calamine gives up on one that isn't a range of cells."""
    if not content.startswith(b"PK"):
        return content
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        sheets = [name for name in archive.namelist() if "worksheets/" in name]
        odd = {name for name in sheets if _ODD_DIMENSION.search(archive.open(name).read(4096))}
        if not odd:
            return content
        with zipfile.ZipFile(mended := io.BytesIO(), "w") as copy:
            for name in archive.namelist():
                member = archive.read(name)
                copy.writestr(name, _ODD_DIMENSION.sub(b"", member, count=1) if name in odd else member)
    return mended.getvalue()


def first_table(workbook: CalamineWorkbook, names: list[str]) -> CalamineSheet | None:
    """A cover sheet of a few remarks gives way to a later table."""
    fallback = None
    for sheet in map(workbook.get_sheet_by_name, names):
        if sheet.height > 1 and sheet.width > 1:
            return sheet
        if fallback is None and sheet.height:
            fallback = sheet
    return fallback


def with_merged_cells_filled(sheet: CalamineSheet) -> Iterator[list[Any]]:
    """Downward only. A cell that is merged across columns is a title, a heading or a footnote."""
    left, starting = (sheet.start or (0, 0))[1], defaultdict(list)
    try:
        ranges = sheet.merged_cell_ranges or []
    except MergedCellsNotSupported:  # as in .ods and .xlsb
        ranges = []
    for (top, column), (bottom, _) in ranges:
        if bottom > top and 0 <= column - left < sheet.width:
            starting[top].append((column - left, bottom))
    merged: dict[int, tuple[Any, int]] = {}
    for number, row in enumerate(sheet.iter_rows()):
        merged = {column: cell for column, cell in merged.items() if cell[1] >= number}
        for column, (value, _) in merged.items():
            row[column] = value
        merged |= {column: (row[column], bottom) for column, bottom in starting.get(number, ())}
        yield row


def answers(content: bytes, name: str | None) -> Iterator[object]:
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(without_odd_dimensions(content)))
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sorted(sheets, key=lambda one: one.visible != SheetVisibleEnum.Visible)]
    yield names
    sheet = workbook.get_sheet_by_name(name) if name else first_table(workbook, names)
    yield (sheet.name, sheet.height, sheet.width) if sheet else ("", 0, 0)
    if sheet and sheet.height:
        rows = with_merged_cells_filled(sheet)  # From the sheet's first row, but from its first used column
        while batch := list(islice(rows, max(1, _CELLS_PER_BATCH // sheet.width))):
            yield batch
    yield None


if __name__ == "__main__":
    content, memory, name = pickle.load(sys.stdin.buffer)
    cap_memory(memory)
    try:
        for answer in answers(content, name):
            pickle.dump(answer, sys.stdout.buffer)
            sys.stdout.flush()
    except (MemoryError, CalamineError) as error:
        sys.exit(2 if isinstance(error, MemoryError) or "limit" in str(error) else 1)
