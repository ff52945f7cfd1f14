"""Gives each column its kind and its values.

All columns are examined before any is converted, because one column's 0,5 or 13/01/2024
settles how to read another's 1,234 or 01/02/2024.
"""

from collections import Counter
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fsmetrics.errors import InputError, listed, require_known
from fsmetrics.tables.reading.assumptions import Assumptions
from fsmetrics.tables.reading.categories import kind_of_words, merge_spellings
from fsmetrics.tables.reading.cells import RawColumn, RawTable, TextColumn, matching, shortened
from fsmetrics.tables.reading.dates import CENTURY_TURN, Moments, find_moments, from_serials, may_be_serials
from fsmetrics.tables.reading.doubts import doubts_about_numbers
from fsmetrics.tables.reading.missing import MissingValues
from fsmetrics.tables.reading.numbers import INFINITY, Numerals, find_numerals, looks_like_ids
from fsmetrics.tables.reading.options import ReadOptions
from fsmetrics.tables.reading.table import Table
from fsmetrics.tables.reading.typed import as_cells, as_text

Values: TypeAlias = np.ndarray | pd.api.extensions.ExtensionArray
_STRAY_REMEDY = "Correct it, list it as a missing value, or set the column's kind to category or text."


@dataclass(frozen=True)
class _Pending:
    """Numbers or dates that wait for the file's decimal mark or date order."""

    name: str
    cells: TextColumn
    reading: Numerals | Moments
    kind: str | None


def infer_table(raw: RawTable, options: ReadOptions, notes: list[str]) -> Table:
    """Empties `raw.columns` on the way, so that no column is held twice."""
    names = [column.name for column in raw.columns]
    for name in options.kinds:
        require_known(name, names, "column")
    inference = _Inference(raw, options)
    examined = [inference.examine(raw.columns.pop(0)) for _ in names]
    kinds, values = {}, {}
    for name in names:
        column = examined.pop(0)
        kinds[name], values[name] = inference.convert(column) if isinstance(column, _Pending) else column
    return Table(pd.DataFrame(values, copy=False), (*notes, *inference.assumptions.notes()), kinds)


def _are_slips(cells: TextColumn, recognised: np.ndarray) -> bool:
    """Whether the other values are slips in a column of numbers or dates, not levels such as 'K' or '4+'."""
    counts = cells.counts()
    good, bad = counts[recognised].sum(), counts[~recognised].sum()
    few_words = (~recognised).sum() <= 3 and recognised.sum() > 20
    return bool(good > bad and (bad <= max(2, 0.05 * (good + bad)) or few_words))


class _Inference:
    def __init__(self, raw: RawTable, options: ReadOptions) -> None:
        self.place, self.separator, self.options = raw.place, raw.separator, options
        self.missing = MissingValues(options)
        self.assumptions = Assumptions()
        self.marks: set[str] = set()
        self.orders: set[str] = set()

    def examine(self, column: RawColumn) -> _Pending | tuple[str, Values]:
        name, cells = column.name, column.data
        kind = self.options.kinds.get(name, column.kind)
        if not isinstance(cells, TextColumn):
            return self._typed(name, cells, kind)
        if column.verbatim and kind and len(cells.values):
            return kind, cells.strings()
        if kind in ("category", "text"):
            return self._words(name, cells, kind)
        absent = self.missing.among_numbers(cells.values)
        present = cells.without(absent)
        reading = self._reading(name, present, kind) if len(present.values) else None
        if reading is None and not kind:
            return self._words(name, cells, None)
        self._note_missing(name, cells, absent)
        if reading is None:
            return "empty", np.full(len(cells.codes), np.nan)
        if isinstance(reading, Numerals):
            self.marks |= reading.evident_marks
        else:
            self.orders |= reading.evident_orders
        return _Pending(name, present, reading, kind)

    def convert(self, column: _Pending) -> tuple[str, Values]:
        if isinstance(column.reading, Moments):
            return "datetime", self._dates(column.name, column.cells, column.reading)
        return self._typed(column.name, self._numbers(column.name, column.cells, column.reading), column.kind)

    def _fault(self, name: str, cells: TextColumn, marked: np.ndarray, problem: str) -> InputError:
        row, value = cells.first(marked)
        return InputError(f"Column '{name}' has '{value}' in {self.place(row)}, {problem}")

    def _reading(self, name: str, cells: TextColumn, kind: str | None) -> Numerals | Moments | None:
        """How the values read as numbers or dates; None if they are words."""
        moments = None if kind == "number" else find_moments(cells.values)
        if moments and moments.recognised.all():
            return moments
        if moments and (kind or _are_slips(cells, moments.recognised)):
            raise self._fault(name, cells, ~moments.recognised, f"which is not a date. {_STRAY_REMEDY}")
        numerals = find_numerals(cells.values)
        recognised = numerals.recognised
        if not kind and recognised.any() and looks_like_ids(cells.values.filter(recognised)):
            what = "Digits with leading zeros or over 15 places were kept as ids"
            self.assumptions.add(name, what, "To calculate with them, set the kind to number.")
            return None
        if recognised.all():
            return numerals
        infinite = recognised.any() and (recognised | matching(cells.values, INFINITY)).all()
        if kind or infinite or _are_slips(cells, recognised):
            expected = "date" if kind == "datetime" else "finite number" if infinite else "number"
            others = cells.values.filter(~recognised)
            more = [shortened(text) for text in others[1:6].to_pylist()]
            also = f" (it also has {listed(more)})" if more else ""
            raise self._fault(name, cells, ~recognised, f"which is not a {expected}{also}. {_STRAY_REMEDY}")
        for noun, found in (("Numbers", recognised), ("Dates", moments.recognised if moments else None)):
            if found is not None and cells.counts()[found].sum() >= 0.2 * (cells.codes >= 0).sum():
                what = f"{noun} are mixed with other values, so all were read as words,"
                self.assumptions.add(name, what, "If the others mean missing, list them as missing values.")
        return None

    def _note_missing(self, name: str, cells: TextColumn, absent: np.ndarray) -> None:
        if not absent.any():
            return
        spelled = absent & (pc.binary_length(cells.values).to_numpy() > 0)
        if spelled.any():
            counts = zip(
                cells.values.filter(spelled).to_pylist(), cells.counts()[spelled].tolist(), strict=True
            )
            self.assumptions.add_missing(name, dict(counts), self.place(cells.first(spelled)[0]))

    def _words(self, name: str, cells: TextColumn, kind: str | None) -> tuple[str, Values]:
        absent = self.missing.among_words(cells.values)
        self._note_missing(name, cells, absent)
        cells = cells.without(absent)
        if not len(cells.values):
            return "empty", np.full(len(cells.codes), np.nan)
        if kind != "text" and not self.options.keep_case:
            cells = self._merged(name, cells, kind)
        return kind or kind_of_words(cells), cells.strings()

    def _merged(self, name: str, cells: TextColumn, kind: str | None) -> TextColumn:
        merge = merge_spellings(cells)
        if not (merge.changed or merge.kept_apart) or (kind or kind_of_words(merge.cells)) == "text":
            return cells
        if merge.changed:
            old, new = map(shortened, merge.changed[0])
            what = f"Spellings that differ in case or spacing were merged, such as '{old}' with '{new}',"
            self.assumptions.add(name, what, "To keep them apart, choose to keep case.")
        if merge.kept_apart:
            old, new = map(shortened, merge.kept_apart[0])
            what = f"Values such as '{old}' and '{new}' may be different ids, and were kept apart"
            self.assumptions.add(name, what, "If they are the same, spell them alike.")
        return merge.cells

    def _typed(self, name: str, values: np.ndarray, kind: str | None) -> tuple[str, Values]:
        if (
            values.dtype.kind != "M"
            and self.missing.codes
            and (coded := np.isin(values, self.missing.codes)).any()
        ):
            counts = Counter(map(as_text, values[coded].tolist()))
            self.assumptions.add_missing(name, counts, self.place(int(coded.argmax())))
            values = np.where(coded, np.nan, values)
        if pd.isna(values).all():
            return "empty", np.full(len(values), np.nan)
        if kind in ("category", "text"):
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
        return "number", values

    def _serial_dates(self, name: str, numbers: np.ndarray) -> np.ndarray:
        found = from_serials(numbers.astype(float))
        if found is None:
            raise InputError(
                f"The numbers in column '{name}' are not dates such as 20240131, Excel's day numbers, "
                "or seconds or milliseconds since 1970. Set the column's kind to number."
            )
        self.assumptions.add(name, f"Numbers were read as {found[1]}")
        return found[0]

    def _numbers(self, name: str, cells: TextColumn, numerals: Numerals) -> np.ndarray:
        mark = self.options.decimal or self._decimal_mark(name, cells, numerals)
        if not numerals.fits[mark].all():
            problem = (
                f"which is not a number with '{mark}' as the decimal mark. Write all numbers one way, "
                "set the decimal mark, or set the column's kind to category."
            )
            raise self._fault(name, cells, ~numerals.fits[mark], problem)
        numbers = numerals.parse(mark)
        if not self.options.decimal:
            override = "To change this, set the decimal mark."
            if mark == "," and numerals.has(","):
                self.assumptions.add(name, "Commas were read as decimal marks", override)
            if numerals.grouped(mark):
                self.assumptions.add(name, "Thousands marks were removed", override)
        if numerals.unit:
            fractions = ~numerals.has_unit & (numbers > 0) & (numbers < 1)
            if numerals.unit == "%" and fractions.any():
                problem = "among values with a percent sign, so it may be a share. Write all one way."
                raise self._fault(name, cells, fractions, problem)
            what = f"The unit '{numerals.unit}' was dropped and the numbers kept as written"
            self.assumptions.add(name, what, "To keep it, set the kind to category.")
        if name not in self.options.kinds:
            for doubt, remedy in doubts_about_numbers(numerals.texts, numbers):
                self.assumptions.add(name, doubt, remedy)
        return cells.spread(numbers)

    def _decimal_mark(self, name: str, cells: TextColumn, numerals: Numerals) -> str:
        own = numerals.evident_marks
        if own:
            return max(sorted(own, reverse=True), key=lambda mark: numerals.fits[mark].sum())
        ambiguous = numerals.ambiguous()
        if not ambiguous.any():
            return "."
        if len(self.marks) == 1:
            return next(iter(self.marks))
        written = {mark for mark in ".," if numerals.has(mark)}
        if written == {"."} and self.separator != ";":
            return "."
        if written == {","} and self.separator in (",", ";"):
            return "." if self.separator == "," else ","
        problem = "where the mark could separate decimals or thousands. Set the decimal mark to '.' or ','."
        raise self._fault(name, cells, ambiguous, problem)

    def _dates(self, name: str, cells: TextColumn, moments: Moments) -> np.ndarray:
        order = self.options.date_order or self._date_order(name, cells, moments)
        if not moments.fits(order).all():
            problem = (
                f"which is not a {order} date. Write the column's dates one way, set the date order, "
                "or set the column's kind to text."
            )
            raise self._fault(name, cells, ~moments.fits(order), problem)
        if moments.zoned:
            self.assumptions.add(name, "Times with a time zone were converted to UTC")
        if moments.short_years:
            self.assumptions.add(
                name, f"Two-digit years were read as {1900 + CENTURY_TURN} to {1999 + CENTURY_TURN}"
            )
        return cells.spread(moments.by_order[order])

    def _date_order(self, name: str, cells: TextColumn, moments: Moments) -> str:
        if moments.may_start_with_year:
            problem = (
                "where the year could be first or last. Write it with four digits or, if it is last, "
                "set the date order to day-first or month-first."
            )
            raise self._fault(name, cells, moments.recognised, problem)
        own, ambiguous = moments.evident_orders, moments.ambiguous()
        if not own and not ambiguous.any():
            return "day-first"  # Either order gives the same dates.
        if not own and len(self.orders) != 1:
            problem = (
                "where either number could be the month. Set the date order to day-first or month-first."
            )
            raise self._fault(name, cells, ambiguous, problem)
        order = max(sorted(own or self.orders), key=lambda order: moments.fits(order).sum())
        self.assumptions.add(name, f"Dates were read {order}", "To change this, set the date order.")
        return order
