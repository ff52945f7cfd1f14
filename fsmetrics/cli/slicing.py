"""`fsmetrics groups`."""

from pathlib import Path
from typing import Annotated

import typer

from fsmetrics.cli.groups import option
from fsmetrics.cli.options import ReadingOptions
from fsmetrics.cli.terminal import print_notes, print_table, progress_display, tell
from fsmetrics.engine.settings import Settings
from fsmetrics.errors import InputError
from fsmetrics.recipe.flags import from_flags
from fsmetrics.reporting.folder import check_writable, write_files
from fsmetrics.reporting.outputs import run_files
from fsmetrics.reporting.views.choice import choice_title, usual_choice
from fsmetrics.reporting.views.groups import figures_table
from fsmetrics.results.gains import gains, usual_count
from fsmetrics.results.groups.finding import gap_finding
from fsmetrics.results.recommendation.fairness import use_as_feature
from fsmetrics.results.run import Run
from fsmetrics.service.manager import RunManager
from fsmetrics.spec import settings_of
from fsmetrics.storage.run_file import run_bytes
from fsmetrics.storage.workspace import Workspace
from fsmetrics.workflows.compare import load_run
from fsmetrics.workflows.groups import add_groups, group_columns
from fsmetrics.workflows.study_data import read_data


def groups(
    run: Annotated[str, typer.Argument(metavar="RUN", help="A run's id, folder or file.")],
    file: Annotated[
        str | None,
        typer.Argument(
            metavar="[FILE]", help="The run's table, or one with a row for each student. An id needs none."
        ),
    ] = None,
    *,
    groups: Annotated[list[str], option("Groups", settings_of(Settings)["groups"].help, metavar="A,B")],
    out: Annotated[Path | None, option("Groups", "A folder for the tables and the report.")] = None,
    reading: ReadingOptions,
) -> None:
    """Add results by group to a finished run, without a refit."""
    workspace, finished = Workspace(), load_run(run)
    entry = None if Path(run).expanduser().exists() else workspace.entry(run)
    if file is not None:
        frame = workspace.load(reading.source(file)).frame
    elif entry and entry.study and all(map(workspace.holds, entry.study.sources)):
        frame = group_columns(read_data(entry.study, workspace.load))
    else:
        raise InputError(
            "This run doesn't hold its table. Name the file: fsmetrics groups RUN FILE --groups A,B."
        )
    if out is not None:
        check_writable(out)
    with progress_display() as watch:
        result = add_groups(finished, frame, from_flags(Settings, {"groups": groups}, frame)["groups"], watch)
    print_whom_it_helps(result)
    if entry is not None:
        RunManager(workspace).replace_result(entry.id, run_bytes(result))
        tell(f"The stored run {entry.id} now has these groups.")
    if out is not None:
        write_files(out, run_files(result))
        tell(f"The tables and the report are in {out}.")


def print_whom_it_helps(run: Run) -> None:
    """Nothing, for a run with neither groups nor a capacity."""
    has_capacity = run.recipe.settings.capacity is not None
    if not (run.sliced or has_capacity):
        return
    choice = usual_choice(run)
    print(f"\nFor {choice_title(run, choice)}:")
    if has_capacity:
        print(f"\n{gains(run, choice, usual_count(run)).sentence()}")
    for column in run.sliced:
        finding, table = gap_finding(column, choice), figures_table(column, choice)
        print(f"\n{finding.sentence()}")
        if len(table):
            print_table(table.loc[:, :"cal"])
        print_notes([*finding.remarks(), *use_as_feature(run, column.record.by, choice)])
