"""Write files whole or not at all, and keep them to their owner."""

import json
import os
import re
import secrets
import shutil
import sqlite3
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

_DRAFT_NAME = re.compile(r"\.draft-(\d{1,10})-[0-9a-f]{12}")
_OLDEST_DRAFT_SECONDS = 24 * 3600
"""A draft's process id may have passed to another process."""
_WAITS_FOR_READERS = 40 if sys.platform == "win32" else 0
_DISK_FAULTS = {
    getattr(sqlite3, f"SQLITE_{name}")
    for name in ("BUSY", "LOCKED", "PROTOCOL", "FULL", "IOERR", "CANTOPEN", "PERM", "NOMEM")
}
_creating_database = threading.Lock()


def private_folder(path: Path) -> Path:
    """Make the folder, and any missing parent, readable by the owner only."""
    if not path.is_dir():
        private_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def private_database(path: Path) -> None:
    """Create an empty file for SQLite, which gives its other files the same permissions."""
    # Closing a database's file drops this process's locks on it, so an existing one is never opened.
    with _creating_database:
        if not path.exists():
            private_folder(path.parent)
            path.touch(mode=0o600)


def is_disk_fault(error: Exception) -> bool:
    """Whether a database failed for a full, busy or forbidden disk, and so may well be undamaged."""
    return isinstance(error, OSError) or getattr(error, "sqlite_errorcode", 0) & 0xFF in _DISK_FAULTS


def discard_database(path: Path) -> None:
    for ending in ("-journal", "-wal", "-shm", ""):
        path.with_name(path.name + ending).unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    """Replace the file in one step, so that a crash or a full disk leaves the old one as it was."""
    remove_stray_drafts(path.parent)
    with _draft_beside(path) as draft:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        _move(draft, path)


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """A folder to fill. It appears at `path` once the block has ended well."""
    with _draft_beside(path) as draft:
        yield private_folder(draft)
        _move(draft, path)


def discard_folder(path: Path) -> None:
    """Moved aside first, so that it goes in one step and a job that is winding down has nowhere to write."""
    with _draft_beside(path) as draft:
        _move(path, draft)


def remove_stray_drafts(folder: Path, *, at_any_depth: bool = False) -> None:
    """Remove what killed processes were writing or deleting."""
    for parent, folders, files in os.walk(folder):
        for name in (*folders, *files):
            if match := _DRAFT_NAME.fullmatch(name):
                draft = Path(parent, name)
                with suppress(OSError):
                    # Unlike the time of the last write, ctime is renewed when a folder is moved aside.
                    if (
                        not is_alive(int(match[1]))
                        or time.time() - draft.stat().st_ctime > _OLDEST_DRAFT_SECONDS
                    ):
                        _remove(draft)
        if not at_any_depth:
            return


def is_alive(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.Error as error:
        return isinstance(error, psutil.AccessDenied)


@contextmanager
def _draft_beside(path: Path) -> Iterator[Path]:
    draft = path.with_name(f".draft-{os.getpid()}-{secrets.token_hex(6)}")
    try:
        yield draft
    except OSError as error:
        error.filename = str(path)  # the draft's name would mean nothing to the user
        raise
    finally:
        _remove(draft)


def _move(source: Path, target: Path) -> None:
    """Windows refuses for as long as someone is reading either."""
    for _ in range(_WAITS_FOR_READERS):
        with suppress(PermissionError):
            source.replace(target)
            return
        time.sleep(0.05)
    source.replace(target)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def json_bytes(document: Any, indent: int | None = 1) -> bytes:
    return (json.dumps(document, indent=indent, ensure_ascii=False, allow_nan=False) + "\n").encode()


def disk_problem(error: OSError) -> str:
    """A failed read or write, in words for the user."""
    place = f" ({error.filename})" if error.filename else ""
    return (
        f"A file could not be read or written: {error.strerror or error}{place}. "
        "Check the path, its permissions and the free disk space, then try again."
    )
