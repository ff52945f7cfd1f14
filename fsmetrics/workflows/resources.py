"""What a workflow needs from its caller, whether that is a command, the runner or a Python program."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from fsmetrics import paths
from fsmetrics.engine.settings import Settings
from fsmetrics.errors import InputError
from fsmetrics.execution.executors import Executor, InProcess, Processes
from fsmetrics.execution.progress import Watch
from fsmetrics.execution.workers import available_cores
from fsmetrics.storage.task_cache import TaskCache
from fsmetrics.tables.findings import Finding
from fsmetrics.tables.reading import Table, explained_by
from fsmetrics.tables.sources import Load, Source
from fsmetrics.workflows.estimate import Estimate


@dataclass(frozen=True)
class Resources:
    load: Load
    executor: Callable[[float], Executor] = lambda seconds: InProcess()
    """From the time that the job is expected to take on one core."""
    cache: TaskCache | None = None
    watch: Watch = lambda progress: None
    announce: Callable[[Estimate, Sequence[Finding]], None] = lambda estimate, warnings: None
    """Hears what to expect, before any fit. It may raise to refuse the job."""
    save_partial: Callable[[bytes], None] | None = None
    """Gets a run of the finished classifiers each time there is one more."""
    meanwhile: Callable[[], None] | None = None
    """Something short for this process to do once the searches are under way."""
    threads: int = 1
    """For what runs in this process: discovery, the intervals and the groups."""

    def suited_to(self, settings: Settings, seconds: float) -> tuple[Executor, TaskCache | None]:
        return (self.executor(seconds), self.cache) if settings.is_built_in else (InProcess(), None)


@contextmanager
def on_this_machine(
    load: Load, jobs: int | None = None, scheduler: str | None = None, worth_workers: float = 0
) -> Iterator[Resources]:
    """With the user's task cache. Unless told otherwise, a job under `worth_workers` seconds starts no workers."""
    notes: list[str] = []

    def load_noting(source: Source) -> Table:
        table = load(source)
        notes.extend(table.notes)
        return table

    with explained_by(notes), threadpool_limits(1), ExitStack() as started:

        def executor(seconds: float) -> Executor:
            is_brief = jobs is None and not scheduler and seconds < worth_workers
            return started.enter_context(closing(make_executor(1 if is_brief else jobs, scheduler)))

        yield Resources(load_noting, executor, TaskCache(paths.home()), threads=_cores(jobs))


def make_executor(jobs: int | None = None, scheduler: str | None = None) -> Executor:
    workers = _cores(jobs)
    if scheduler:
        try:
            from fsmetrics.execution.cluster import Cluster
        except ModuleNotFoundError as error:
            raise InputError(
                "A scheduler needs Dask, which is not installed. Install fsmetrics with its 'dask' extra."
            ) from error
        return Cluster(scheduler)
    return InProcess() if workers == 1 else Processes(workers)


def _cores(jobs: int | None) -> int:
    if jobs is None or jobs == -1:
        return available_cores()
    if jobs < 1:
        raise InputError(f"The number of jobs is {jobs}. Give 1 or more, or leave it out to use every core.")
    return jobs
