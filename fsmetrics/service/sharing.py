"""Give a run to a colleague, and take one from them."""

from dataclasses import replace

import pandas as pd

from fsmetrics.results.uncertainty.bootstrap import with_bootstrap
from fsmetrics.service.manager import RunManager
from fsmetrics.storage.run_file import read_run, run_bytes, run_within, shared_data, shared_title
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
