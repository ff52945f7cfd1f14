"""Tables as CSV that a spreadsheet opens as data, never as formulas."""

import csv
import re
from collections.abc import Iterator
from types import SimpleNamespace

import pandas as pd

_FORMULA = re.compile(r"^(?![+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?$)(?=\s*[=+\-@]|[\t\r])")
_ROWS_AT_ONCE = 50_000


def csv_bytes(table: pd.DataFrame) -> bytes:
    """UTF-8 at full precision. Text that would start a formula gets a leading apostrophe."""
    return _safe(table).to_csv(index=False, lineterminator="\n").encode()


def csv_pieces(table: pd.DataFrame) -> Iterator[bytes]:
    """For a long table without dates, whose form pandas would choose for each piece."""
    safe = _safe(table)
    for start in range(0, max(1, len(safe)), _ROWS_AT_ONCE):
        some = safe.iloc[start : start + _ROWS_AT_ONCE]
        yield some.to_csv(index=False, header=not start, lineterminator="\n").encode()


def csv_lines(table: pd.DataFrame, ending: str) -> list[bytes]:
    """Each row of a table of text and whole numbers."""
    lines: list[str] = []
    csv.writer(SimpleNamespace(write=lines.append), lineterminator="\n").writerows(
        _safe(table).itertuples(index=False)
    )
    return [(line[:-1] + ending).encode() for line in lines]


def _safe(table: pd.DataFrame) -> pd.DataFrame:
    safe = table.copy(deep=False)
    for name, column in table.items():
        if not (pd.api.types.is_numeric_dtype(column) or pd.api.types.is_datetime64_any_dtype(column)):
            codes, values = pd.factorize(column)
            safe[name] = pd.Index([*_as_text(values), ""], dtype=object).take(codes)
    safe.columns = pd.Index(_as_text(table.columns), dtype=object)
    return safe


def _as_text(values: pd.Index) -> list[str]:
    return [_FORMULA.sub("'", str(value)) for value in values.tolist()]
