"""Finished searches and discoveries, kept so that nothing is computed twice. Anything wrong with it is only a miss."""

import hashlib
import sqlite3
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import diskcache

from fsmetrics.files import discard_database, is_disk_fault, private_database

_CHECKSUM_BYTES = 32
_SETTINGS = {
    "sqlite_secure_delete": 1,  # erased entries are overwritten
    "sqlite_synchronous": 0,  # checksums catch what a power cut spoils
    # A home on a network has no shared memory, which the write-ahead log and mapping need.
    "sqlite_journal_mode": "truncate",
    "sqlite_mmap_size": 0,
}
_one_at_a_time = threading.Lock()
"""Opening a diskcache writes to it, and threads that meet there spin."""


class BytesDisk(diskcache.Disk):
    """diskcache unpickles whatever its database marks as pickled (CVE-2025-69872). This reads bytes only."""

    def get(self, key: Any, raw: bool) -> str:
        return str(key)

    def store(self, value: bytes, read: bool, key: Any = None) -> tuple[int, int, None, sqlite3.Binary]:
        return 0, diskcache.core.MODE_RAW, None, sqlite3.Binary(value)

    def fetch(self, mode: int, filename: str | None, value: Any, read: bool) -> bytes | None:
        return value if mode == diskcache.core.MODE_RAW and isinstance(value, bytes) else None

    def remove(self, file_path: str) -> None:
        """Nothing is stored in files, so a file name in the database is not ours to delete."""


class _ClosingCache(diskcache.Cache):
    """diskcache leaves a database open if it can't read it, and Windows deletes no open file."""

    def __init__(self, folder: Path) -> None:
        try:
            super().__init__(str(folder), disk=BytesDisk, **_SETTINGS)
        except BaseException:
            self.close()
            raise


class TaskCache:
    _writes_in_process = 0

    def __init__(self, home: Path, tag: str | None = None) -> None:
        """`tag` marks what this object stores, for `forget`."""
        self.folder, self.tag = home / "tasks", tag
        self.writes = 0
        """How often this object has stored something."""

    @property
    def writes_by_others(self) -> int:
        """In this process. While it stays the same, looking again for an entry is not worth the time."""
        with _one_at_a_time:
            return TaskCache._writes_in_process - self.writes

    def read(self, keys: Iterable[str]) -> dict[str, bytes]:
        """The entries that are there and whole."""
        found = {}

        def look_up(cache: diskcache.Cache) -> None:
            for key in keys:
                entry = cache.get(key) or b""
                if entry[:_CHECKSUM_BYTES] == _checksum(key, entry[_CHECKSUM_BYTES:]):
                    found[key] = entry[_CHECKSUM_BYTES:]

        self._try(look_up)
        return found

    def write(self, entries: Mapping[str, bytes]) -> None:
        def store(cache: diskcache.Cache) -> None:
            with cache.transact():
                for key, body in entries.items():
                    cache.set(key, _checksum(key, body) + body, tag=self.tag)
            self.writes += 1
            TaskCache._writes_in_process += 1

        self._try(store)

    def forget(self, upload: str) -> None:
        """Erase every entry whose tag mentions this upload, or failing that the whole cache."""

        def erase(cache: diskcache.Cache) -> None:
            with cache.transact():
                for key in [key for key in cache if upload in (cache.get(key, tag=True)[1] or "")]:
                    cache.delete(key)

        if not self._try(erase):
            with _one_at_a_time:
                discard_database(self.folder / diskcache.core.DBNAME)

    def _try(self, use: Callable[[diskcache.Cache], None]) -> bool:
        """Whether it worked. A damaged database starts afresh."""
        database = self.folder / diskcache.core.DBNAME
        with _one_at_a_time:
            try:
                private_database(database)
                with _ClosingCache(self.folder) as cache:
                    use(cache)
                return True
            except Exception as error:  # diskcache trusts its stored settings, so damage can raise anything
                is_damaged = not (is_disk_fault(error) or isinstance(error, diskcache.Timeout | MemoryError))
            with suppress(OSError):
                if is_damaged:
                    discard_database(database)
            return False


def _checksum(key: str, body: bytes) -> bytes:
    return hashlib.sha256(key.encode() + body).digest()
