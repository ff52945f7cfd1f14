"""Tell a damaged stored file from a whole one, and recover what is left of it."""

import hashlib
import json
import re
import zipfile
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, Generic, Literal

from fsmetrics.errors import InputError
from fsmetrics.records import Format, Record

_CHECKED_IN_A_LIST_BYTES = 25 * 2**20
_NAME = re.compile(rb'"name": ("(?:[^"\\]|\\.)*")')
_YEARS = range(1971, 3000)
"""Windows can't give a local time outside these."""
_KINDS: dict[str, Literal["study", "discovery", "model"]] = {
    "run.json": "study",
    "discovery.json": "discovery",
    "model.json": "model",
}


def damage_to(path: Path) -> str:
    return f"The file '{path}' is {'damaged' if path.exists() else 'missing'}."


def bytes_left(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""


class Remains(Generic[Record]):
    """What can be read of a record that has a name and a date, and whose `key` repeats its folder's name."""

    def __init__(self, path: Path, format: Format[Record], key: str) -> None:
        self._path, self._content = path, bytes_left(path)
        self.record: Record | None = None
        self.is_whole = self.is_newer = False
        self.created = _changed(path.parent)
        with suppress(ValueError, LookupError, TypeError, AttributeError, InputError):
            document = json.loads(self._content)
            self.is_newer = document["version"] > format.version
            own = document["content"] if document["version"] == 1 else document
            has_key, created = own.get(key) == path.parent.name, date_of(own.get("created"))
            self.created = created or self.created
            own.update({key: path.parent.name, "created": self.created.isoformat()})
            self.record = format.read(document)
            self.is_whole = has_key and created is not None

    @property
    def name(self) -> str | None:
        """It comes early in the file, and so outlives most cuts."""
        with suppress(ValueError):
            if match := _NAME.search(self._content):
                return json.loads(match[1])
        return None

    @property
    def problem(self) -> str:
        return (
            f"The file '{self._path}' is from a newer fsmetrics." if self.is_newer else damage_to(self._path)
        )


def date_of(text: Any) -> datetime | None:
    with suppress(TypeError, ValueError):
        date = datetime.fromisoformat(text)
        return date if date.tzinfo and date.year in _YEARS else None
    return None


def _changed(folder: Path) -> datetime:
    try:
        return datetime.fromtimestamp(folder.stat().st_mtime, UTC)
    except OSError:
        return datetime.now(UTC)


def kind_of_result(path: Path) -> Literal["study", "discovery", "model"] | None:
    """None if the file is missing or cut short. Each member's own checksum is checked when it is opened."""
    try:
        with zipfile.ZipFile(path) as archive:
            return next((_KINDS[name] for name in archive.namelist() if name in _KINDS), None)
    except Exception:  # zipfile has many kinds of error for damage
        return None


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def has_digest(path: Path, digest: str) -> bool:
    try:
        status = path.stat()
    except FileNotFoundError:
        return False
    return _remembered_digest(path, status.st_size, status.st_mtime_ns) == digest


def is_whole_in_a_list(table: Path, digest: str) -> bool:
    """A large upload is checked only when it is read."""
    return (table.exists() and table.stat().st_size > _CHECKED_IN_A_LIST_BYTES) or has_digest(table, digest)


@lru_cache(maxsize=1000)
def _remembered_digest(path: Path, size: int, changed: int) -> str:
    return file_digest(path)
