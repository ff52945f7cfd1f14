"""Column names made unique, and the columns that only a program added."""

import re
import unicodedata
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fsmetrics.errors import counted, listed
from fsmetrics.tables.options import ReadOptions
from fsmetrics.tables.reading.cells import PADDING, RawColumn, TextColumn, matching

# What pandas, R and spreadsheets call a column of row numbers.
_INDEX_NAME = re.compile(r"|Unnamed: \d+(\.\d+)?|\.\.\.\d+")
_COUNTER_NAME = re.compile(r"#|rownames|row\.names")


def tidy_columns(columns: list[RawColumn], options: ReadOptions, notes: list[str]) -> list[RawColumn]:
    """For a file: clean the names, and drop row numbers and unnamed blank columns."""
    given = [" ".join(unicodedata.normalize("NFC", column.name).strip(PADDING).split()) for column in columns]
    kept: list[tuple[str, RawColumn]] = []
    blank, wanted = [], {*options.kinds, *(options.learnt.kinds if options.learnt else ())}
    for old, new, column in zip(given, unique_names(given), columns, strict=True):
        if new not in wanted and _INDEX_NAME.fullmatch(old) and _is_blank(column.data):
            blank.append(new)
        elif new not in wanted and not kept and len(columns) > 1 and _numbers_rows(old, column.data):
            notes.append(f"Left out column '{new}', which only numbers the rows. To keep it, set its kind.")
        else:
            kept.append((old, replace(column, name=new)))
    if blank:
        notes.append(
            f"Left out {counted(len(blank), 'blank column')} without a name: {listed(blank)}. "
            "To keep one, set its kind."
        )
    note_renames([old for old, _ in kept], [column.name for _, column in kept], notes)
    return [column for _, column in kept]


def unique_names(names: list[str]) -> list[str]:
    """An empty name becomes column_N; a repeat gets _2, _3 and so on. A name in use is never taken."""
    taken, unique = set(names), []
    uses: dict[str, int] = {}
    for position, name in enumerate(names, 1):
        stem = new = name or f"column_{position}"
        if not name or name in uses:
            while new in taken:
                uses[stem] = uses.get(stem, 1) + 1
                new = f"{stem}_{uses[stem]}"
        uses.setdefault(name, 1)
        taken.add(new)
        unique.append(new)
    return unique


def note_renames(given: list[str], names: list[str], notes: list[str]) -> None:
    pairs = [(old, new) for old, new in zip(given, names, strict=True) if old != new]
    if unnamed := [new for old, new in pairs if not old]:
        notes.append(f"Columns without a name were named by position: {listed(unnamed)}.")
    if repeats := [new for old, new in pairs if old]:
        notes.append(f"Repeated column names were numbered: {listed(repeats)}.")


def _is_blank(data: TextColumn | np.ndarray) -> bool:
    return isinstance(data, TextColumn) and not pc.any(pc.not_equal(data.values, "")).as_py()


def _numbers_rows(name: str, data: TextColumn | np.ndarray) -> bool:
    if not (_INDEX_NAME.fullmatch(name) or _COUNTER_NAME.fullmatch(name)):
        return False
    if isinstance(data, TextColumn):
        if not matching(data.values, r"0|[1-9]\d{0,8}").all():
            return False
        data = data.spread(data.values.cast(pa.int64()).to_numpy())
    if data.dtype.kind != "i":
        return False
    if _COUNTER_NAME.fullmatch(name):
        return bool(data[0] <= 1 and (np.diff(data) == 1).all())
    # Filtering and shuffling leave an index with gaps, but its numbers stay distinct and small.
    return bool(data.max() <= 10 * len(data) and len(np.unique(data)) == len(data))
