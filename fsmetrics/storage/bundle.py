"""The container of everything that is stored: a zip of JSON, NumPy and Parquet members, never a pickle."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from fsmetrics.errors import InputError
from fsmetrics.files import json_bytes
from fsmetrics.records import Format, Record, damaged, naming
from fsmetrics.storage.members import ANY_TABLE, MOST_EXPANDED_BYTES, Needs, most_bytes, read_member

_SAMPLE_BYTES = 2**16


def pack(members: Mapping[str, Any], needs: Needs = ANY_TABLE) -> bytes:
    """The record comes first. Each member is written as its name's ending says: `.json`, `.npy` or `.parquet`."""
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
            method = _compression(name, content.getbuffer(), needs if archive.namelist() else None)
            # A bare ZipInfo has a fixed date, so equal content gives equal bytes.
            archive.writestr(zipfile.ZipInfo(name), content.getbuffer(), method, 1)
    return buffer.getvalue()


def _compression(name: str, content: memoryview, needs: Needs | None) -> int:
    """No compression where reading would refuse the member for expanding too far, so that all we store opens."""
    size, sample = len(content), content[len(content) // 2 :][:_SAMPLE_BYTES]
    if size > 8 * _SAMPLE_BYTES and len(zlib.compress(sample, 1)) > 0.75 * len(
        sample
    ):  # such as probabilities
        return zipfile.ZIP_STORED
    fits = size <= most_bytes(name, 0, needs) or size <= most_bytes(
        name, len(zlib.compress(content, 1, -15)), needs
    )
    return zipfile.ZIP_DEFLATED if fits else zipfile.ZIP_STORED


class Bundle:
    def __init__(self, archive: zipfile.ZipFile, needs: Needs | None) -> None:
        self.archive, self.needs = archive, needs

    def get(self, name: str) -> Any:
        """The member, or None if there is none."""
        return self[name] if name in self.archive.namelist() else None

    def __getitem__(self, name: str) -> Any:
        return read_member(self.archive, name, self.needs)


@contextmanager
def opened(
    source: Path | bytes,
    header: str,
    format: Format[Record],
    needs: Callable[[Record], Needs] = lambda record: ANY_TABLE,
) -> Iterator[tuple[Record, Bundle]]:
    """The record in a bundle's `header` member, and the bundle. Any damage met inside the block is reported."""
    what = format.what
    if isinstance(source, Path) and not source.exists():
        raise InputError(f"There is no {what} at '{source!s}'. Check the path.")
    with naming(source):
        try:
            with zipfile.ZipFile(io.BytesIO(source) if isinstance(source, bytes) else source) as archive:
                _check_sizes(
                    archive, len(source) if isinstance(source, bytes) else source.stat().st_size, what
                )
                record = format.read(Bundle(archive, None).get(header))
                yield record, Bundle(archive, needs(record))
        except (InputError, MemoryError):
            raise
        except PermissionError as error:
            raise InputError(f"{error.strerror}. Check its permissions, and that it is a file.") from error
        except Exception as error:  # zipfile, NumPy and Arrow each have many kinds of error for damage
            raise damaged(what) from error


def _check_sizes(archive: zipfile.ZipFile, file_size: int, what: str) -> None:
    if sum(member.compress_size for member in archive.infolist()) > file_size:
        raise damaged(what)
    if sum(member.file_size for member in archive.infolist()) > MOST_EXPANDED_BYTES:
        raise InputError(f"This {what} expands to over {MOST_EXPANDED_BYTES >> 30} GB, which is the limit.")
