"""A parent's handle on one worker process. It imports little, so that workers can start before the engine loads."""

import os
import pickle
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from queue import Empty, SimpleQueue
from subprocess import DEVNULL, PIPE
from typing import IO, Any, cast

from fsmetrics.execution.children import available_cores, start_module

_POLL_SECONDS = 0.2
_MOST_AHEAD = 8
"""The job may turn out to be small, or cached."""
_ahead: list["Worker"] = []


class WorkerDied(Exception):
    pass


class WorkerFailed(Exception):
    """Holds the name of the error that a call raised."""


class Worker:
    def __init__(self, *readying: str) -> None:
        """`readying` is what `compiling.get_ready` takes, for the worker to call before its first task."""
        self.process = start_module(
            "fsmetrics.execution.worker", str(os.getpid()), *readying, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
        )
        self._orders = cast(IO[bytes], self.process.stdin)
        self._replies: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        # A reply that was cut short can raise nearly anything.
        with cast(IO[bytes], self.process.stdout) as pipe, suppress(Exception):
            while True:
                self._replies.put(pickle.load(pipe))
        self._replies.put(("died", None))

    def _send(self, order: Any) -> None:
        try:
            pickle.dump(order, self._orders, protocol=5)  # which doesn't copy arrays
            self._orders.flush()
        except (OSError, ValueError):  # a dead or closed worker is noticed by its listener
            pass
        except Exception as error:
            self._replies.put(("error", type(error).__name__))

    def call(
        self, function: Callable[..., Any], arguments: tuple[Any, ...], report: Callable[[float], None]
    ) -> Any:
        # A worker that is still compiling reads nothing, and meanwhile we must hear of any cancelling.
        threading.Thread(target=self._send, args=[(function, arguments)], daemon=True).start()
        share = 0.0
        while True:
            try:
                kind, value = self._replies.get(timeout=_POLL_SECONDS)
            except Empty:
                kind, value = "progress", share
            if kind == "result":
                return value
            if kind != "progress":
                raise WorkerDied if kind == "died" else WorkerFailed(value)
            report(share := value)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self._orders.close()


def start_ahead(flags: Mapping[str, list[str]]) -> None:
    """Start the workers that a command with these flags will want. Any that it doesn't take end with it."""
    jobs, backend = flags.get("--jobs", [""])[-1], flags.get("--backend", ["compiled"])[-1]
    count = int(jobs) if jobs.isdecimal() else available_cores()
    if count > 1 and "--scheduler" not in flags and backend == "compiled":
        named = ",".join(flags.get("--classifiers") or flags.get("--classifier") or ())
        with suppress(OSError):
            _ahead.extend(Worker(str(turn), named) for turn in range(min(count, _MOST_AHEAD)))


def next_worker() -> Worker:
    return _ahead.pop(0) if _ahead else Worker()
