"""The settings of a dashboard's server, and what one visitor of a classroom may use."""

import os
from dataclasses import dataclass
from ipaddress import ip_address

from fsmetrics.errors import InputError
from fsmetrics.execution.progress import duration_text
from fsmetrics.execution.workers import available_cores
from fsmetrics.storage.workspace import Workspace


@dataclass(frozen=True)
class ServerSettings:
    """They travel as environment variables, which visitors can't set."""

    classroom: bool = False
    jobs: int | None = None
    scheduler: str | None = None

    @classmethod
    def from_environment(cls) -> "ServerSettings":
        jobs = os.environ.get("FSMETRICS_JOBS", "")
        if jobs and not (jobs.isdecimal() and int(jobs) > 0):
            raise InputError(
                f"FSMETRICS_JOBS is '{jobs}'. Set it to 1 or more, or unset it to use every core."
            )
        classroom = os.environ.get("FSMETRICS_CLASSROOM", "") not in ("", "0")
        return cls(classroom, int(jobs) if jobs else None, os.environ.get("FSMETRICS_SCHEDULER") or None)

    def to_environment(self) -> dict[str, str]:
        values = {"CLASSROOM": int(self.classroom), "JOBS": self.jobs, "SCHEDULER": self.scheduler}
        return {f"FSMETRICS_{name}": str(value) for name, value in values.items() if value}

    @property
    def workers(self) -> int:
        return self.jobs or available_cores()


MEGABYTE = 2**20


@dataclass(frozen=True)
class Limits:
    upload_megabytes: int = 25
    uploads: int = 10
    disk_megabytes: int = 250
    unfinished_runs: int = 8
    cpu_seconds_per_run: int = 2 * 3600

    def check_upload(self, workspace: Workspace, size: int) -> None:
        if size > self.upload_megabytes * MEGABYTE:
            raise InputError(
                f"This server takes files of up to {self.upload_megabytes} MB, and this one has "
                f"{size / MEGABYTE:,.0f} MB. Upload fewer rows, compress it with gzip, or use your own machine."
            )
        if len(workspace.uploads()) >= self.uploads:
            raise InputError(
                f"This server keeps {self.uploads} data sets for each visitor. Delete one first."
            )
        self.check_disk(workspace, size)

    def check_disk(self, workspace: Workspace, more: int = 0) -> None:
        if workspace.bytes_used() + more > self.disk_megabytes * MEGABYTE:
            raise InputError(
                f"This server keeps {self.disk_megabytes} MB for each visitor, and yours is full. "
                "Delete a run or a data set first."
            )

    def check_run(self, workspace: Workspace, unfinished: int, cpu_seconds: float) -> None:
        if unfinished >= self.unfinished_runs:
            raise InputError(
                f"This server queues {self.unfinished_runs} runs for each visitor. Wait for one, or cancel one."
            )
        if cpu_seconds > self.cpu_seconds_per_run:
            raise InputError(
                f"This run needs about {duration_text(cpu_seconds)} of processor time, and this server allows "
                f"{duration_text(self.cpu_seconds_per_run)}. Choose fewer classifiers or repeats, or the quick grid."
            )
        self.check_disk(workspace)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
