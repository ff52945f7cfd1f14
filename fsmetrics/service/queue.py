"""The unfinished runs and how they stand, in a SQLite table that pages write to and the runner works from."""

import os
import sqlite3
import time
from contextlib import closing, suppress
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from fsmetrics.execution.progress import Progress
from fsmetrics.files import discard_database, is_disk_fault, private_database

ACTIVE = ("queued", "running")
_SCHEMA = """
CREATE TABLE IF NOT EXISTS jobs (
    workspace TEXT, id TEXT, scheduler TEXT, ticket INTEGER, state TEXT DEFAULT 'queued', starts INTEGER DEFAULT 0,
    stage TEXT DEFAULT 'Waiting to start', share REAL DEFAULT 0, seconds_left REAL, message TEXT DEFAULT '',
    PRIMARY KEY (workspace, id)
);
CREATE TABLE IF NOT EXISTS servers (pid INTEGER PRIMARY KEY, seen REAL);
"""


@dataclass(frozen=True)
class Job:
    workspace: str
    id: str
    scheduler: str | None
    ticket: int
    """New for each submission, so that a cancelled attempt can't touch the one that resumes it."""
    state: str
    """'queued', 'running', 'cancelled' or 'failed'. A finished run leaves the table."""
    starts: int
    """How often a runner has taken it up since it last finished a task."""
    stage: str
    share: float
    seconds_left: float | None
    message: str

    @property
    def is_sound(self) -> bool:
        """SQLite has no checksums, and lets any column hold any type."""
        is_typed = all(isinstance(getattr(self, item.name), item.type) for item in fields(self))  # type: ignore[arg-type]
        return is_typed and self.state in (*ACTIVE, "cancelled", "failed")


_COLUMNS = ", ".join(field.name for field in fields(Job))


class Queue:
    def __init__(self, home: Path) -> None:
        self.path = home / "queue.sqlite"

    def submit(self, workspace: str, run_id: str, scheduler: str | None) -> None:
        # Windows' clock moves only 64 times a second, so the time alone could give two runs one ticket.
        self._execute(
            "INSERT OR REPLACE INTO jobs (workspace, id, scheduler, ticket) "
            "SELECT ?, ?, ?, max(?, coalesce(max(ticket) + 1, 0)) FROM jobs",
            workspace, run_id, scheduler, time.time_ns(),
        )  # fmt: skip

    def jobs(self, workspace: str) -> dict[str, Job]:
        return {job.id: job for job in self._select("workspace = ?", workspace)}

    def active(self) -> list[Job]:
        return self._select("state IN (?, ?)", *ACTIVE)

    def cancel(self, workspace: str, run_id: str) -> None:
        self._execute(
            "UPDATE jobs SET state = 'cancelled' WHERE workspace = ? AND id = ? AND state IN (?, ?)",
            workspace, run_id, *ACTIVE,
        )  # fmt: skip

    def remove(self, workspace: str, run_id: str) -> None:
        self._execute("DELETE FROM jobs WHERE workspace = ? AND id = ?", workspace, run_id)

    def start(self, job: Job) -> None:
        self._update(job, state="running", starts=job.starts + 1)

    def report(self, job: Job, progress: Progress) -> None:
        self._update(job, stage=progress.stage, share=progress.share, seconds_left=progress.seconds_left)

    def note_headway(self, job: Job) -> None:
        self._update(job, starts=0)

    def put_back(self, job: Job) -> None:
        """For a runner that was asked to stop, which is no mark against the run."""
        self._update(job, state="queued", stage="Waiting to start", seconds_left=None, starts=0)

    def finish(self, job: Job) -> None:
        self._execute(
            "DELETE FROM jobs WHERE workspace = ? AND id = ? AND ticket = ?",
            job.workspace,
            job.id,
            job.ticket,
        )

    def fail(self, job: Job, message: str) -> None:
        self._update(job, state="failed", message=message)

    def note_server(self) -> None:
        """Keep the runner's workers ready for this process. A full disk must not stop its pages."""
        with suppress(OSError):
            self._execute("INSERT OR REPLACE INTO servers VALUES (?, ?)", os.getpid(), time.time())

    def servers_seen_within(self, seconds: float) -> list[int]:
        return [
            pid for (pid,) in self._execute("SELECT pid FROM servers WHERE seen > ?", time.time() - seconds)
        ]

    def _select(self, condition: str, *values: Any) -> list[Job]:
        try:
            rows = self._execute(f"SELECT {_COLUMNS} FROM jobs WHERE {condition} ORDER BY ticket", *values)
        except OSError:
            if self.path.exists() and self.path.stat().st_size:
                raise
            return []  # there was no room to make the table, and stored runs must still be listed
        return [job for job in (Job(*row) for row in rows) if job.is_sound]

    def _update(self, job: Job, **values: Any) -> None:
        self._execute(
            f"UPDATE jobs SET {', '.join(f'{name} = ?' for name in values)} "
            "WHERE workspace = ? AND id = ? AND ticket = ? AND state IN (?, ?)",
            *values.values(), job.workspace, job.id, job.ticket, *ACTIVE,
        )  # fmt: skip

    def _execute(self, statement: str, *values: Any) -> list[Any]:
        """A full or failing disk raises OSError. A damaged table starts afresh, and its runs show as interrupted."""
        try:
            return self._attempt(statement, values)
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if is_disk_fault(error):
                raise self._disk_fault(error) from error
        discard_database(self.path)
        try:
            return self._attempt(statement, values)
        except sqlite3.DatabaseError as error:
            raise self._disk_fault(error) from error

    def _disk_fault(self, error: Exception) -> OSError:
        return OSError(None, str(error), str(self.path))

    def _attempt(self, statement: str, values: tuple[Any, ...]) -> list[Any]:
        private_database(self.path)
        with closing(sqlite3.connect(self.path, timeout=30, isolation_level=None)) as connection:
            connection.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;" + _SCHEMA)
            return connection.execute(statement, values).fetchall()


@dataclass(frozen=True)
class Status:
    state: str
    """'queued', 'running', 'finished', 'cancelled' or 'failed'."""
    progress: Progress
    message: str = ""
    damage: str = ""
    """Names any file of the run that can't be read, and says what is left."""

    @classmethod
    def without_result(cls, job: Job | None) -> "Status":
        if job is None:
            return cls("failed", Progress("Stopped"), "This run was interrupted. Resume it to finish it.")
        return cls(job.state, Progress(job.stage, job.share, job.seconds_left), job.message)

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE

    @property
    def label(self) -> str:
        if self.damage and not self.is_active:
            return "damaged"
        return f"running, {self.progress.share:.0%}" if self.state == "running" else self.state


FINISHED = Status("finished", Progress("Finished", 1.0))
