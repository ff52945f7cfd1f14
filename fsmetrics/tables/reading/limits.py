"""How large a table may be. Each limit is checked before the memory for it is taken."""

from collections import Counter
from typing import IO

import numpy as np

from fsmetrics.errors import InputError

MEGABYTE = 2**20
MAX_FILE_BYTES = 500 * MEGABYTE
MAX_EXPANDED_BYTES = 500 * MEGABYTE
MAX_ROWS = 10_000_000
MAX_COLUMNS = 20_000
MAX_CELLS = 150_000_000
MAX_SHEET_CELLS = 20_000_000
MAX_WORKBOOK_MEMORY = 2048 * MEGABYTE
MAX_LINE_LENGTH = 8 * MEGABYTE

_REMEDY = "Keep only the rows and columns that you need, or split the table."


def check_file_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"The file is larger than the limit of {MAX_FILE_BYTES // MEGABYTE} MB. {_REMEDY}")


def check_expanded_size(size: int) -> None:
    if size > MAX_EXPANDED_BYTES:
        raise InputError(
            f"The file expands to more than the limit of {MAX_EXPANDED_BYTES // MEGABYTE} MB. {_REMEDY}"
        )


def check_shape(rows: int, columns: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"The table has more than the limit of {MAX_ROWS:,} rows. {_REMEDY}")
    if columns > MAX_COLUMNS:
        raise InputError(f"The table has more than the limit of {MAX_COLUMNS:,} columns. {_REMEDY}")
    if rows * columns > MAX_CELLS:
        raise InputError(f"The table has more than the limit of {MAX_CELLS:,} cells. {_REMEDY}")


def check_text_size(stream: IO[bytes]) -> None:
    """Count lines and separators in constant memory. Every line below the first counts as a row."""
    counts: Counter[str] = Counter()
    lines = unbroken = 0
    while chunk := stream.read(MEGABYTE):
        codes = np.frombuffer(chunk, np.uint8)
        counts.update(
            {chr(mark): int(np.count_nonzero(codes == mark)) for mark in b"\n\r,;\t|" if mark in chunk}
        )
        lines = max(counts["\n"], counts["\r"])
        end = max(chunk.rfind(b"\n"), chunk.rfind(b"\r"))
        unbroken = unbroken + len(chunk) if end < 0 else len(chunk) - end - 1
        if unbroken > MAX_LINE_LENGTH:
            raise InputError(
                f"Line {lines + 1:,} is longer than the limit of {MAX_LINE_LENGTH // MEGABYTE} MB. "
                "Put each row of the table on its own line."
            )
    lines += unbroken > 1  # In UTF-16, a byte follows the last line feed.
    check_shape(lines - 1, 1)
    if max(counts.values(), default=0) + lines > MAX_CELLS + MAX_COLUMNS:
        raise InputError(f"The table has more than the limit of {MAX_CELLS:,} cells. {_REMEDY}")


def check_sheet_area(rows: int, columns: int) -> None:
    if rows * columns > MAX_SHEET_CELLS:
        raise InputError(
            f"A sheet spans {rows:,} rows and {columns:,} columns, more than the limit of "
            f"{MAX_SHEET_CELLS:,} cells. Delete stray cells far from the table, or save the sheet as CSV."
        )
