"""Gathers what was assumed about columns, so that each assumption makes one note however many it affects."""

from collections import Counter, defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fsmetrics.errors import Remedy, counted, listed
from fsmetrics.tables.reading.cells import matching
from fsmetrics.tables.reading.table import Table


def doubts_about_numbers(texts: pa.Array, numbers: np.ndarray) -> list[tuple[str, str]]:
    """Each doubt about a column's distinct values, with its remedy."""
    if numbers.dtype.kind == "i" and numbers.max() < 1e11:
        return []
    doubts = []
    if numbers.min() >= 1e11 and matching(texts, r"\d[.,]\d{4,5}E\+\d\d").all():
        what = "Long numbers were rounded by a spreadsheet, as in 1.23457E+16,"
        doubts.append((what, "If they are ids, different ones may now be equal: export them again as text."))
    if numbers.min() >= 0 and pc.any(pc.ends_with(texts, ".10")).as_py():
        tenths = pc.utf8_slice_codeunits(texts.filter(pc.ends_with(texts, ".10")), 0, -1)
        if pc.any(pc.is_in(texts, tenths)).as_py():
            what = "Values such as 1.1 and 1.10 were read as one number"
            doubts.append((what, "If they name different things, set the kind to category."))
    return doubts


def doubts_about_layout(table: Table) -> list[str]:
    doubts = []
    if len(table.kinds) == 1:
        doubts.append(
            "The table has a single column. If it should have more, set the separator or the sheet, "
            "or remove the quotes around whole lines."
        )

    return doubts


_MOST_NAMED = 5


class Assumptions:
    def __init__(self) -> None:
        self._columns: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        self._retypings: set[str] = set()
        self.remedies: list[Remedy] = []
        self.quotations: list[str] = []
        self._missing: Counter[str] = Counter()
        self._first_missing: dict[str, str] = {}

    def add(self, column: str, what: str, override: str = "") -> None:
        """`what` is a sentence that 'in column ...' can end."""
        self._columns[what, override].append(column)

    def add_retyped(self, column: str, what: str, override: str) -> None:
        """A change of a column's kind or meaning, whose note names every such column."""
        self.add(column, what, override)
        self._retypings.add(what)

    def quoting(self, cells: str) -> str:
        """For the part of a note that quotes cells, which must stay out of files that are shared."""
        self.quotations.append(cells)
        return cells

    def offer(self, remedies: list[Remedy]) -> None:
        self.remedies += [remedy for remedy in remedies if remedy not in self.remedies]

    def add_missing(self, column: str, counts: dict[str, int], first_place: str) -> None:
        self._missing.update(counts)
        self._first_missing.setdefault(column, first_place)

    def notes(self) -> list[str]:
        notes = [
            f"{what} in {_named(columns, len(columns) if what in self._retypings else _MOST_NAMED)}. {override}".strip()
            for (what, override), columns in self._columns.items()
        ]
        if self._missing:
            cells, place = counted(self._missing.total(), "cell"), next(iter(self._first_missing.values()))
            notes.append(
                f"Read {cells} written as {listed(self._missing)} as missing, in "
                f"{_named(list(self._first_missing))} (for example in {place}). "
                "To keep a spelling, list it as not missing."
            )
        return notes


def _named(columns: list[str], most: int = _MOST_NAMED) -> str:
    return f"{'column' if len(columns) == 1 else 'columns'} {listed(columns, most)}"
