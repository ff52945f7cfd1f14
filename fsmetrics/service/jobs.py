"""One attempt at one queued run, on a thread of the runner."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from fsmetrics.errors import OUT_OF_MEMORY, InputError, RunFailed
from fsmetrics.execution.executors import Cancelled, Executor
from fsmetrics.execution.progress import Progress
from fsmetrics.files import disk_problem, remove_file, write_whole
from fsmetrics.service.queue import Job, Queue
from fsmetrics.service.server_settings import ServerSettings
from fsmetrics.storage.discovery_file import discovery_bytes
from fsmetrics.storage.model_file import model_bytes
from fsmetrics.storage.run_file import run_bytes
from fsmetrics.storage.task_cache import TaskCache
from fsmetrics.storage.workspace import Entry, Workspace
from fsmetrics.workflows.discover import discover_features
from fsmetrics.workflows.fit import fit_model
from fsmetrics.workflows.resources import Resources
from fsmetrics.workflows.study import run_study

_MOST_STARTS = 5
_REPORT_SECONDS = 0.4


def result_of(entry: Entry, resources: Resources) -> bytes:
    if entry.recipe is None:
        raise InputError(
            "This run came without its data, so it can't be computed again. Start from the Data page."
        )
    if entry.kind == "discovery":
        return discovery_bytes(discover_features(entry.recipe, resources))
    if entry.kind == "model":
        return model_bytes(fit_model(entry.recipe, resources))
    return run_bytes(run_study(entry.recipe, resources))


class Attempt(threading.Thread):
    def __init__(self, job: Job, home: Path, executor_for: Callable[[Job], Executor]) -> None:
        super().__init__(daemon=True)
        self.job, self.executor_for = job, executor_for
        self.queue, self.workspace = Queue(home), Workspace(job.workspace, home)
        self.unwanted = threading.Event()
        self._cache = TaskCache(home)
        self._reported, self._writes_noted = 0.0, 0

    def run(self) -> None:
        problem = None
        try:
            self._compute()
        except Cancelled:
            return
        except (InputError, RunFailed) as error:
            problem = str(error)
        except OSError as error:
            problem = disk_problem(error)
        except MemoryError:
            problem = OUT_OF_MEMORY
        except Exception as error:  # its text might quote student data
            problem = f"The run stopped with {type(error).__name__}. Run it with 'fsmetrics run' to see the details."
        self._conclude(problem)

    def _compute(self) -> None:
        job, workspace = self.job, self.workspace
        if workspace.has_result(job.id):
            remove_file(workspace.partial_path(job.id))
            return
        if job.starts >= _MOST_STARTS:
            raise RunFailed(
                f"The background process ended {_MOST_STARTS} times on this run, most likely for lack of memory. "
                "Try fewer rows or columns."
            )
        self.queue.start(job)
        self._watch(Progress("Reading the data"))
        entry = workspace.entry(job.id)
        cache = self._cache = TaskCache(workspace.home, " ".join(entry.uploads))
        try:
            server = ServerSettings.from_environment()
            resources = Resources(
                workspace.load,
                lambda seconds: self.executor_for(job),
                cache,
                self._watch,
                save_partial=self._save_partial,
                threads=1 if server.classroom else server.workers,
            )
            write_whole(workspace.result_path(job.id), result_of(entry, resources))
            remove_file(workspace.partial_path(job.id))
        finally:
            # A task may have finished just after its data set was deleted.
            for digest in entry.uploads:
                if not workspace.has_upload(digest):
                    cache.forget(digest)

    def _save_partial(self, content: bytes) -> None:
        with suppress(PermissionError):  # on Windows, a page that is reading the last one is in the way
            write_whole(self.workspace.partial_path(self.job.id), content)

    def _watch(self, progress: Progress) -> None:
        if self.unwanted.is_set():
            raise Cancelled
        if time.monotonic() - self._reported > _REPORT_SECONDS:
            self._reported = time.monotonic()
            with suppress(OSError):
                self.queue.report(self.job, progress)
                if self._cache.writes > self._writes_noted:
                    self._writes_noted = self._cache.writes
                    self.queue.note_headway(self.job)

    def _conclude(self, problem: str | None) -> None:
        """On a full disk even this can fail, so keep trying until there is room."""
        while True:
            with suppress(OSError):
                if problem is None or not self.workspace.run_folder(self.job.id).exists():
                    self.queue.finish(self.job)
                else:
                    self.queue.fail(self.job, problem)
                return
            if self.unwanted.wait(1):
                return
