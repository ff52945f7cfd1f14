"""What one visitor of a classroom server may use."""

from dataclasses import dataclass

from fsmetrics.errors import InputError
from fsmetrics.execution.progress import duration_text
from fsmetrics.storage.workspace import Workspace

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
