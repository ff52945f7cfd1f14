"""Where tasks run: in this process, in local workers, or on a Dask cluster."""

from fsmetrics.errors import InputError
from fsmetrics.execution.children import available_cores
from fsmetrics.execution.executors.in_process import InProcess
from fsmetrics.execution.executors.processes import Processes
from fsmetrics.execution.executors.protocol import Executor


def make_executor(jobs: int | None = None, scheduler: str | None = None) -> Executor:
    if jobs is not None and jobs < 1 and jobs != -1:
        raise InputError(f"The number of jobs is {jobs}. Give 1 or more, or leave it out to use every core.")
    if scheduler:
        try:
            from fsmetrics.execution.executors.cluster import Cluster
        except ModuleNotFoundError as error:
            raise InputError(
                "A scheduler needs Dask, which is not installed. Install fsmetrics with its 'dask' extra."
            ) from error
        return Cluster(scheduler)
    workers = available_cores() if jobs in (None, -1) else jobs
    return InProcess() if workers == 1 else Processes(workers)
