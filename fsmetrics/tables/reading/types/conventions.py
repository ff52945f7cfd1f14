"""A file's decimal mark and order of day and month, and the numbers and dates that follow from them."""

from collections.abc import Sequence

import numpy as np

from fsmetrics.errors import InputError, Remedy, listed
from fsmetrics.tables.options import DATE_ORDERS, DECIMALS, Learnt, ReadOptions
from fsmetrics.tables.reading.assumptions import Assumptions, doubts_about_numbers
from fsmetrics.tables.reading.cells import RawTable, TextColumn
from fsmetrics.tables.reading.types.dates import CENTURY_TURN, Moments
from fsmetrics.tables.reading.types.numbers import Numerals

_ORDER_REMEDIES = [Remedy("date_order", order, f"Read dates {order}") for order in DATE_ORDERS]
_MARK_REMEDIES = [Remedy("decimal", mark, f"Read '{mark}' as the decimal mark") for mark in DECIMALS]


class Conventions:
    def __init__(self, raw: RawTable, options: ReadOptions, assumptions: Assumptions) -> None:
        self.place, self.separator = raw.place, raw.separator
        self.options, self.assumptions = options, assumptions
        self.learnt = options.learnt or Learnt()
        self.marks: set[str] = set()
        self.orders: set[str] = set()
        self.offsets: dict[str, int] = {}

    def learn(self, reading: Numerals | Moments) -> None:
        if isinstance(reading, Numerals):
            self.marks |= reading.evident_marks
        else:
            self.orders |= reading.evident_orders

    @property
    def file_mark(self) -> str | None:
        """The decimal mark that the file shows or, if it shows none or both, the training file did."""
        return next(iter(self.marks)) if len(self.marks) == 1 else self.learnt.decimal

    @property
    def file_order(self) -> str | None:
        """Likewise for the order of day and month."""
        return next(iter(self.orders)) if len(self.orders) == 1 else self.learnt.date_order

    def fault(
        self, name: str, cells: TextColumn, marked: np.ndarray, problem: str, remedies: Sequence[Remedy] = ()
    ) -> InputError:
        row, value = cells.first(marked)
        return InputError(f"Column '{name}' has '{value}' in {self.place(row)}, {problem}", *remedies)

    def numbers(self, name: str, cells: TextColumn, numerals: Numerals) -> np.ndarray:
        mark = self.options.decimal or self._decimal_mark(name, cells, numerals)
        if not numerals.fits[mark].all():
            problem = (
                f"which is not a number with '{mark}' as the decimal mark. Write all numbers one way, "
                "set the decimal mark, or set the column's kind to category."
            )
            raise self.fault(name, cells, ~numerals.fits[mark], problem)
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
                raise self.fault(name, cells, fractions, problem)
            what = f"The unit '{numerals.unit}' was dropped and the numbers kept as written"
            self.assumptions.add_retyped(name, what, "To keep it, set the kind to category.")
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
        if self.file_mark:
            return self.file_mark
        written = {mark for mark in ".," if numerals.has(mark)}
        if written == {"."} and self.separator != ";":
            return "."
        if written == {","} and self.separator in (",", ";"):
            return "." if self.separator == "," else ","
        problem = "where the mark could separate decimals or thousands. Set the decimal mark to '.' or ','."
        raise self.fault(name, cells, ambiguous, problem, _MARK_REMEDIES)

    def dates(self, name: str, cells: TextColumn, moments: Moments) -> np.ndarray:
        order = self.options.date_order or self._date_order(name, cells, moments)
        if not moments.fits(order).all():
            problem = (
                f"which is not a {order} date. Write the column's dates one way, set the date order, "
                "or set the column's kind to text."
            )
            raise self.fault(name, cells, ~moments.fits(order), problem)
        if moments.offset is not None:
            self.offsets[name] = moments.offset
            self.assumptions.add(name, "Times with a time zone were converted to UTC")
        if moments.zone_names:
            what = (
                f"Times marked {listed(moments.zone_names)} were kept as local times, not converted to UTC,"
            )
            override = "To convert them, write the offset, as in -05:00; to keep words, set the kind to text."
            self.assumptions.add_retyped(name, what, override)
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
            raise self.fault(name, cells, moments.recognised, problem)
        own, ambiguous = moments.evident_orders, moments.ambiguous()
        if not own and not ambiguous.any():
            return "day-first"  # Either order gives the same dates.
        order = max(sorted(own), key=lambda order: moments.fits(order).sum(), default=self.file_order)
        if order is None:
            problem = (
                "where either number could be the month. Set the date order to day-first or month-first."
            )
            raise self.fault(name, cells, ambiguous, problem, _ORDER_REMEDIES)
        self.assumptions.add(name, f"Dates were read {order}", "To change this, set the date order.")
        return order
