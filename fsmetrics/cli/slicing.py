"""`fsmetrics groups`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from fsmetrics.cli.flag_groups import option
from fsmetrics.cli.options import ReadingFlags
from fsmetrics.cli.terminal import progress_display, tell
from fsmetrics.engine.settings import Settings
from fsmetrics.errors import InputError
from fsmetrics.recipe.flags import from_flags
from fsmetrics.spec import settings_of


def groups(
    run: Annotated[str, typer.Argument(metavar="RUN", help="A run's id, folder or file.")],
    file: Annotated[
        str | None,
        typer.Argument(metavar="FILE", help="A table with a row for each student. Default: the run's own."),
    ] = None,
    *,
    groups: Annotated[list[str], option("Groups", settings_of(Settings)["groups"].help, metavar="A,B")],
    out: Annotated[
        Path | None, option("Groups", "A folder for the tables and the report.", metavar="FOLDER")
    ] = None,
    reading: ReadingFlags,
) -> None:
    """Add results by group to a finished run, without a refit."""
    from fsmetrics.cli.printed import print_whom_it_helps
    from fsmetrics.reporting.folder import check_writable, write_files
    from fsmetrics.reporting.outputs import run_files
    from fsmetrics.service.manager import RunManager
    from fsmetrics.storage.run_file import run_bytes
    from fsmetrics.storage.workspace import Workspace
    from fsmetrics.tables.sources import Source
    from fsmetrics.workflows.compare import load_run, recipe_of_run
    from fsmetrics.workflows.groups import add_groups, group_columns
    from fsmetrics.workflows.study_data import read_data

    workspace, finished = Workspace(), load_run(run)
    recipe = recipe_of_run(run, finished)
    if file is not None:
        own = recipe.source.reading
        start = own if Path(file).name == recipe.source.name else own.for_other_tables()
        frame = workspace.load(Source.named(file, start.adding(**reading.values()))).frame
    elif all(map(workspace.holds, recipe.sources)):
        frame = group_columns(read_data(recipe, workspace.load))
    else:
        raise InputError(
            "This run doesn't hold its table. Name the file: fsmetrics groups RUN FILE --groups A,B."
        )
    if out is not None:
        check_writable(out)
    with progress_display() as watch:
        result = add_groups(finished, frame, from_flags(Settings, {"groups": groups}, frame)["groups"], watch)
    print_whom_it_helps(result)
    if not Path(run).expanduser().exists():
        RunManager(workspace).replace_result(run, run_bytes(result))
        tell(f"The stored run {run} now has these groups.")
    if out is not None:
        write_files(out, run_files(result, recipe=replace(recipe, settings=result.recipe.settings)))
        tell(f"The tables and the report are in {out}.")
