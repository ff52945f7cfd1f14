"""Rows of text cells, as delimited files and sheets give them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fsmetrics.tables.reading.cells import PADDING
from fsmetrics.tables.reading.limits import check_expanded_size, check_shape

_CELLS_PER_BATCH = 200_000


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]

    @cached_property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


class Grid:
    """`kept` holds the positions of the rows that are neither blank nor set aside.

    A row's extent is its width without the empty cells at its end.
    """

    def __init__(self, columns: list[pa.Array], lines: np.ndarray, widths: np.ndarray) -> None:
        """Empties `columns` on the way, so that the text is held once."""
        self.lines, self.widths = lines, widths
        self.extents = np.zeros(len(lines), np.int32)
        self.columns: list[pa.Array] = []
        while columns:
            self.columns.append(_trimmed(columns.pop(0)))
            is_filled = pc.binary_length(self.columns[-1]).to_numpy() > 0
            np.copyto(self.extents, len(self.columns), where=is_filled)
        self.kept = np.flatnonzero(self.extents)

    def keep(self, first: float = 0, last: float = np.inf) -> None:
        start, stop = bisect_left(self.lines, first), bisect_right(self.lines, last)
        self.kept = self.kept[slice(*np.searchsorted(self.kept, [start, stop]))]

    def rows(self, among_kept: slice) -> list[Row]:
        positions = self.kept[among_kept]
        cells = zip(*(_at(column, positions).to_pylist() for column in self.columns), strict=True)
        return [
            Row(int(self.lines[position]), list(row[: self.widths[position]]))
            for position, row in zip(positions, cells, strict=True)
        ]

    def pop_column(self) -> pa.Array:
        """The kept cells of the first column that is left."""
        return _at(self.columns.pop(0), self.kept)

    def repeats_of(self, cells: list[str]) -> np.ndarray:
        """The positions of the kept rows that hold just the header's cells."""
        wanted = [(column, cell) for column, cell in enumerate(cells) if cell]
        same = self.extents == wanted[-1][0] + 1
        for column, cell in wanted:
            if same.sum() > 1:  # The header itself always matches.
                same &= pc.equal(self.columns[column], cell).to_numpy(zero_copy_only=False)
        return self.kept[same[self.kept]]


def _trimmed(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Most columns are printable ASCII without spaces, which their bytes show at once, and need no copy."""
    texts = [chunk.buffers()[2] for chunk in getattr(column, "chunks", [column])]
    is_bare = all(np.frombuffer(text or b"", np.int8).min(initial=127) > ord(" ") for text in texts)
    return column if is_bare else pc.utf8_trim(column, PADDING)


def _at(column: pa.Array, positions: np.ndarray) -> pa.Array:
    """Slicing first spares a copy of the whole column."""
    start, stop = (positions[0], positions[-1] + 1) if positions.size else (0, 0)
    part = column.slice(start, stop - start)
    return part if len(part) == len(positions) else part.take(positions - start)


def to_columns(rows: Iterable[Iterable[str]], width: int) -> list[pa.Array]:
    """Rows of one width become columns, in batches so that a limit stops them early."""
    cells, batches, count, size = chain.from_iterable(rows), [], 0, 0
    while batch := list(islice(cells, _CELLS_PER_BATCH)):
        count, size = count + len(batch), size + sum(map(len, batch))
        check_shape(count // width, width)
        check_expanded_size(size)
        batches.append(pa.array(batch, pa.string()))
    joined = pa.chunked_array(batches, pa.string()).combine_chunks()
    return [joined.take(np.arange(column, count, width)) for column in range(width)]
