"""The settings of a dashboard's server. They travel as environment variables, which visitors can't set."""

import os
from dataclasses import dataclass

from fsmetrics.errors import InputError
from fsmetrics.execution.executors import available_cores


@dataclass(frozen=True)
class ServerSettings:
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
