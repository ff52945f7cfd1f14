"""Run tasks in this process: for one job, and for users' own classifiers and metrics."""

from threadpoolctl import threadpool_limits

from fsmetrics.engine.tasks import ReportShare, Task, TaskResult, run_task, warm_up_for
from fsmetrics.execution.machine import note_compiled


class InProcess:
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
