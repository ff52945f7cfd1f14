"""Stored items beyond the queue: taking in a shared run, and finding what is damaged."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

from fsmetrics.errors import InputError
from fsmetrics.results.uncertainty.bootstrap import with_bootstrap
from fsmetrics.service.manager import RunManager
from fsmetrics.storage.damage import damage_to, is_whole_in_a_list
from fsmetrics.storage.drafts import damaged_drafts
from fsmetrics.storage.run_file import read_run, run_bytes, run_within, shared_data, shared_title
from fsmetrics.storage.workspace import RecoveredUpload
from fsmetrics.workflows.study_data import StudyData


def shared_table(data: StudyData, with_ids: bool) -> pd.DataFrame:
    """The rows and columns that the study used. Without ids, codes stand in for the students."""
    dataset, roles = data.dataset, data.dataset.roles
    used = data.table.frame.loc[dataset.rows].reset_index(drop=True)
    table = dataset.columns.assign(**{roles.label: used[roles.label]})
    return (
        table
        if roles.student is None
        else table.assign(**{roles.student: used[roles.student] if with_ids else dataset.students})
    )


def import_run(manager: RunManager, name: str, content: bytes) -> str:
    """List a colleague's run. If it holds its table, that becomes a data set here, and the run can be redone."""
    content = run_within(content)
    run, table, recipe = with_bootstrap(read_run(content)), shared_data(content), None
    if table is not None and run.recipe.discovery is None and not run.own_objects:
        upload = manager.upload(run.recipe.source.name, table.to_parquet(index=False))
        include = tuple(name for name in run.recipe.roles.include if name in table)
        roles = replace(run.recipe.roles, exclude=(), include=include)
        recipe = replace(run.recipe, source=upload.source, roles=roles)
    return manager.store(run_bytes(run), shared_title(content) or name, recipe)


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
