"""Columns as a format gives them, before their kinds are known."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

# White space, and the invisible marks that copying and joining files leave behind.
PADDING = " \t\n\r\v\f\x1a\xa0\u2002\u2003\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"
_STR = pd.StringDtype("pyarrow", na_value=np.nan)


def matching(texts: pa.Array, pattern: str) -> np.ndarray:
    """Which texts the RE2 pattern matches in full."""
    return pc.match_substring_regex(texts, f"^(?:{pattern})$").to_numpy(zero_copy_only=False)


@dataclass(frozen=True)
class TextColumn:
    """A column of text, held so that each distinct value is examined once. A code of -1 is a missing cell."""

    values: pa.Array
    codes: np.ndarray

    @classmethod
    def of(cls, texts: pa.Array | pa.ChunkedArray) -> "TextColumn":
        encoded = pc.dictionary_encode(texts)
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.combine_chunks()
        codes = encoded.indices.fill_null(-1) if encoded.null_count else encoded.indices
        return cls(encoded.dictionary, codes.to_numpy())

    def counts(self) -> np.ndarray:
        """How many cells hold each value."""
        return np.bincount(self.codes + 1, minlength=len(self.values) + 1)[1:]

    def without(self, unwanted: np.ndarray) -> "TextColumn":
        """Make the marked values missing."""
        if not unwanted.any():
            return self
        new_codes = np.where(unwanted, -1, np.cumsum(~unwanted) - 1)
        return TextColumn(
            self.values.filter(~unwanted), np.append(new_codes, -1).astype(np.int32)[self.codes]
        )

    def respelled(self, values: pa.Array) -> "TextColumn":
        """Replace each value by its counterpart, merging those that become equal."""
        merged = TextColumn.of(values)
        return TextColumn(merged.values, np.append(merged.codes, np.int32(-1))[self.codes])

    def take(self, rows: np.ndarray) -> "TextColumn":
        taken = TextColumn(self.values, self.codes[rows])
        return taken.without(taken.counts() == 0)

    def rows_with(self, marked: np.ndarray) -> np.ndarray:
        return np.append(marked, False)[self.codes]

    def first(self, marked: np.ndarray) -> tuple[int, str]:
        """The first row that holds a marked value, and that value, shortened for a message."""
        row = int(self.rows_with(marked).argmax())
        return row, shortened(self.values[self.codes[row]].as_py())

    def spread(self, parsed: np.ndarray) -> np.ndarray:
        """From one number or date per value to one per row."""
        if self.codes.min(initial=0) < 0:
            gap = np.array(["NaT"], parsed.dtype) if parsed.dtype.kind == "M" else np.array([np.nan])
            parsed = np.concatenate([parsed, gap])
        return parsed[self.codes]

    def strings(self) -> pd.api.extensions.ExtensionArray:
        rows = pa.array(self.codes, mask=self.codes < 0)
        return pd.arrays.ArrowStringArray(self.values.cast(pa.large_string()).take(rows), dtype=_STR)


def shortened(text: str, most: int = 60) -> str:
    line = " ".join(text[: 4 * most].split())
    return line if len(line) <= most else line[:most] + "…"


@dataclass(frozen=True)
class RawColumn:
    """Text, or numbers or dates that the format has typed. `kind` is set if the format declares one."""

    name: str
    data: TextColumn | np.ndarray
    kind: str | None = None
    verbatim: bool = False
    """Whether its spellings, or its codes for a missing value, have been settled already."""
    unit: str = ""


def data_row(row: int) -> str:
    return f"row {row + 1:,}"


@dataclass(frozen=True)
class RawTable:
    """`place` turns a data row's position into words such as 'line 12'."""

    columns: list[RawColumn]
    place: Callable[[int], str] = data_row
    separator: str | None = None
    lines: np.ndarray | None = None
    positions: np.ndarray | None = None
    skipped: int = 0

    @property
    def row_count(self) -> int:
        data = self.columns[0].data if self.columns else np.empty(0)
        return len(data.codes if isinstance(data, TextColumn) else data)
