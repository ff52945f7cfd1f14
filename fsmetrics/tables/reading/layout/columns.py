"""Rows of cells become named columns, once every row is known to fit the header."""

import numpy as np
import pyarrow as pa

from fsmetrics.errors import InputError, counted
from fsmetrics.tables.options import ReadOptions
from fsmetrics.tables.reading.cells import RawColumn, RawTable, TextColumn, shortened
from fsmetrics.tables.reading.layout import margins
from fsmetrics.tables.reading.layout.grid import Grid, Row
from fsmetrics.tables.reading.limits import check_shape
from fsmetrics.tables.reading.types.dates import iso_moments

NO_ROWS = "The table has no rows of data. Check that this is the right file or sheet, and the header row."
_HEAD_ROWS = margins.MOST_TITLE_ROWS + margins.ROWS_TO_JUDGE_BY


def arrange(grid: Grid, separator: str | None, options: ReadOptions, notes: list[str]) -> RawTable:
    """A sheet has no separator, and counts rows where text counts lines."""
    if not grid.kept.size:
        raise InputError("The file holds no table: it is empty. Check that this is the right file or sheet.")
    unit = "line" if separator else "row"
    header = _take_header(grid, options.header_row, unit, notes)
    _skip_captions(grid, header, options.skip_rows, unit, notes)
    width = len(header.cells) if header else int(grid.widths[grid.kept[:1]].sum())
    _skip_footers(grid, width, options.skip_last_rows, unit, notes)
    _note_blank_rows(grid, notes)
    if header:
        _skip_repeated_headers(grid, header, notes)
    if not grid.kept.size:
        raise InputError(NO_ROWS)
    names = header.cells if header else [""] * width
    if separator:
        _check_widths(grid, names, header, separator, notes)
    # Dropping the empty cells that end every row makes a trailing separator harmless.
    width = max(_extent(names), int(grid.extents[grid.kept].max()))
    lines = grid.lines[grid.kept]
    check_shape(len(lines), width)
    names = (names + [""] * width)[:width] if header else [f"column_{n + 1}" for n in range(width)]
    columns = [RawColumn(name, _data(name, grid.pop_column(), options)) for name in names]
    return RawTable(columns, lambda row: f"{unit} {lines[row]:,}", separator, lines)


def _data(name: str, texts: pa.Array, options: ReadOptions) -> TextColumn | np.ndarray:
    """A log's times are nearly all distinct, so it is much quicker to parse them than to list their values."""
    needs_text = options.kinds or options.missing or options.skip_rows_with or options.keep_first
    may_be_dates = not options.learnt or options.learnt.kinds.get(name) == "datetime"
    moments = None if needs_text or not may_be_dates else iso_moments(texts)
    return TextColumn.of(texts) if moments is None else moments


def _span(rows: list[Row], unit: str) -> str:
    first, last = rows[0], rows[-1]
    lines = f" {first.line:,}" if first is last else f"s {first.line:,} to {last.line:,}"
    return f"{unit}{lines} ('{shortened(first.filled[0])}')"


def _extent(cells: list[str]) -> int:
    return max((position + 1 for position, cell in enumerate(cells) if cell), default=0)


def _take_header(grid: Grid, header_row: int | None, unit: str, notes: list[str]) -> Row | None:
    if header_row == 0:
        return None
    if header_row:
        grid.keep(first=header_row)
        rows = grid.rows(slice(1))
        if not rows or rows[0].line != header_row:
            raise InputError(
                f"There are no column names in {unit} {header_row:,}. "
                f"Set the header row to the {unit} that holds them, counting from 1."
            )
        grid.keep(first=header_row + 1)
        return rows[0]
    rows = grid.rows(slice(_HEAD_ROWS))
    position = margins.find_header(rows)
    header = rows[position]
    if position:
        notes.append(
            f"Skipped {_span(rows[:position], unit)} as a title above the table. "
            "To change this, set the header row."
        )
    numeric = margins.numeric_header(header, rows[position + 1 :])
    if numeric is False:
        notes.append(
            f"The table seems to have no header, as {_span([header], unit)} looks like data, so columns are "
            f"named by position. If it is the header, set the header row to {header.line}."
        )
        grid.keep(first=header.line)
        return None
    if numeric:
        notes.append(
            f"Took {_span([header], unit)} as the header although it holds numbers. "
            "If it is data, set the header row to 0."
        )
    grid.keep(first=header.line + 1)
    return header


def _skip_captions(
    grid: Grid, header: Row | None, skip_rows: int | None, unit: str, notes: list[str]
) -> None:
    if skip_rows:
        grid.kept = grid.kept[skip_rows:]
    elif skip_rows is None and header:
        rows = grid.rows(slice(margins.ROWS_TO_JUDGE_BY))
        if not all(map(margins.has_values, rows[:1])):
            rows = grid.rows(slice(margins.ROWS_TO_COUNT_LEVELS_IN))
        if captions := rows[: margins.count_captions(rows)]:
            notes.append(
                f"Skipped {_span(captions, unit)} as question text, types or units under the header. "
                "If it is data, set the rows to skip to 0."
            )
            grid.keep(first=captions[-1].line + 1)


def _skip_footers(grid: Grid, width: int, skip_last_rows: int | None, unit: str, notes: list[str]) -> None:
    if skip_last_rows:
        grid.kept = grid.kept[:-skip_last_rows]
    elif skip_last_rows is None:
        rows = grid.rows(slice(-margins.ROWS_TO_JUDGE_BY, None))
        if footers := rows[len(rows) - margins.count_footers(rows, width) :]:
            notes.append(
                f"Skipped {_span(footers, unit)} as totals or footnotes below the table. "
                "If it is data, set the last rows to skip to 0."
            )
            grid.keep(last=footers[0].line - 1)


def _note_blank_rows(grid: Grid, notes: list[str]) -> None:
    if places := int((np.diff(grid.kept) > 1).sum()):
        notes.append(f"Skipped blank rows in {counted(places, 'place')} between the rows of data.")


def _skip_repeated_headers(grid: Grid, header: Row, notes: list[str]) -> None:
    if len(header.filled) < 2 or margins.has_values(header):
        return
    if (repeats := grid.repeats_of(header.cells)).size:
        notes.append(f"Skipped {counted(len(repeats), 'repeat')} of the header among the rows of data.")
        grid.kept = grid.kept[~np.isin(grid.kept, repeats)]


def _check_widths(grid: Grid, names: list[str], header: Row | None, separator: str, notes: list[str]) -> None:
    if (grid.widths == len(names)).all():
        return
    lines, widths, extents = grid.lines[grid.kept], grid.widths[grid.kept], grid.extents[grid.kept]
    model = f"the header in line {header.line:,}" if header else "the first row"

    def misfit(rows: np.ndarray, expected: int, remedy: str) -> InputError:
        row = rows.argmax()
        return InputError(
            f"Line {lines[row]:,} has {counted(int(widths[row]), 'cell')}, but {model} has {expected:,}. "
            f"{remedy} If the line is sound, set the separator or the header row."
        )

    usual = int(np.bincount(widths).argmax())
    # An extra cell may push an empty last cell out, or fill the one that a trailing separator leaves.
    long = (extents > len(names)) | ((widths > max(usual, len(names))) & (extents >= len(names)))
    if long.any() and (extents[long].max() > len(names) or _has_gaps_at_end(widths, extents, names)):
        remedy = f"Remove the extra cell, or put quotes around a value with '{separator}' in it."
        raise misfit(long, len(names), remedy)
    if len(names) == usual and _extent(names) < usual and (long := widths > usual).any():
        raise misfit(long, len(names), "Remove the extra cell.")
    short = widths < _extent(names)
    if not short.any():
        return
    # Some programs leave out all empty cells at the end of a row; otherwise a short row has lost a cell.
    habit = not _has_gaps_at_end(widths, extents, names) and (separator == "\t" or short.sum() > 2)
    if not habit or short.all():
        raise misfit(
            short, _extent(names), "Add the lost cells or remove the line; the file may be cut short."
        )
    notes.append(
        f"Cells that are absent from the end of {counted(int(short.sum()), 'row')} (first at line "
        f"{lines[short.argmax()]:,}) were read as missing."
    )


def _has_gaps_at_end(widths: np.ndarray, extents: np.ndarray, names: list[str]) -> bool:
    """Whether any row spells out an empty cell under the last name."""
    width = _extent(names) or len(names)
    return bool(((widths >= width) & (extents < width)).any())
