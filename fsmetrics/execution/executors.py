"""Where tasks run: in this process, in local workers, or on a Dask cluster."""

import threading
from typing import Protocol

from threadpoolctl import threadpool_limits

from fsmetrics.engine.tasks import ReportShare, Task, TaskResult, run_task, warm_up_for
from fsmetrics.errors import RunFailed
from fsmetrics.execution.machine import note_compiled
from fsmetrics.execution.workers import Worker, WorkerDied, next_worker

ATTEMPTS = 3
"""How many workers a task may take down before its run fails."""


class Cancelled(Exception):
    """Raised from a progress callback to stop the work."""


class Executor(Protocol):
    @property
    def slots(self) -> int:
        """How many tasks it can run at once: 1 or more. A cluster's number changes as workers come and go."""

    @property
    def is_local(self) -> bool:
        """Whether its tasks show this machine's speed."""

    def run(self, task: Task, report: ReportShare, expected_seconds: float) -> TaskResult:
        """Block until the task is done, and call `report` often. If that raises, stop the task."""

    def close(self) -> None: ...


def crashed_repeatedly(task: Task) -> RunFailed:
    return RunFailed(
        f"A task for '{task.classifier}' crashed its worker {ATTEMPTS} times, most likely for lack of memory. "
        "Try fewer rows, features or jobs, or leave that classifier out. Finished tasks are kept."
    )


class InProcess:
    """For one job, and for users' own classifiers and metrics. A task's error is raised as it is."""

    slots = 1
    is_local = True

    def run(self, task: Task, report: ReportShare, expected_seconds: float) -> TaskResult:
        warm_up_for(task)  # a limit reaches only the libraries that are loaded
        note_compiled(task)
        # One thread, as in a worker: threaded sums could differ in their last digit.
        with threadpool_limits(1):
            return run_task(task, report)

    def close(self) -> None:
        pass


class Processes:
    """Local workers, one for each task under way, which are kept for later tasks. Callers keep to `slots`.

    One can be killed, or can crash, without touching the rest. No stock pool does that here: loky's breaks whole
    with one worker, and pebble's runs the caller's script again.
    """

    is_local = True

    def __init__(self, slots: int) -> None:
        self.slots = slots
        self._lock = threading.Lock()
        self._idle: list[Worker] = []
        self._workers: set[Worker] = set()
        self._closed = False

    def run(self, task: Task, report: ReportShare, expected_seconds: float) -> TaskResult:
        for _ in range(ATTEMPTS):
            worker = self._take()
            try:
                result = worker.call(run_task, (task,), report)
            except BaseException as error:
                self._discard(worker)
                if isinstance(error, WorkerDied):
                    continue
                raise
            with self._lock:
                self._idle.append(worker)
            note_compiled(task)
            return result
        raise crashed_repeatedly(task)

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
