"""What a page's controls hold, kept across reloads."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic

from fsmetrics.errors import InputError
from fsmetrics.files import private_folder, remove_file
from fsmetrics.recipe.record import Recipe
from fsmetrics.records import Format, Record
from fsmetrics.storage import upgrades
from fsmetrics.storage.workspace import Workspace, read_record, write_record
from fsmetrics.tables.sources import Source

_DRAFTS: dict[str, "Draft[Any]"] = {}


@dataclass(frozen=True)
class Draft(Generic[Record]):
    name: str
    format: Format[Record]

    def __post_init__(self) -> None:
        _DRAFTS[self.name] = self

    def path(self, workspace: Workspace) -> Path:
        return workspace.folder / "drafts" / f"{self.name}.json"

    def save(self, workspace: Workspace, content: Record | None) -> None:
        """None forgets it."""
        path = self.path(workspace)
        private_folder(path.parent)
        if content is None:
            remove_file(path)
        else:
            write_record(path, self.format, content)

    def read(self, workspace: Workspace) -> Record | None:
        try:
            return read_record(self.path(workspace), self.format)
        except (OSError, InputError):
            return None


@dataclass(frozen=True)
class DataHistory:
    """What the forms know of the data sets that they aren't showing."""

    studies: tuple[Recipe, ...] = ()
    """The last choices for each, the latest first."""
    unreadable: tuple[str, ...] = ()
    """The digests of uploads that have never been read."""


_UPGRADES = (upgrades.draft_from_1, upgrades.draft_from_2)
HISTORY_DRAFT = Draft("history", Format("draft", "draft", DataHistory, _UPGRADES))
DATA_DRAFT = Draft("data", Format("draft", "draft", Source, _UPGRADES))
STUDY_DRAFT = Draft("study", Format("draft", "draft", Recipe, _UPGRADES))
DISCOVERY_DRAFT = Draft("discovery", STUDY_DRAFT.format)


def damaged_drafts(workspace: Workspace) -> list[Draft[Any]]:
    return [
        draft
        for draft in _DRAFTS.values()
        if draft.read(workspace) is None and draft.path(workspace).exists()
    ]


def forget_drafts_of(workspace: Workspace, digest: str) -> None:
    for path in workspace.folder.glob("drafts/*.json"):
        with suppress(FileNotFoundError):
            if digest.encode() in path.read_bytes():
                remove_file(path)
