"""Compiled kernels on disk. Whatever goes wrong here costs a compilation, and never a run.

numba's own cache stops at a damaged file or a full disk, and numbers its files through an index, in which two
machines that write at once can swap their code.
"""

import hashlib
import logging
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from pathlib import Path

import platformdirs

_CHECKSUM_BYTES = hashlib.sha256().digest_size
_LONGEST_WAIT = 60
"""In seconds. After that, the process whose turn it is may be stuck."""
_OURS = Path(__file__).parents[1]
_waits = ContextVar("waits", default=True)


class BeingCompiled(Exception):
    """Another process is compiling this kernel."""


@cache
def _digest_of_sources(folder: Path) -> str:
    digest = hashlib.sha256()
    for path in [*sorted(Path(__file__).parent.glob("*.py")), *sorted(folder.rglob("*.py"))]:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def folder_for(source: Path) -> Path:
    """It changes with any file of the kernel's package, such as `kernels`, since a kernel may call into those."""
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_path("fsmetrics") / "kernels"
    package = next((folder for folder in source.parents if folder.parent == _OURS), source.parent)
    return Path(root) / _digest_of_sources(package)


def read(path: Path) -> bytes | None:
    """None unless the file is whole. Damaged machine code could crash, or give wrong numbers."""
    try:
        content = path.read_bytes()
    except OSError:
        return None
    checksum, code = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    return code if checksum == _checksum(path, code) else None


def write(path: Path, code: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_checksum(path, code) + code)
    except OSError as error:
        _warn_once(path.parent.parent, error.strerror)
        with suppress(OSError):
            path.unlink()


def _checksum(path: Path, code: bytes) -> bytes:
    return hashlib.sha256(path.name.encode() + code).digest()


@cache
def _warn_once(root: Path, reason: str | None) -> None:
    logging.getLogger(__name__).warning(
        f"Compiled code can't be kept in {root} ({reason}), so every start will be slower. "
        "Mend that, or set the environment variable NUMBA_CACHE_DIR to another folder."
    )


@contextmanager
def turn_to_compile(path: Path) -> Iterator[None]:
    """Workers start together, and one compilation serves them all. Where locks fail, each makes its own."""
    with ExitStack() as stack:
        if read(path) is None:
            from filelock import FileLock, Timeout  # slow to import, and rarely needed

            try:
                stack.enter_context(FileLock(f"{path}.lock", timeout=_LONGEST_WAIT if _waits.get() else 0))
            except Timeout:
                if not _waits.get():
                    raise BeingCompiled from None
            except (OSError, NotImplementedError):
                pass
        yield


@contextmanager
def without_waiting() -> Iterator[None]:
    """Raise `BeingCompiled` rather than wait, so that the caller can compile something else meanwhile."""
    token = _waits.set(False)
    try:
        yield
    finally:
        _waits.reset(token)
