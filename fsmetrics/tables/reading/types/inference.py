"""Gives each column its kind and its values.

All columns are examined before any is converted, because one column's 0,5 or 13/01/2024
settles how to read another's 1,234 or 01/02/2024.
"""

from collections import Counter
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fsmetrics.errors import InputError, listed, require_known
from fsmetrics.tables.options import KINDS, Learnt, ReadOptions
from fsmetrics.tables.reading.assumptions import Assumptions
from fsmetrics.tables.reading.cells import RawColumn, RawTable, TextColumn, shortened
from fsmetrics.tables.reading.table import Table
from fsmetrics.tables.reading.totals import without_totals
from fsmetrics.tables.reading.types.categories import kind_of_words, merge_spellings
from fsmetrics.tables.reading.types.conventions import Conventions
from fsmetrics.tables.reading.types.dates import Moments, from_serials, may_be_serials
from fsmetrics.tables.reading.types.missing import MissingValues
from fsmetrics.tables.reading.types.numbers import Numerals, are_addresses
from fsmetrics.tables.reading.types.recognition import Recogniser
from fsmetrics.tables.reading.types.trimming import first_values, note_test_accounts
from fsmetrics.tables.reading.types.typed import as_cells, as_text
from fsmetrics.tables.reading.types.units import (
    DURATIONS,
    VARIOUS_TOTALS,
    converted,
    in_words,
    marks_out_of,
    quantity,
    unconvertible,
)

_WORDS = ("category", "text")
Values: TypeAlias = np.ndarray | pd.api.extensions.ExtensionArray


@dataclass(frozen=True)
class _Pending:
    """Numbers or dates that wait for the file's decimal mark or date order."""

    name: str
    cells: TextColumn
    reading: Numerals | Moments | np.ndarray
    """An array holds each value's seconds."""
    kind: str | None


def infer_table(raw: RawTable, options: ReadOptions, notes: list[str]) -> Table:
    """Empties `raw.columns` on the way, so that no column is held twice."""
    names = [column.name for column in raw.columns]
    for name in () if options.learnt else options.kinds:
        require_known(name, names, "column")
    inference = _Inference(raw, options)
    examined = [inference.examine(raw.columns.pop(0)) for _ in names]
    kinds, values = {}, {}
    for name in names:
        column = examined.pop(0)
        kinds[name], values[name] = inference.convert(column) if isinstance(column, _Pending) else column
    assumed = inference.assumptions
    frame = pd.DataFrame(values, copy=False)
    shown = inference.conventions
    reading = replace(
        options,
        learnt=Learnt(shown.file_order, shown.file_mark, kinds, inference.units, offsets=shown.offsets),
    )
    said = tuple(dict.fromkeys([*notes, *assumed.notes()]))
    quotations = (*assumed.quotations, *[listed(options.skip_rows_with)] * bool(options.skip_rows_with))
    table = Table(
        frame,
        said,
        kinds,
        tuple(assumed.remedies),
        reading,
        raw.lines,
        raw.positions,
        raw.skipped,
        quotations,
    )
    return without_totals(table) if options.skip_last_rows is None else table


class _Inference:
    def __init__(self, raw: RawTable, options: ReadOptions) -> None:
        self.raw, self.place, self.options = raw, raw.place, options
        self.missing = MissingValues(options)
        self.assumptions = Assumptions()
        self.conventions = Conventions(raw, options, self.assumptions)
        self.recogniser = Recogniser(self.conventions)
        self.learnt = self.conventions.learnt
        self.units: dict[str, str] = {}

    def examine(self, column: RawColumn) -> _Pending | tuple[str, Values]:
        name, cells = column.name, first_values(column, self.options, self.assumptions).data
        learnt = self.learnt.kinds.get(name)
        kind = self.options.kinds.get(name, learnt if learnt in KINDS else column.kind)
        if not isinstance(cells, TextColumn):
            return self._typed(column, cells, kind)
        if own := self.missing.spellings_in(name):
            cells = cells.without(pc.is_in(cells.values, pa.array(own)).to_numpy(zero_copy_only=False))
        if kind in _WORDS:
            return self._words(name, cells, kind, column.verbatim)
        absent = self.missing.among_numbers(cells.values)
        present = cells.without(absent)
        if not kind and len(present.values) and are_addresses(present.values):
            what = "Network addresses were read as ids"
            self.assumptions.add_retyped(name, what, "To change this, set the kind to category or number.")
            return self._words(name, cells, "text")
        reading = self.recogniser.reading(name, present, kind) if len(present.values) else None
        if reading is None and not kind:
            return self._words(name, cells, None)
        self._note_missing(name, cells, absent)
        if reading is None:
            return "empty", np.full(len(cells.codes), np.nan)
        if not isinstance(reading, np.ndarray):
            self.conventions.learn(reading)
        return _Pending(name, present, reading, kind)

    def convert(self, column: _Pending) -> tuple[str, Values]:
        name, cells, reading = column.name, column.cells, column.reading
        if isinstance(reading, Moments):
            return "datetime", self.conventions.dates(name, cells, reading)
        wanted = self.learnt.units.get(name, "")
        if not isinstance(reading, Numerals):
            return "number", self._in_training_unit(name, cells.spread(reading), DURATIONS)
        numbers, unit = self.conventions.numbers(name, cells, reading), reading.unit
        if reading.totals is not None:
            unit, (measure, full_marks) = marks_out_of(reading.totals), quantity(wanted)
            if unit == VARIOUS_TOTALS and measure == "share":
                self._note_conversion(name, unit, wanted)
                numbers, unit = numbers * full_marks / cells.spread(reading.totals), wanted
        if (
            not unit and wanted == DURATIONS
        ):  # A DataFrame's bare numbers are seconds, as read_table gives them.
            raise unconvertible(name, unit, wanted)
        return self._typed(RawColumn(name, numbers, unit=unit), numbers, column.kind)

    def _in_training_unit(self, name: str, numbers: np.ndarray, unit: str) -> np.ndarray:
        wanted = self.units[name] = self.learnt.units.get(name, unit)
        if wanted and quantity(unit) != quantity(wanted):
            self._note_conversion(name, unit, wanted)
        return converted(name, numbers, unit, wanted)

    def _note_conversion(self, name: str, unit: str, wanted: str) -> None:
        goal = "seconds" if wanted == DURATIONS else in_words(wanted)
        what = f"To match the training data, {in_words(unit)} were {'converted to' if unit else 'taken as'} {goal}"
        self.assumptions.add_retyped(name, what, "")

    def _note_missing(self, name: str, cells: TextColumn, absent: np.ndarray) -> None:
        if not absent.any():
            return
        spelled = absent & (pc.binary_length(cells.values).to_numpy() > 0)
        if spelled.any():
            counts = zip(
                cells.values.filter(spelled).to_pylist(), cells.counts()[spelled].tolist(), strict=True
            )
            self.assumptions.add_missing(name, dict(counts), self.place(cells.first(spelled)[0]))

    def _words(
        self, name: str, cells: TextColumn, kind: str | None, verbatim: bool = False
    ) -> tuple[str, Values]:
        levels = self.learnt.levels.get(name, ())
        absent = (
            self.missing.stated(cells.values) if verbatim else self.missing.among_words(cells.values, levels)
        )
        self._note_missing(name, cells, absent)
        cells = cells.without(absent)
        if not len(cells.values):
            return "empty", np.full(len(cells.codes), np.nan)
        if not verbatim:
            note_test_accounts(name, cells, self.raw, self.assumptions)
        if kind != "text" and not self.options.keep_case and (levels or not verbatim):
            cells = self._merged(name, cells, kind)
        return kind or kind_of_words(cells), cells.strings()

    def _merged(self, name: str, cells: TextColumn, kind: str | None) -> TextColumn:
        merge = merge_spellings(cells, self.learnt.levels.get(name, ()))
        if not (merge.changed or merge.kept_apart) or (kind or kind_of_words(merge.cells)) == "text":
            return cells
        if merge.changed:
            old, new = (self.assumptions.quoting(f"'{shortened(text)}'") for text in merge.changed[0])
            what = f"Spellings that differ in case, spacing or a full stop were merged, such as {old} with {new},"
            self.assumptions.add(name, what, "To keep them apart, choose to keep case.")
        if merge.kept_apart:
            old, new = (self.assumptions.quoting(f"'{shortened(text)}'") for text in merge.kept_apart[0])
            what = f"Values such as {old} and {new} may be different ids, and were kept apart"
            self.assumptions.add(name, what, "If they are the same, spell them alike.")
        return merge.cells

    def _typed(self, column: RawColumn, values: np.ndarray, kind: str | None) -> tuple[str, Values]:
        name, codes = column.name, [] if column.verbatim or column.unit == DURATIONS else self.missing.codes
        if values.dtype.kind != "M" and (own := self.missing.codes_in(name)):
            values = np.where(coded, np.nan, values) if (coded := np.isin(values, own)).any() else values
        if values.dtype.kind != "M" and codes and (coded := np.isin(values, codes)).any():
            counts = Counter(map(as_text, values[coded].tolist()))
            self.assumptions.add_missing(name, counts, self.place(int(coded.argmax())))
            values = np.where(coded, np.nan, values)
        if pd.isna(values).all():
            return "empty", np.full(len(values), np.nan)
        if kind in _WORDS:
            if column.unit and self.learnt.kinds.get(name) in _WORDS and name not in self.options.kinds:
                raise InputError(
                    f"Column '{name}' held words in the training data, but has been read as {in_words(column.unit)}. "
                    f"Read the file again with this column's kind set to {kind}."
                )
            return kind, as_cells(pa.array(values, from_pandas=True)).strings()
        if values.dtype.kind == "M":
            if kind == "number":
                raise InputError(f"Column '{name}' holds dates, not numbers. Set its kind to datetime.")
            return "datetime", values
        if (infinite := np.isinf(values)).any():
            row = int(infinite.argmax())
            raise InputError(
                f"Column '{name}' has '{values[row]}' in {self.place(row)}, which is not a finite number. "
                "Correct it, or list it as a missing value."
            )
        if kind == "datetime":
            return kind, self._serial_dates(name, values)
        if not kind and may_be_serials(name, values):
            what = "Values that may count days or seconds were read as numbers"
            self.assumptions.add(name, what, "If they are dates, set the kind to datetime.")
        return "number", self._in_training_unit(name, values, column.unit)

    def _serial_dates(self, name: str, numbers: np.ndarray) -> np.ndarray:
        if self.learnt.kinds.get(name) == "datetime" and name not in {
            *self.options.kinds,
            *self.learnt.units,
        }:
            raise InputError(
                f"Column '{name}' holds numbers, but the training data held dates. Write them as dates or, "
                "if they count days or seconds, set the column's kind to datetime."
            )
        found = from_serials(numbers.astype(float))
        if found is None:
            raise InputError(
                f"The numbers in column '{name}' are not dates such as 20240131, Excel's day numbers, "
                "or seconds or milliseconds since 1970. Set the column's kind to number."
            )
        self.assumptions.add(name, f"Numbers were read as {found[1]}")
        self.units[name] = found[1]
        return found[0]
