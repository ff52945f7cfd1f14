"""Read one member of a stored zip, after checking that it is no larger than it can need to be."""

import io
import json
import zipfile
from math import prod
from typing import IO, Any, NamedTuple

import numpy as np

from fsmetrics.errors import InputError

_ALWAYS_ALLOWED_BYTES = 16 * 2**20
_MOST_SHRINKING = 40
"""Of JSON and Parquet. A run's usually shrink 2 to 6 times."""
MOST_EXPANDED_BYTES = 4 * 2**30
_BYTES_PER_NUMBER = 16
"""Twice a float, which leaves room for arrays of a few more models than the settings name."""
_BYTES_PER_CELL = 1000


class Needs(NamedTuple):
    """The most that any one table or array can hold, by what the file's record says of itself."""

    rows: int = 10_000_000
    numbers: int = 10_000_000


ANY_TABLE = Needs()


class TooLarge(InputError):
    def __init__(self, name: str, size: int, limit: int) -> None:
        super().__init__(
            f"Its part '{name}' would take {size / 2**20:,.0f} MB, and can need {limit / 2**20:,.0f} MB at most. "
            "The file is damaged, or fsmetrics didn't save it. Choose another copy, or make it again."
        )


def most_bytes(name: str, stored_bytes: int, needs: Needs | None) -> int:
    """`needs` is None for the record itself. A member that doesn't expand at all is always allowed."""
    if needs is None:
        needed = 0
    elif name.endswith(".npy"):
        needed = needs.numbers * _BYTES_PER_NUMBER
    else:
        needed = stored_bytes * _MOST_SHRINKING
    return max(_ALWAYS_ALLOWED_BYTES, stored_bytes, needed)


def read_member(archive: zipfile.ZipFile, name: str, needs: Needs | None) -> Any:
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("zipfile expands other kinds of compression without a bound")
    if member.file_size > (limit := most_bytes(name, member.compress_size, needs)):
        raise TooLarge(name, member.file_size, limit)
    with archive.open(member) as stream:
        if name.endswith(".npy"):
            return _array(stream, member.file_size)
        content = stream.read(member.file_size)  # without a size, zipfile expands it all before it counts
    if name.endswith(".zip"):
        return content
    return json.loads(content) if name.endswith(".json") else _table(name, content, needs or ANY_TABLE)


def _array(stream: IO[bytes], size: int) -> np.ndarray:
    """NumPy sets memory aside for whatever shape the array states."""
    np.lib.format.read_magic(stream)
    shape, _, kind = np.lib.format.read_array_header_1_0(stream)
    if stream.tell() + prod(shape) * kind.itemsize != size:
        raise ValueError("the array's shape doesn't match its size")
    stream.seek(0)
    return np.lib.format.read_array(stream, allow_pickle=False)


def _table(name: str, content: bytes, needs: Needs) -> Any:
    """Parquet has compression of its own."""
    import pyarrow as pa
    import pyarrow.compute as pc
    import pyarrow.parquet as pq

    def read(**options: Any) -> Any:
        # Without threads: one that still holds the stream can abort Python as it exits.
        return pq.ParquetFile(io.BytesIO(content), pre_buffer=False, **options).read(use_threads=False)

    layout = pq.read_metadata(io.BytesIO(content))
    groups = [layout.row_group(number) for number in range(layout.num_row_groups)]
    rows, columns = sum(group.num_rows for group in groups), layout.num_columns
    if rows > needs.rows:
        raise ValueError("the table has more rows than its record")
    limit = min(_ALWAYS_ALLOWED_BYTES + rows * columns * _BYTES_PER_CELL, MOST_EXPANDED_BYTES)
    size = max(8 * rows * columns, sum(group.total_byte_size for group in groups))
    if size <= limit:  # as dictionaries, repeated texts can be measured before they are spelled out
        size = sum(
            pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0
            for column in read(read_dictionary=range(columns)).columns
            for chunk in column.chunks
            if pa.types.is_dictionary(chunk.type) and not pa.types.is_primitive(chunk.type.value_type)
        )
    if size > limit:
        raise TooLarge(name, size, limit)
    return read().to_pandas(use_threads=False)
