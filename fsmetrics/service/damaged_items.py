"""The damaged data sets and drafts of a workspace. A run's damage is part of its status."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from fsmetrics.errors import InputError
from fsmetrics.service.manager import RunManager
from fsmetrics.storage.damage import damage_to, is_whole_in_a_list
from fsmetrics.storage.drafts import damaged_drafts
from fsmetrics.storage.workspace import RecoveredUpload


@dataclass(frozen=True)
class DamagedItem:
    id: str
    kind: str
    name: str
    problem: str
    delete: Callable[[], None]


def damaged_items(manager: RunManager) -> list[DamagedItem]:
    workspace, found = manager.workspace, []
    for upload in workspace.uploads():
        with suppress(InputError):  # it has just been deleted
            is_whole = is_whole_in_a_list(workspace.upload_path(upload.digest), upload.digest)
            problem = "" if is_whole else workspace.table_problem(upload.digest)
            if not problem and isinstance(upload, RecoveredUpload):
                problem = f"{upload.problem} The data set still opens, and uploading it again mends it."
            if problem:
                delete = partial(manager.delete_upload, upload.digest)
                found.append(DamagedItem(upload.digest[:12], "data set", upload.name, problem, delete))
    for draft in damaged_drafts(workspace):
        problem = (
            f"{damage_to(draft.path(workspace))} It held only a form's choices, and that form starts afresh."
        )
        delete = partial(draft.save, workspace, None)
        found.append(DamagedItem(f"draft-{draft.name}", "draft", f"The {draft.name} form", problem, delete))
    return found
