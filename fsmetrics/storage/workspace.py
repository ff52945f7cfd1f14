"""One person's uploads and runs, as plain files."""

import hashlib
import json
import os
import re
import secrets
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal, TypeAlias, TypeVar

from fsmetrics import paths
from fsmetrics.discovery.spec import DiscoverySpec
from fsmetrics.engine.spec import StudySpec
from fsmetrics.errors import InputError
from fsmetrics.files import (
    discard_folder,
    json_bytes,
    whole_folder,
    write_whole,
)
from fsmetrics.records import Format, Record
from fsmetrics.storage import upgrades
from fsmetrics.tables.examples import EXAMPLES, example_path
from fsmetrics.tables.reading import Table, load_table, table_from_frame
from fsmetrics.tables.simulation import SimulatedClass, simulate
from fsmetrics.tables.sources import Source

LOCAL = "local"
_PLAIN_NAME = re.compile(r"[0-9a-f]{12,64}")
Kind: TypeAlias = Literal["study", "discovery", "model"]
Spec: TypeAlias = StudySpec | DiscoverySpec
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
    study: StudySpec | None = None
    discovery: DiscoverySpec | None = None
    listed: bool = True
    """Lessons and sweeps make runs that the list leaves out."""

    @classmethod
    def new(cls, name: str, kind: Kind, spec: Spec | None, unlisted_id: str | None = None) -> "Entry":
        study, discovery = (None, spec) if isinstance(spec, DiscoverySpec) else (spec, None)
        run_id = unlisted_id or secrets.token_hex(6)
        return cls(run_id, name, datetime.now(UTC), kind, study, discovery, unlisted_id is None)

    @property
    def spec(self) -> Spec | None:
        """What to compute; None for a run that came without its data."""
        return self.study or self.discovery

    @property
    def uploads(self) -> list[str]:
        """The digests of the uploads that it derives from."""
        return (
            [source.address for source in self.spec.sources if source.kind == "upload"] if self.spec else []
        )


UPLOAD = Format("upload", "upload", Upload, (upgrades.content_from_1,))
ENTRY = Format("entry", "run", Entry, (upgrades.entry_from_1,))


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
        return (
            bool(_PLAIN_NAME.fullmatch(digest))
            and (self.folder / "uploads" / digest / "upload.json").is_file()
        )

    def uploads(self) -> list[Upload]:
        return self._newest_first(
            "uploads", lambda name: read_record(self.folder / "uploads" / name / "upload.json", UPLOAD)
        )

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
        if path := self.path_of(source):
            return load_table(path, source.reading)
        return table_from_frame(simulate(SimulatedClass(**json.loads(source.address))))

    def save_entry(self, entry: Entry) -> None:
        folder = self.run_folder(entry.id)
        with nullcontext(folder) if folder.is_dir() else whole_folder(folder) as filled:
            write_record(filled / "entry.json", ENTRY, entry)

    def entry(self, run_id: str) -> Entry:
        try:
            return read_record(self.run_folder(run_id) / "entry.json", ENTRY)
        except FileNotFoundError:
            raise _no_such_run(run_id) from None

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

    def result_path(self, run_id: str) -> Path:
        return self.run_folder(run_id) / "result.zip"

    def partial_path(self, run_id: str) -> Path:
        return self.run_folder(run_id) / "partial.zip"

    def _newest_first(self, kind: str, read: Callable[[str], Listed]) -> list[Listed]:
        found = []
        for folder in self.folder.glob(f"{kind}/*"):
            if _PLAIN_NAME.fullmatch(folder.name):
                # One unreadable item must not hide the others.
                with suppress(OSError, InputError):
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
    return format.read(document)
