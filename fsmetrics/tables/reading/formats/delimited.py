"""CSV and its relatives: text becomes rows of cells."""

import csv
import re
from collections import Counter
from contextlib import suppress
from statistics import mode

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from fsmetrics.errors import InputError, counted
from fsmetrics.tables.options import ReadOptions
from fsmetrics.tables.reading.layout.grid import Grid
from fsmetrics.tables.reading.limits import MAX_LINE_LENGTH, MEGABYTE, check_shape
from fsmetrics.tables.reading.types.numbers import looks_numeric

# A tie goes to the earlier mark, because commas are the likeliest to occur inside cells.
_CANDIDATES = "\t;|,"


def detect_separator(lines: list[str]) -> str:
    lines = [line for line in lines if line.strip()]
    lines = [line for line in lines if not line.startswith("# ")] or lines
    fits = {mark: _fit(split_sample(lines, mark), len(lines)) for mark in _CANDIDATES}
    best = max(fits, key=fits.__getitem__)
    if fits[best]:
        return best
    rows = split_sample([line.strip() + "\n" for line in lines], " ")
    aligned = len(rows) > 1 and _fit(rows, len(lines)) > 1.8 and len(rows[0]) > 1
    return " " if aligned and any(map(looks_numeric, rows[1])) else ","


def split_sample(lines: list[str], separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):  # The rows so far are enough to judge by; the full parse reports the fault.
        rows.extend(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    return rows


def _fit(rows: list[list[str]], lines: int) -> float:
    """The share of lines that the mark splits, plus the share that it splits alike; 0 if it is incidental."""
    split = [row for row in rows if len(row) > 1]
    if not split or (len(split) < len(rows) / 2 and not all(len(row) > 1 for row in rows[-2:])):
        return 0
    [(usual, alike)] = Counter(map(len, split)).most_common(1)
    # A wrong mark can open a quote that swallows lines, so a cell's further lines count only in usual rows.
    further = sum("".join(row).count("\n") for row in split if len(row) == usual) if alike > 1 else 0
    return (len(split) + alike + 2 * further) / lines


_SAMPLE_LINES = 200
_BYTES_PER_PIECE = 4096  # Each block makes a piece of each column, and tiny pieces waste memory.
_SEPARATOR_LINE = re.compile(r'"?sep=([^\w"\n\x80-\U0010ffff])"?[,;\t ]*(?=\n)', re.IGNORECASE)
# Before Python 3.11.5, a possessive group keeps the place of a try that failed, unless it ends in this `|(?!)`.
_QUOTED = r'"(?:[^"]++|""|(?!))*+"'


def split_delimited(text: str, options: ReadOptions, notes: list[str]) -> tuple[Grid, str]:
    """The rows, and the separator."""
    text = _without_returns(text, options.separator, notes)
    if stated := _SEPARATOR_LINE.match(text):
        text = text[stated.end() :]
        notes.append("Line 1 only names the separator, and was skipped.")
    above = max(0, (options.header_row or 0) - 1)
    if above and above < text.count("\n"):
        # Blank what is above the header, so that a stray quote there can't swallow it.
        text = "\n" * above + text.split("\n", above)[-1]
    sample = _sample(text, above)
    separator = options.separator or (stated[1] if stated else detect_separator(sample))
    if separator == " " and not options.separator:
        notes.append("Spaces were taken to separate the columns. If they don't, set the separator.")
    rows = split_sample(sample, separator)
    if options.header_row is None and _has_row_names(sample, rows):
        text = '""' + separator + text
    usual_width = mode([len(row) for row in rows if row] or [1])
    del rows  # In a wide table, they take more memory than the file.
    text = _without_padding(text, separator)
    _check_quotes(text, separator)
    return _grid(text, separator, usual_width, notes), separator


def _sample(text: str, start: int = 0) -> list[str]:
    end = text.find("\n", min(start + 2 * MEGABYTE, len(text) - 1))
    return [line + "\n" for line in text[start:end].split("\n", _SAMPLE_LINES)[:_SAMPLE_LINES]]


def _without_returns(text: str, separator: str | None, notes: list[str]) -> str:
    """A carriage return ends a line, unless the row around it has just the usual number of cells."""
    if "\r" not in text:
        return text
    sample = _sample(text.replace("\r", "\n"))
    separator = separator or detect_separator(sample)
    width = mode([len(row) for row in split_sample(sample, separator) if len(row) > 1] or [0])

    def cells_in(line: str) -> int:
        return sum(map(len, split_sample([line], separator)))

    lines, mended = text.split("\n"), 0
    for number, line in enumerate(lines):
        in_doubt = 0 < line.count("\r") < _SAMPLE_LINES and line.count('"', 0, line.index("\r")) % 2 == 0
        if in_doubt and cells_in(whole := line.replace("\r", " ")) == width:
            lines[number], mended = whole, mended + ("\r" in line.strip("\r"))
    if mended:
        notes.append(f"Carriage returns inside cells were read as spaces, in {counted(mended, 'row')}.")
    return "\n".join(lines).replace("\r", "\n")


def _has_row_names(lines: list[str], rows: list[list[str]]) -> bool:
    """R's write.table starts each row with a quoted number, and gives that column no header cell."""
    return (
        len(rows) > 1
        and all(re.match(r'"\d+"', line) for line in lines[1:3])
        and all(len(row) == len(rows[0]) + 1 and row[-1].strip() for row in rows[1:3])
    )


def _without_padding(text: str, separator: str) -> str:
    """Arrow sees a quote only at the very start of a cell, and an empty cell between any two spaces."""
    if separator == " ":
        return re.sub(rf"(?m)((?<!\S){_QUOTED})|^ +|( ) +", r"\1\2", text)
    padded = '"' in text and (f'{separator} "' in text or '  "' in text or '\n "' in text or text[0] == " ")
    return re.sub(rf"(?m)(^|{re.escape(separator)}) *({_QUOTED})", r"\1\2", text) if padded else text


def _check_quotes(text: str, separator: str) -> None:
    """Arrow lets a stray quote swallow rows. Within a line, its leniency is harmless."""
    if '"' not in text:
        return
    ends = rf"{re.escape(separator)}\n"
    sound = re.match(
        rf'(?:[^"]++|(?<=[^{ends}])"|{_QUOTED}(?= *[{ends}])|"(?:[^"\n]++|""|(?!))*+"|(?!))*+', text
    )
    if sound and sound.end() < len(text):
        line = text.count("\n", 0, sound.end()) + 1
        raise InputError(
            f'Line {line:,} opens a quote (") that is not closed at the end of its cell. '
            "Close or remove the quote."
        )


def _grid(text: str, separator: str, usual_width: int, notes: list[str]) -> Grid:
    """Arrow reads rows of one width, so the others are padded to the widest, read apart and put back."""
    table, misfits = _parse(text, separator, usual_width)
    widths = np.full(len(table) + len(misfits), usual_width, np.int32)
    widths[[row.number - 1 for row in misfits]] = [row.actual_columns for row in misfits]
    widest = int(widths.max())
    check_shape(len(widths) - 1, widest - 1)
    if misfits:
        padded = "".join(row.text + separator * (widest - row.actual_columns) + "\n" for row in misfits)
        table = pa.concat_tables([table, _parse(padded, separator, widest)[0]], promote_options="default")
        table = table.take(np.argsort(np.argsort(widths != usual_width, kind="stable")))
    columns = [column.fill_null("") if column.null_count else column for column in table.columns]
    del table  # The grid frees each column as it trims it.
    lines = np.arange(1, len(widths) + 1, dtype=np.int32)
    if '"' in text and text.count("\n") > len(lines):
        breaks = sum(pc.count_substring(column, "\n").to_numpy() for column in columns)
        lines += np.cumsum(breaks) - breaks
        first = lines[np.argmax(breaks > 0)]
        notes.append(f"Quoted cells run over several lines, first at line {first:,}; each is one cell.")
    return Grid(columns, lines, widths)


def _parse(
    text: str, separator: str, width: int, block_size: int = MEGABYTE
) -> tuple[pa.Table, list[arrow_csv.InvalidRow]]:
    """The rows of this width, and the others."""
    check_shape(0, width - 1)
    names, misfits = list(map(str, range(width))), []

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        misfits.append(row)
        return "skip"

    try:
        table = arrow_csv.read_csv(
            # Arrow's own copy: a reading thread that still holds Python's bytes can abort Python as it exits.
            pa.BufferReader(pa.array([text], pa.large_string()).buffers()[2]),
            arrow_csv.ReadOptions(
                use_threads=False, block_size=max(block_size, width * _BYTES_PER_PIECE), column_names=names
            ),
            arrow_csv.ParseOptions(
                delimiter=separator,
                newlines_in_values='"' in text,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        if block_size < MAX_LINE_LENGTH:  # Small blocks are quicker, but a row must fit in one.
            return _parse(text, separator, width, MAX_LINE_LENGTH)
        raise InputError(
            f"A row is longer than the limit of {MAX_LINE_LENGTH // MEGABYTE} MB. Shorten its longest cell."
        ) from None
    return table, misfits
