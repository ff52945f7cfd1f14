"""The container of everything that is stored: a zip of JSON, NumPy and Parquet members, never a pickle."""

import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq

from fsmetrics.errors import InputError
from fsmetrics.files import json_bytes
from fsmetrics.records import Format, Record, damaged

MOST_EXPANDED_BYTES = 4 * 2**30


def pack(members: Mapping[str, Any]) -> bytes:
    """Each member is written as its name's ending says: `.json`, `.npy` or `.parquet`."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, value in members.items():
            content = io.BytesIO()
            if name.endswith(".json"):
                content.write(json_bytes(value, indent=None))  # indenting is much slower
            elif name.endswith(".npy"):
                np.save(content, value, allow_pickle=False)
            else:
                value.to_parquet(content, index=False)
            # A bare ZipInfo has a fixed date, so equal content gives equal bytes.
            archive.writestr(zipfile.ZipInfo(name), content.getbuffer(), zipfile.ZIP_DEFLATED, 1)
    return buffer.getvalue()


class Bundle:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive

    def get(self, name: str) -> Any:
        """The member, or None if there is none."""
        return self[name] if name in self.archive.namelist() else None

    def __getitem__(self, name: str) -> Any:
        content = self.archive.read(name)
        if name.endswith(".json"):
            return json.loads(content)
        if name.endswith(".npy"):
            return np.load(io.BytesIO(content), allow_pickle=False)
        # Without threads: one that still holds the stream can abort Python as it exits.
        table = pq.ParquetFile(io.BytesIO(content), pre_buffer=False).read(use_threads=False)
        return table.to_pandas(use_threads=False)


@contextmanager
def opened(source: Path | bytes, header: str, format: Format[Record]) -> Iterator[tuple[Record, Bundle]]:
    """The record in a bundle's `header` member, and the bundle. Any damage met inside the block is reported."""
    what = format.what
    try:
        with zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_EXPANDED_BYTES:
                raise InputError(
                    f"This {what} expands to over {MOST_EXPANDED_BYTES >> 30} GB, and can't be opened."
                )
            bundle = Bundle(archive)
            yield format.read(bundle.get(header)), bundle
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f"There is no {what} at '{source!s}'. Check the path.") from None
    except Exception as error:  # zipfile, NumPy and Arrow each have many kinds of error for damage
        raise damaged(what) from error
