"""What a study asks of an executor."""

from typing import Protocol

from fsmetrics.engine.tasks import ReportShare, Task, TaskResult
from fsmetrics.errors import OUT_OF_MEMORY
from fsmetrics.errors import RunFailed as RunFailed

POLL_SECONDS = 0.2
ATTEMPTS = 3
"""How many workers a task may take down before its run fails."""
_REMEDIES = {
    "CompilerSwitchedOff": "Unset the environment variable NUMBA_DISABLE_JIT, or choose the back end 'sklearn'.",
    "OSError": "Check the free disk space, which compiling the kernels needs, then try again.",
}


class Cancelled(Exception):
    """Raised from a progress callback to stop the work."""


class Executor(Protocol):
    @property
    def slots(self) -> int:
        """How many tasks it can run at once: 1 or more. A cluster's number changes as workers come and go."""

    @property
    def is_local(self) -> bool:
        """Whether its tasks show this machine's pace."""

    def run(self, task: Task, report: ReportShare, expected_seconds: float) -> TaskResult:
        """Block until the task is done, and call `report` often. If that raises, stop the task."""

    def close(self) -> None: ...


def crashed_repeatedly(task: Task) -> RunFailed:
    return RunFailed(
        f"A task for '{task.classifier}' crashed its worker {ATTEMPTS} times, most likely for lack of memory. "
        "Try fewer rows, features or jobs, or leave that classifier out. Finished tasks are kept."
    )


def task_error(error_name: str) -> RunFailed:
    """Only the kind of error is passed on, since its text might quote student data."""
    if error_name == "MemoryError":
        return RunFailed(OUT_OF_MEMORY)
    remedy = _REMEDIES.get(
        error_name,
        "Try the back end 'sklearn'; to see where it fails, call compare_metrics in Python with jobs=1.",
    )
    return RunFailed(f"A task failed with {error_name}. Finished tasks are kept. {remedy}")
