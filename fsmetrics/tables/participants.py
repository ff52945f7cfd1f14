"""Who was studied: each column by outcome, as a paper's first table. It holds no figure of a few students."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fsmetrics.arrays import Flags, Ints
from fsmetrics.tables.dataset import Dataset
from fsmetrics.tables.grouping import FEWEST_STUDENTS

MOST_COLUMNS, _MOST_LEVELS = 100, 10
_HIDDEN = "–"


@dataclass(frozen=True)
class Participants:
    flow: tuple[tuple[str, int], ...]
    """From the file to the analysis, in rows."""
    headings: tuple[str, ...]
    cells: tuple[tuple[str, ...], ...]
    columns: int
    """How many there were to describe."""

    @classmethod
    def of(cls, dataset: Dataset, flow: Sequence[tuple[str, int]], columns: pd.DataFrame) -> "Participants":
        parts = {"All": np.ones(len(dataset.labels), bool)}
        if dataset.is_binary:
            parts |= {"Positive": dataset.labels, "Negative": ~dataset.labels}
        parts |= {f"Level {name}": dataset.labels == place for place, name in enumerate(dataset.levels)}
        shown = [
            rows if _students(dataset.students, rows) >= FEWEST_STUDENTS else None for rows in parts.values()
        ]
        cells = (
            line
            for name in columns.columns[:MOST_COLUMNS]
            for line in _lines(columns[name], dataset.students, shown)
        )
        headings = (
            "Characteristic",
            *(f"{name} (n = {rows.sum():,})" for name, rows in parts.items()),
            "Missing",
        )
        return cls(tuple(flow), headings, tuple(cells), columns.shape[1])

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(list(self.cells), columns=list(self.headings), dtype="str")


def _students(students: Ints, rows: Flags) -> int:
    return int(np.count_nonzero(np.bincount(students[rows])))


def _lines(column: pd.Series, students: Ints, parts: list[Flags | None]) -> Iterator[tuple[str, ...]]:
    known, missing = column.notna().to_numpy(), f"{column.isna().sum():,}"
    if pd.api.types.is_string_dtype(column) or column.isin([0, 1]).sum() == known.sum():
        for name, rows in _levels(column, students):
            counts = (
                _HIDDEN if own is None else f"{rows[own].sum():,} ({rows[own].mean():.0%})" for own in parts
            )
            yield f"{column.name}: {name}", *counts, missing
            missing = ""
        return
    middles = (
        _middle(column[own & known])
        if own is not None and _students(students, own & known) >= FEWEST_STUDENTS
        else _HIDDEN
        for own in parts
    )
    yield str(column.name), *middles, missing


def _levels(column: pd.Series, students: Ints) -> Iterator[tuple[str, Flags]]:
    codes, names = pd.factorize(column)
    rest, is_text = codes >= 0, pd.api.types.is_string_dtype(column)
    for code in np.argsort(-np.bincount(codes[rest]), kind="stable")[:_MOST_LEVELS]:
        if _students(students, rows := codes == code) >= FEWEST_STUDENTS:
            rest = rest & ~rows
            if is_text or names[code] == 1:
                yield str(names[code]) if is_text else "1", rows
    if _students(students, rest) >= FEWEST_STUDENTS:
        yield "others", rest


def _middle(values: pd.Series) -> str:
    median, low, high = (
        f"{value:%Y-%m-%d}"
        if isinstance(value, pd.Timestamp)
        else f"{value:,.0f}"
        if abs(value) >= 1000
        else f"{value:.3g}"
        for value in values.quantile([0.5, 0.25, 0.75])
    )
    return f"{median} ({low} to {high})"
