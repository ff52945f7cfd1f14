"""What a page's controls hold, kept across reloads."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Generic

from fsmetrics.discovery.spec import DiscoverySpec
from fsmetrics.engine.spec import StudySpec
from fsmetrics.errors import InputError
from fsmetrics.files import private_folder
from fsmetrics.records import Format, Record
from fsmetrics.storage import upgrades
from fsmetrics.storage.workspace import Workspace, read_record, write_record
from fsmetrics.tables.sources import Source


@dataclass(frozen=True)
class Draft(Generic[Record]):
    name: str
    format: Format[Record]

    def save(self, workspace: Workspace, content: Record | None) -> None:
        """None forgets it."""
        path = private_folder(workspace.folder / "drafts") / f"{self.name}.json"
        if content is None:
            path.unlink(missing_ok=True)
        else:
            write_record(path, self.format, content)

    def read(self, workspace: Workspace) -> Record | None:
        try:
            return read_record(workspace.folder / "drafts" / f"{self.name}.json", self.format)
        except (OSError, InputError):
            return None


DATA_DRAFT = Draft("data", Format("draft", "draft", Source, (upgrades.draft_from_1,)))
STUDY_DRAFT = Draft("study", Format("draft", "draft", StudySpec, (upgrades.draft_from_1,)))
DISCOVERY_DRAFT = Draft("discovery", Format("draft", "draft", DiscoverySpec, (upgrades.draft_from_1,)))


def forget_drafts_of(workspace: Workspace, digest: str) -> None:
    for path in workspace.folder.glob("drafts/*.json"):
        with suppress(FileNotFoundError):
            if digest.encode() in path.read_bytes():
                path.unlink()
