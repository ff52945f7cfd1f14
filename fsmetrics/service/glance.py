"""The local runs at a glance, without the slow imports that reading their recipes takes."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from fsmetrics.service.queue import FINISHED, Queue, Status
from fsmetrics.storage.damage import LISTED_VERSION, date_of, is_whole_in_a_list, kind_of_result


class RunLine(NamedTuple):
    id: str
    kind: str
    state: str
    created: datetime
    name: str


def runs_at_a_glance(home: Path) -> list[RunLine] | None:
    """Newest first. None if any file looks damaged or newer, which takes `RunManager` to explain."""
    folder, jobs, lines = home / "workspaces" / "local", Queue(home).jobs("local"), []
    try:
        for draft in folder.glob("drafts/*.json"):
            _fields(draft)
        for upload in folder.glob("uploads/[0-9a-f]*"):
            if _fields(upload / "upload.json", "digest") and not is_whole_in_a_list(
                upload / "table", upload.name
            ):
                return None
        for run in folder.glob("runs/[0-9a-f]*"):
            entry, result = _fields(run / "entry.json", "id"), run / "result.zip"
            if result.exists() and not kind_of_result(result):
                return None
            status = FINISHED if result.exists() else Status.without_result(jobs.get(run.name))
            if entry["listed"]:
                lines.append(RunLine(run.name, entry["kind"], status.label, entry["created"], entry["name"]))
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return sorted(lines, key=lambda line: line.created, reverse=True)


def _fields(path: Path, key: str | None = None) -> dict[str, Any]:
    """`key` is a field that repeats the folder's name, in a record that has a date."""
    document = json.loads(path.read_bytes())
    if document["version"] > LISTED_VERSION or not str(document["format"]).startswith("fsmetrics-"):
        raise ValueError("not a format of this release")
    fields = document["content"] if document["version"] == 1 else document
    if key is None:
        return fields
    if fields[key] != path.parent.name or not (created := date_of(fields["created"])):
        raise ValueError("a bad id or date")
    return fields | {"created": created}
