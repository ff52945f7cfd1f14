"""Local worker processes, of which one can be killed, or can crash, without touching the rest.

No stock pool does that here: loky's breaks whole with one worker, and pebble's runs the caller's script again.
"""

import os
import pickle
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from subprocess import DEVNULL, PIPE
from typing import IO, Any, cast

from fsmetrics.engine.tasks import ReportShare, Task, TaskResult, run_task
from fsmetrics.execution.children import start_module
from fsmetrics.execution.executors.protocol import (
    ATTEMPTS,
    POLL_SECONDS,
    Cancelled,
    crashed_repeatedly,
    task_error,
)


class WorkerDied(Exception):
    pass


class Worker:
    def __init__(self) -> None:
        self.process = start_module(
            "fsmetrics.execution.worker", str(os.getpid()), stdin=PIPE, stdout=PIPE, stderr=DEVNULL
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

    def call(self, function: Callable[..., Any], arguments: tuple[Any, ...], report: ReportShare) -> Any:
        with suppress(OSError, ValueError):  # a dead or closed worker is noticed below
            pickle.dump((function, arguments), self._orders, protocol=5)  # which doesn't copy arrays
            self._orders.flush()
        share = 0.0
        while True:
            try:
                kind, value = self._replies.get(timeout=POLL_SECONDS)
            except Empty:
                kind, value = "progress", share
            if kind == "result":
                return value
            if kind != "progress":
                raise WorkerDied if kind == "died" else task_error(value)
            report(share := value)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self._orders.close()


class Processes:
    """Starts a worker for each call under way, and keeps it for later calls. Callers keep to `slots`."""

    def __init__(self, slots: int) -> None:
        self.slots = slots
        self._lock = threading.Lock()
        self._idle: list[Worker] = []
        self._workers: set[Worker] = set()
        self._closed = False

    def run(self, task: Task, report: ReportShare, expected_seconds: float) -> TaskResult:
        for _ in range(ATTEMPTS):
            with suppress(WorkerDied):
                return self.call(run_task, (task,), report)
        raise crashed_repeatedly(task)

    def call(self, function: Callable[..., Any], arguments: tuple[Any, ...], report: ReportShare) -> Any:
        """`function(*arguments, report)` in a worker."""
        worker = self._take()
        try:
            result = worker.call(function, arguments, report)
        except BaseException:
            self._discard(worker)
            raise
        with self._lock:
            self._idle.append(worker)
        return result

    def _take(self) -> Worker:
        with self._lock:
            if self._closed:
                raise Cancelled
            # A worker that died while idle must not count against the next task.
            for dead in [worker for worker in self._idle if worker.process.poll() is not None]:
                dead.kill()
                self._idle.remove(dead)
                self._workers.discard(dead)
            worker = self._idle.pop() if self._idle else Worker()
            self._workers.add(worker)
            return worker

    def _discard(self, worker: Worker) -> None:
        worker.kill()
        with self._lock:
            self._workers.discard(worker)

    def close(self) -> None:
        with self._lock:
            self._closed, workers = True, list(self._workers)
        for worker in workers:
            self._discard(worker)
