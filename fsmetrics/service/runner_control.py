"""Start and stop the runner: the one detached process that computes the dashboard's runs."""

import subprocess
import threading
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from fsmetrics.execution.workers import start_module
from fsmetrics.files import private_folder
from fsmetrics.service.queue import Queue

_MOST_REVIVALS = 10
_STOP_SECONDS = 30
_WAKE_SECONDS = 3
_started: dict[Path, "subprocess.Popen[bytes]"] = {}
_starting = threading.Lock()


def runner_lock(home: Path) -> BaseFileLock:
    """The operating system releases it however its holder ends."""
    return FileLock(private_folder(home) / "runner.lock", mode=0o600)


def stop_request(home: Path) -> Path:
    return home / "runner.stop"


def is_running(home: Path) -> bool:
    # Looking takes the runner's lock for a moment, so those who look take turns, or one would see the other.
    with FileLock(private_folder(home) / "looking.lock", mode=0o600).acquire(poll_interval=0.005):
        try:
            with runner_lock(home).acquire(timeout=0):
                return False
        except Timeout:
            return True


def wake_runner(home: Path) -> None:
    """For a dashboard: the runner resumes unfinished runs, compiles the kernels, and stays ready a while."""
    _wake(home, int(time.monotonic() / _WAKE_SECONDS))


@lru_cache(maxsize=1)
def _wake(home: Path, period: int) -> None:
    """Once in a period, however many visitors poll."""
    with suppress(OSError):  # stored runs can still be read on a full disk
        Queue(home).note_server()
        ensure_runner(home)


def ensure_runner(home: Path) -> None:
    """Start a runner unless there is one. While this process lives, one that dies with work left is replaced."""
    _ensure(home.absolute(), _MOST_REVIVALS)


def _ensure(home: Path, revivals: int) -> None:
    with _starting:
        is_ours = home in _started and _started[home].returncode is None
        if (is_ours and not stop_request(home).exists()) or is_running(home):
            return
        stop_request(home).unlink(missing_ok=True)
        silent = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        # Windows can't start a process in a long path, or delete a folder that one is in.
        runner = _started[home] = start_module(
            "fsmetrics.service.runner",
            str(home),
            variables={"FSMETRICS_HOME": str(home)},
            cwd=home.anchor,
            **silent,
        )
    threading.Thread(target=_outlive, args=(runner, home, revivals), daemon=True).start()


def _outlive(runner: "subprocess.Popen[bytes]", home: Path, revivals: int) -> None:
    runner.wait()
    with suppress(OSError):
        if revivals and has_work(home):
            _ensure(home, revivals - 1)


def has_work(home: Path) -> bool:
    """Whether runs are waiting, and no one has asked the runner to stop."""
    return home.is_dir() and not stop_request(home).exists() and bool(Queue(home).active())


def stop_runner(home: Path) -> bool:
    """End the runner and its workers, and say whether there was one. Unfinished runs stay queued."""
    if not home.is_dir():
        return False
    was_running, deadline = is_running(home), time.monotonic() + _STOP_SECONDS
    stop_request(home).touch(mode=0o600)  # also ends a runner that is just starting
    # The request goes only when an open dashboard has started the next runner.
    while is_running(home) and stop_request(home).exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    return was_running
