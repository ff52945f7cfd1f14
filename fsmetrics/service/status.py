"""How a run stands."""

from dataclasses import dataclass

from fsmetrics.execution.progress import Progress
from fsmetrics.service.queue import ACTIVE, Job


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
