"""Local worker processes, of which one can be killed, or can crash, without touching the rest.

No stock pool does that here: loky's breaks whole with one worker, and pebble's runs the caller's script again.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from fsmetrics.engine.tasks import ReportShare, Task, TaskResult, run_task
from fsmetrics.execution.executors.protocol import ATTEMPTS, Cancelled, crashed_repeatedly, task_error
from fsmetrics.execution.machine import note_compiled
from fsmetrics.execution.workers import Worker, WorkerDied, WorkerFailed, next_worker


class Processes:
    """Starts a worker for each call under way, and keeps it for later calls. Callers keep to `slots`."""

    is_local = True

    def __init__(self, slots: int) -> None:
        self.slots = slots
        self._lock = threading.Lock()
        self._idle: list[Worker] = []
        self._workers: set[Worker] = set()
        self._closed = False

    def run(self, task: Task, report: ReportShare, expected_seconds: float) -> TaskResult:
        for _ in range(ATTEMPTS):
            with suppress(WorkerDied):
                result = self.call(run_task, (task,), report)
                note_compiled(task)
                return result
        raise crashed_repeatedly(task)

    def call(self, function: Callable[..., Any], arguments: tuple[Any, ...], report: ReportShare) -> Any:
        """`function(*arguments, report)` in a worker."""
        worker = self._take()
        try:
            result = worker.call(function, arguments, report)
        except BaseException as error:
            self._discard(worker)
            if isinstance(error, WorkerFailed):
                raise task_error(str(error)) from None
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
            worker = self._idle.pop() if self._idle else next_worker()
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
