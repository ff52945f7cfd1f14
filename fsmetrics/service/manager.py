"""Everything that a user does with the runs and data sets of one workspace."""

import threading
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from weakref import WeakValueDictionary

from fsmetrics.engine.version import cache_key
from fsmetrics.errors import InputError
from fsmetrics.execution.progress import Progress
from fsmetrics.files import remove_stray_drafts, write_whole
from fsmetrics.recipe.record import Recipe
from fsmetrics.service.queue import ACTIVE, FINISHED, Job, Queue, Status
from fsmetrics.service.runner_control import ensure_runner
from fsmetrics.service.server_settings import Limits
from fsmetrics.storage.damage import damage_to
from fsmetrics.storage.drafts import forget_drafts_of
from fsmetrics.storage.task_cache import TaskCache
from fsmetrics.storage.workspace import (
    LOCAL,
    Entry,
    Kind,
    RecoveredEntry,
    Upload,
    Workspace,
    upload_digest,
)

_UNLISTED_KEPT = 60
_LONGEST_NAME = 120
_turns: WeakValueDictionary[Path, "threading.RLock"] = WeakValueDictionary()
_turns_lock = threading.Lock()


class RunManager:
    def __init__(
        self, workspace: Workspace, limits: Limits | None = None, scheduler: str | None = None
    ) -> None:
        self.workspace, self.limits, self.scheduler = workspace, limits, scheduler
        self.queue = Queue(workspace.home)
        # One visitor's tabs take turns, so that two can't both pass a limit or revive what the other deletes.
        with _turns_lock:
            self._turn = _turns.setdefault(workspace.folder, threading.RLock())

    def upload(self, name: str, content: bytes) -> Upload:
        with self._turn:
            if self.limits and not self.workspace.has_upload(upload_digest(content)):
                self.limits.check_upload(self.workspace, len(content))
            return self.workspace.save_upload(name[:_LONGEST_NAME], content)

    def submit(self, recipe: Recipe, name: str = "", cpu_seconds: float = 0, kind: Kind = "study") -> str:
        """Queue a run, and return its id."""
        with self._turn:
            self._check_room(cpu_seconds)
            return self._enqueue(self._add(recipe, name, kind).id)

    def submit_unlisted(self, recipe: Recipe, cpu_seconds: float = 0) -> str:
        """For lessons and sweeps: the same recipe is always the same run, and only the latest are kept."""
        run_id = unlisted_id(recipe)
        with self._turn:
            if (status := self.status(run_id)).state != "finished" and not status.is_active:
                for stale in [entry for entry in self.workspace.entries() if not entry.listed][
                    _UNLISTED_KEPT:
                ]:
                    self.delete(stale.id)
                self._check_room(cpu_seconds)
                self._enqueue(self._add(recipe, "", "study", run_id).id)
        return run_id

    def store(self, result: bytes, name: str, recipe: Recipe | None, kind: Kind = "study") -> str:
        """List a run that was computed elsewhere."""
        with self._turn:
            remove_stray_drafts(self.workspace.folder, at_any_depth=True)
            if self.limits:
                self.limits.check_disk(self.workspace, len(result))
            entry = self._add(recipe, name, kind)
            try:
                write_whole(self.workspace.result_path(entry.id), result)
            except BaseException:
                self.workspace.remove_run(entry.id)
                raise
            return entry.id

    def replace_result(self, run_id: str, result: bytes) -> None:
        """For a finished run that has gained or lost groups."""
        with self._turn:
            path = self.workspace.result_path(self.workspace.entry(run_id).id)
            if self.limits:
                self.limits.check_disk(self.workspace, max(0, len(result) - path.stat().st_size))
            write_whole(path, result)

    def resume(self, run_id: str) -> None:
        with self._turn:
            status = self.status(self.workspace.entry(run_id).id)
            if status.is_active:
                ensure_runner(self.workspace.home)
            elif status.state != "finished":
                self._check_room(0)
                self._enqueue(run_id)

    def status(self, run_id: str) -> Status:
        return self._status(run_id, self.queue.jobs(self.workspace.name).get(run_id))

    def listing(self) -> list[tuple[Entry, Status]]:
        jobs = self.queue.jobs(self.workspace.name)
        return [
            (entry, _with_damage_to(entry, self._status(entry.id, jobs.get(entry.id))))
            for entry in self.workspace.entries()
            if entry.listed
        ]

    def rename(self, run_id: str, name: str) -> None:
        if not name.strip():
            raise InputError("A run's name can't be empty. Type a name.")
        with self._turn:
            self.workspace.rename_run(run_id, name.strip()[:_LONGEST_NAME])

    def cancel(self, run_id: str) -> None:
        self.queue.cancel(self.workspace.name, self.workspace.entry(run_id).id)

    def delete(self, run_id: str) -> None:
        with self._turn:
            # The files go first, since on a full disk the queue can't be written until they have.
            self.workspace.remove_run(run_id)
            with suppress(OSError):
                self.queue.remove(self.workspace.name, run_id)

    def delete_upload(self, digest: str) -> None:
        """The data set, and every run, draft and cached search that came from it."""
        cache = TaskCache(self.workspace.home)
        with self._turn:
            self.workspace.upload_path(digest)
            for run_id in self.workspace.runs_from(digest):
                self.delete(run_id)
            forget_drafts_of(self.workspace, digest)
            remove_stray_drafts(self.workspace.folder, at_any_depth=True)
            # The data set goes last, so that a deletion that was cut short can be repeated.
            cache.forget(digest)
            self.workspace.remove_upload(digest)
            cache.forget(digest)  # what a run stored as it wound down

    def _add(self, recipe: Recipe | None, name: str, kind: Kind, unlisted: str | None = None) -> Entry:
        if (
            recipe
            and self.workspace.name != LOCAL
            and any(source.kind == "file" for source in recipe.sources)
        ):
            raise InputError("A visitor can't read the server's own files. Upload the file instead.")
        name = (name.strip() or (recipe.name_as(kind) if recipe else ""))[:_LONGEST_NAME]
        entry = Entry.new(name, kind, recipe, unlisted)
        for digest in entry.uploads:
            self.workspace.upload_path(digest)
        self.workspace.save_entry(entry)
        return entry

    def _enqueue(self, run_id: str) -> str:
        self.queue.submit(self.workspace.name, run_id, self.scheduler)
        ensure_runner(self.workspace.home)
        return run_id

    def _check_room(self, cpu_seconds: float) -> None:
        if self.limits:
            unfinished = sum(job.state in ACTIVE for job in self.queue.jobs(self.workspace.name).values())
            self.limits.check_run(self.workspace, unfinished, cpu_seconds)

    def _status(self, run_id: str, job: Job | None) -> Status:
        """The job is read before the result is looked for, since a finished job writes it and then leaves."""
        path = self.workspace.result_path(run_id)
        is_written = path.exists()
        if self.workspace.has_result(run_id):
            return FINISHED
        if is_written and not (job and job.state in ACTIVE):
            remedy = (job and job.message) or _remedy(self.workspace.entry(run_id))
            damage = f"{damage_to(path)} {remedy}"
            return Status("failed", Progress("Stopped"), damage, damage)
        return Status.without_result(job)


def _with_damage_to(entry: Entry, status: Status) -> Status:
    if not isinstance(entry, RecoveredEntry):
        return status
    if status.state == "finished":
        link = ", and renaming the run mends it" if entry.recipe else ", without a link to their data"
        left = f"The results still open{link}."
    else:
        left = status.damage or _remedy(entry)
    return replace(status, damage=f"{entry.problem} {left}")


def _remedy(entry: Entry) -> str:
    return (
        "Resume the run to compute it again."
        if entry.recipe
        else "Nothing here can compute it again, so delete it."
    )


def unlisted_id(recipe: Recipe) -> str:
    return cache_key(recipe)[:16]
