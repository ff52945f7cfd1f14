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
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeAlias

import psutil

Content: TypeAlias = bytes | Iterable[bytes]
"""A file's bytes, or for a large one its pieces."""

_DRAFT_NAME = re.compile(r"\.draft-(\d{1,10})-[0-9a-f]{12}")
_OLDEST_DRAFT_SECONDS = 24 * 3600
"""A draft's process id may have passed to another process."""
_WAITS_FOR_READERS = 40 if sys.platform == "win32" else 0
_LONG_ON_WINDOWS = 230
"""Paths end at 260 characters there, and a draft's name may be longer than its file's."""
_DISK_FAULTS = {
    getattr(sqlite3, f"SQLITE_{name}")
    for name in ("BUSY", "LOCKED", "PROTOCOL", "FULL", "IOERR", "CANTOPEN", "PERM", "NOMEM")
}
_creating_database = threading.Lock()


def private_folder(path: Path) -> Path:
    """Make the folder, and any missing parent, readable by the owner only."""
    if not path.is_dir():
        if path.parent != path:  # a drive that isn't there is its own parent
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
        remove_file(path.with_name(path.name + ending))


def remove_file(path: Path) -> None:
    _patiently(lambda: path.unlink(missing_ok=True))


def pieces_of(content: Content) -> Iterable[bytes]:
    return [content] if isinstance(content, bytes) else content


def write_new(path: Path, content: Content) -> None:
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        file.writelines(pieces_of(content))
        file.flush()
        os.fsync(file.fileno())


def write_whole(path: Path, content: Content) -> None:
    """Replace the file in one step, so that a crash or a full disk leaves the old one as it was."""
    remove_stray_drafts(path.parent)
    with _draft_beside(path) as draft:
        write_new(draft, content)
        move(draft, path)


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """A folder to fill. It appears at `path` once the block has ended well."""
    with _draft_beside(path) as draft:
        yield private_folder(draft)
        move(draft, path)


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """On the same disk as `parent`, so that files move between the two in one step."""
    remove_stray_drafts(parent)
    folder = _draft_in(parent)
    try:
        yield private_folder(folder)
    finally:
        _remove(folder)


def discard_folder(path: Path) -> None:
    """Moved aside first, so that it goes in one step and a job that is winding down has nowhere to write."""
    with _draft_beside(path) as draft:
        move(path, draft)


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
def blaming(path: Path) -> Iterator[None]:
    """A draft's name would mean nothing to the user."""
    try:
        yield
    except OSError as error:
        error.filename = str(path)
        raise


def _draft_in(folder: Path) -> Path:
    return folder / f".draft-{os.getpid()}-{secrets.token_hex(6)}"


@contextmanager
def _draft_beside(path: Path) -> Iterator[Path]:
    draft = _draft_in(path.parent)
    try:
        with blaming(path):
            yield draft
    finally:
        _remove(draft)


def move(source: Path, target: Path) -> None:
    _patiently(lambda: source.replace(target))


def _patiently(change: Callable[[], object]) -> None:
    """Windows refuses to move, replace or delete a file for as long as someone has it open."""
    for _ in range(_WAITS_FOR_READERS):
        with suppress(PermissionError):
            change()
            return
        time.sleep(0.05)
    change()


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        with suppress(OSError):  # it is a stray draft now, and must not hide the fault that left it
            path.unlink()


def json_bytes(document: Any, indent: int | None = 1) -> bytes:
    return (json.dumps(document, indent=indent, ensure_ascii=False, allow_nan=False) + "\n").encode()


def disk_problem(error: OSError) -> str:
    """A failed read or write, in words for the user."""
    place = f" ({error.filename})" if error.filename else ""
    remedy = "Check the path, its permissions and the free disk space"
    if sys.platform == "win32":
        if isinstance(error, PermissionError):
            remedy = "Close any program that has it open, such as Excel, and check its permissions"
        elif len(str(error.filename)) > _LONG_ON_WINDOWS:
            remedy = (
                "Windows limits a path to 260 characters. Choose a folder with a shorter path "
                "(for stored work, set FSMETRICS_HOME), or turn on long paths in Windows"
            )
    return f"A file could not be read or written: {error.strerror or error}{place}. {remedy}, then try again."
