"""One person's uploads and runs, as plain files."""

import hashlib
import json
import os
import re
import secrets
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, TypeAlias, TypeVar

from fsmetrics import paths
from fsmetrics.errors import InputError
from fsmetrics.files import (
    discard_folder,
    json_bytes,
    whole_folder,
    write_whole,
)
from fsmetrics.recipe.record import Recipe
from fsmetrics.records import Format, Record, naming
from fsmetrics.storage import upgrades
from fsmetrics.storage.damage import Remains, bytes_left, damage_to, has_digest, kind_of_result
from fsmetrics.tables.examples import EXAMPLES, example_path
from fsmetrics.tables.reading import Table, load_table
from fsmetrics.tables.sources import Source

LOCAL = "local"
_PLAIN_NAME = re.compile(r"[0-9a-f]{12,64}")
Kind: TypeAlias = Literal["study", "discovery", "model"]
Listed = TypeVar("Listed", "Upload", "Entry")


@dataclass(frozen=True)
class Upload:
    digest: str
    name: str
    created: datetime

    @property
    def source(self) -> Source:
        return Source("upload", self.digest, self.name)


@dataclass(frozen=True)
class Entry:
    """A run in the list, finished or not."""

    id: str
    name: str
    created: datetime
    kind: Kind
    recipe: Recipe | None = None
    """What to compute; None for a run that came without its data."""
    listed: bool = True
    """Lessons and sweeps make runs that the list leaves out."""

    @classmethod
    def new(cls, name: str, kind: Kind, recipe: Recipe | None, unlisted_id: str | None = None) -> "Entry":
        return cls(
            unlisted_id or secrets.token_hex(6), name, datetime.now(UTC), kind, recipe, unlisted_id is None
        )

    @property
    def uploads(self) -> list[str]:
        """The digests of the uploads that it derives from."""
        return (
            [source.address for source in self.recipe.sources if source.kind == "upload"]
            if self.recipe
            else []
        )


@dataclass(frozen=True, kw_only=True)
class RecoveredUpload(Upload):
    problem: str


@dataclass(frozen=True, kw_only=True)
class RecoveredEntry(Entry):
    """What could be made of a run whose `entry.json` can't be read. The file stays as it is."""

    problem: str
    is_newer: bool


UPLOAD = Format("upload", "upload", Upload, (upgrades.content_from_1,))
ENTRY = Format("entry", "run", Entry, (upgrades.entry_from_1, upgrades.entry_from_2))


class Workspace:
    def __init__(self, name: str = LOCAL, home: Path | None = None) -> None:
        self.name, self.home = name, (home or paths.home()).absolute()
        self.folder = self.home / "workspaces" / name

    @classmethod
    def of_token(cls, token: str) -> "Workspace":
        """Only the token's hash is stored, so the server's files don't give the link away."""
        return cls(hashlib.sha256(token.encode()).hexdigest()[:32])

    def bytes_used(self) -> int:
        total = 0
        for parent, _, files in os.walk(self.folder):
            for name in files:
                with suppress(OSError):  # a running job replaces files under our feet
                    total += Path(parent, name).stat().st_size
        return total

    def save_upload(self, name: str, content: bytes) -> Upload:
        upload = Upload(upload_digest(content), name, datetime.now(UTC))
        folder = self.folder / "uploads" / upload.digest
        with nullcontext(folder) if folder.is_dir() else whole_folder(folder) as filled:
            write_whole(filled / "table", content)
            write_record(filled / "upload.json", UPLOAD, upload)
        return upload

    def upload_path(self, digest: str) -> Path:
        if not self.has_upload(digest):
            raise InputError("That data set has been deleted. Upload it again.")
        return self.folder / "uploads" / digest / "table"

    def has_upload(self, digest: str) -> bool:
        return bool(_PLAIN_NAME.fullmatch(digest)) and (self.folder / "uploads" / digest).is_dir()

    def upload(self, digest: str) -> Upload:
        remains = Remains(self.upload_path(digest).with_name("upload.json"), UPLOAD, "digest")
        if remains.is_whole and remains.record:
            return remains.record
        name = remains.name or f"Recovered data set {digest[:6]}"
        return RecoveredUpload(digest, name, remains.created, problem=remains.problem)

    def uploads(self) -> list[Upload]:
        return self._newest_first("uploads", self.upload)

    def table_problem(self, digest: str) -> str:
        """Empty if the upload is still as it came. One that was cut short would read as a smaller class."""
        path = self.upload_path(digest)
        return "" if has_digest(path, digest) else f"{damage_to(path)} Upload the data set again."

    def remove_upload(self, digest: str) -> None:
        discard_folder(self.upload_path(digest).parent)

    def holds(self, source: Source) -> bool:
        if source.kind == "upload":
            return self.has_upload(source.address)
        return Path(source.address).is_file() if source.kind == "file" else source.kind != "elsewhere"

    def path_of(self, source: Source) -> Path | None:
        if source.kind == "upload":
            return self.upload_path(source.address)
        if source.kind == "example":
            return example_path(EXAMPLES[source.address])
        return Path(source.address) if source.kind == "file" else None

    def load(self, source: Source) -> Table:
        if source.kind == "upload" and (problem := self.table_problem(source.address)):
            raise InputError(problem)
        if path := self.path_of(source):
            return load_table(path, source.reading)
        return source.made_up()

    def save_entry(self, entry: Entry) -> None:
        folder = self.run_folder(entry.id)
        with nullcontext(folder) if folder.is_dir() else whole_folder(folder) as filled:
            write_record(filled / "entry.json", ENTRY, entry)

    def entry(self, run_id: str) -> Entry:
        remains = Remains(self.entry_path(run_id), ENTRY, "id")
        if remains.is_whole and remains.record:
            return remains.record
        if not self.run_folder(run_id).is_dir():
            raise _no_such_run(run_id)
        kind = kind_of_result(self.result_path(run_id)) or "study"
        entry = remains.record or Entry(run_id, remains.name or "Recovered run", remains.created, kind)
        return RecoveredEntry(**vars(entry), problem=remains.problem, is_newer=remains.is_newer)

    def rename_run(self, run_id: str, name: str) -> None:
        """This also mends a damaged entry."""
        entry = self.entry(run_id)
        if isinstance(entry, RecoveredEntry) and entry.is_newer:
            raise InputError(f"{entry.problem} Upgrade fsmetrics to rename this run.")
        kept = Entry(**{item.name: getattr(entry, item.name) for item in fields(Entry)})
        self.save_entry(replace(kept, name=name))

    def runs_from(self, digest: str) -> list[str]:
        """The ids of the runs that derive from an upload. A damaged entry may still mention it."""
        return [
            entry.id
            for entry in self.entries()
            if digest in entry.uploads or digest.encode() in bytes_left(self.entry_path(entry.id))
        ]

    def remove_run(self, run_id: str) -> None:
        try:
            discard_folder(self.run_folder(run_id))
        except FileNotFoundError:
            raise _no_such_run(run_id) from None

    def entries(self) -> list[Entry]:
        return self._newest_first("runs", self.entry)

    def run_folder(self, run_id: str) -> Path:
        if not _PLAIN_NAME.fullmatch(run_id):
            raise _no_such_run(run_id)
        return self.folder / "runs" / run_id

    def entry_path(self, run_id: str) -> Path:
        return self.run_folder(run_id) / "entry.json"

    def has_result(self, run_id: str) -> bool:
        return kind_of_result(self.result_path(run_id)) is not None

    def result_path(self, run_id: str) -> Path:
        return self.run_folder(run_id) / "result.zip"

    def partial_path(self, run_id: str) -> Path:
        return self.run_folder(run_id) / "partial.zip"

    def _newest_first(self, kind: str, read: Callable[[str], Listed]) -> list[Listed]:
        found = []
        for folder in self.folder.glob(f"{kind}/*"):
            if _PLAIN_NAME.fullmatch(folder.name):
                with suppress(InputError):  # it has just been deleted
                    found.append(read(folder.name))
        return sorted(found, key=lambda item: item.created, reverse=True)


def upload_digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _no_such_run(run_id: str) -> InputError:
    return InputError(
        f"There is no run '{run_id[:40]}' here. It may have been deleted. Choose one from the list of runs."
    )


def write_record(path: Path, format: Format[Record], record: Record) -> None:
    write_whole(path, json_bytes(format.write(record)))


def read_record(path: Path, format: Format[Record]) -> Record:
    try:
        document = json.loads(path.read_bytes())
    except ValueError:
        document = None
    with naming(path):
        return format.read(document)
