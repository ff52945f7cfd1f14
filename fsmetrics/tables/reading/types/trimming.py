"""Rows and parts of cells that the user asks to leave out, and rows that a system adds for testing."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fsmetrics.errors import InputError, Remedy, counted, listed
from fsmetrics.tables.options import DIGEST, ReadOptions, text_digest
from fsmetrics.tables.reading.assumptions import Assumptions
from fsmetrics.tables.reading.cells import PADDING, RawColumn, RawTable, TextColumn, matching, shortened
from fsmetrics.tables.reading.types.typed import as_cells

_FAKE, _PERSON = "(?:test|demo|dummy|preview|sample|fake)", "(?:student|user|learner|account)"
_TEST_ACCOUNT = rf"(?i:(?:.*[ _])?{_FAKE}[ ._,-]*{_PERSON}|{_PERSON}, ?{_FAKE})[ _]?\d*(?:@.*)?"


def without_rows(raw: RawTable, options: ReadOptions, notes: list[str]) -> RawTable:
    """Leave out the rows in which a cell holds one of the texts of `skip_rows_with`."""
    if not (unwanted := options.skip_rows_with):
        return raw
    dropped, digests = np.zeros(raw.row_count, bool), {text for text in unwanted if text.startswith(DIGEST)}
    for data in (column.data for column in raw.columns):
        cells = data if isinstance(data, TextColumn) else as_cells(pa.array(data, from_pandas=True))
        found = pc.is_in(cells.values, pa.array(unwanted)).to_numpy(zero_copy_only=False)
        if digests:
            found = found | np.array(
                [text_digest(text) in digests for text in cells.values.to_pylist()], bool
            )
        dropped |= cells.rows_with(found)
    if dropped.all():
        raise InputError(f"Every row holds {listed(unwanted)}, so none is left. Skip fewer rows.")
    if options.learnt and not dropped.any():
        return raw
    texts = "a text to skip" if digests else listed(unwanted)
    notes.append(f"Skipped {counted(int(dropped.sum()), 'row')} with {texts} in a cell.")
    kept, place = np.flatnonzero(~dropped), raw.place
    columns = [replace(column, data=column.data.take(kept)) for column in raw.columns]
    lines = None if raw.lines is None else raw.lines[kept]
    return RawTable(columns, lambda row: place(kept[row]), raw.separator, lines, kept, int(dropped.sum()))


def first_values(column: RawColumn, options: ReadOptions, assumptions: Assumptions) -> RawColumn:
    cells, mark = column.data, options.keep_first
    if not mark or not isinstance(cells, TextColumn) or options.kinds.get(column.name) == "text":
        return column
    if not pc.any(pc.match_substring(cells.values, mark)).as_py():
        return column
    what = f"Only the first of the values joined by '{mark}' was kept"
    assumptions.add_retyped(column.name, what, "To keep a column whole, set its kind to text.")
    firsts = pc.list_element(pc.split_pattern(cells.values, mark, max_splits=1), 0)
    return replace(column, data=cells.respelled(pc.utf8_trim(firsts, PADDING)))


def note_test_accounts(name: str, cells: TextColumn, raw: RawTable, assumptions: Assumptions) -> None:
    """They stay, because a name is too little to drop a student for."""
    if not (found := matching(cells.values, _TEST_ACCOUNT)).any():
        return
    accounts = tuple(cells.values.filter(found)[:8].to_pylist())
    named, rows = (
        assumptions.quoting(listed(map(shortened, accounts))),
        counted(int(cells.rows_with(found).sum()), "row"),
    )
    what = f"What may be a test account, {named}, was kept as data ({rows}, from {raw.place(cells.first(found)[0])})"
    assumptions.add(name, what, "If it is no student, skip the rows with it.")
    assumptions.offer([Remedy("skip_rows_with", accounts, f"Skip the rows with {named}")])
