"""`fsmetrics run`, `groups` and `simulate`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from fsmetrics.cli.flag_groups import FlagGroup, option
from fsmetrics.cli.options import (
    Anyway,
    ComputingFlags,
    Discover,
    DiscoveryFlags,
    OptionalFile,
    ReadingFlags,
    RoleFlags,
    SelectionFlags,
    StudyFlags,
    TableFlags,
    as_of_times,
    grid_file,
)
from fsmetrics.cli.stored import stored_first
from fsmetrics.cli.terminal import announce, progress_display, tell
from fsmetrics.engine.settings import Settings
from fsmetrics.errors import InputError, counted
from fsmetrics.recipe.flags import from_flags
from fsmetrics.spec import settings_of
from fsmetrics.tables.simulation import SimulatedClass


def run(
    file: OptionalFile = None,
    *,
    recipe: Annotated[
        Path | None,
        option("Study", "Repeat the study in this recipe.toml. Other flags change it.", metavar="FILE"),
    ] = None,
    out: Annotated[
        Path | None, option("Output", "A folder for the tables and the report.", metavar="FOLDER")
    ] = None,
    export: Annotated[
        Path | None, option("Output", "One file to share, without ids or feature values.", metavar="FILE")
    ] = None,
    name: Annotated[str, option("Output", "The run's name in the list of runs.")] = "",
    study: StudyFlags,
    paper: Annotated[
        bool, option("Study", "The paper's classifiers, grid and protocol (SMOTE, 0.5).", "--paper")
    ] = False,
    roles: RoleFlags,
    selection: SelectionFlags,
    tables: TableFlags,
    discover: Discover = False,
    discovery: DiscoveryFlags,
    computing: ComputingFlags,
    anyway: Anyway = False,
) -> None:
    """Select features by each metric, and compare the models that result.

    Example: fsmetrics run class.csv --label result --positive Fail --student id --out results
    """
    computing.start_workers(*study.values().get("classifiers", ()))
    from fsmetrics.cli.printed import print_run
    from fsmetrics.recipe.options import make_recipe
    from fsmetrics.recipe.plans import read_recipes
    from fsmetrics.reporting import folder, outputs
    from fsmetrics.reporting.report import load_report_tools
    from fsmetrics.reporting.views.by_day import by_day_view
    from fsmetrics.results.comparison.by_day import ByDay, as_of
    from fsmetrics.storage.run_file import run_bytes
    from fsmetrics.workflows.resources import on_this_machine
    from fsmetrics.workflows.study import run_study, studies_by_day

    stored = read_recipes(recipe) if recipe else []
    start = next(iter(stored), None)
    given, load = tables.given(file, roles, study, selection, discovery, start=start)
    times = as_of_times(given, several=True) or [str(as_of(day)) for day in stored]
    whole = make_recipe(given | {"paper": paper, "discover": discover}, start)
    if out is not None:
        folder.check_writable(out, "study", whole.paths)
    if export is not None:
        folder.check_writable_file(export, [*whole.paths, recipe, grid_file(given)])
    is_by_day, runs = len(times) > 1, []
    for day in studies_by_day(whole, times, load) if is_by_day else [whole]:
        title, shared, place = name, export, out
        if is_by_day:
            print(f"As of {(time := str(as_of(day)))}")
            title, place = name and f"{name}, as of {time}", None
            shared = export and export.with_stem(f"{export.stem}-{outputs.day_folder(time)}")
        with on_this_machine(load, computing.jobs, computing.scheduler) as local, progress_display() as watch:
            told, meanwhile = (
                partial(announce, anyway=anyway, writes=bool(place)),
                load_report_tools if place else None,
            )
            runs.append(
                result := run_study(day, replace(local, watch=watch, announce=told, meanwhile=meanwhile))
            )
        with stored_first(packed := run_bytes(result), title, day, "study"):
            print_run(result)
            if place is not None:
                with progress_display() as watch:
                    folder.write_files(place, outputs.run_files(result, watch, packed, day))
                tell(f"The tables and the report are in {place}. For Word, use 'fsmetrics report'.")
            if shared is not None:
                folder.write_file(shared, run_bytes(result, with_ids=False, title=title or day.default_name))
    if is_by_day:
        print(f"\n{by_day_view(ByDay(runs), runs[0].usual_scorer).sentence}")
        if out is not None:
            folder.write_files(out, outputs.by_day_files(ByDay(runs), whole))
            tell(f"Each day's tables, as-of.csv and its chart as-of.html are in {out}.")


def report(
    run: Annotated[str, typer.Argument(metavar="RUN", help="A run's folder, file or id.")],
    out: Annotated[Path, option("Output", "The file to write: Word for .docx, or HTML.", metavar="FILE")],
) -> None:
    """Write a run's report for a paper, with its methods, results and the TRIPOD+AI checklist."""
    from fsmetrics.reporting.folder import check_writable_file, write_file
    from fsmetrics.reporting.report import report_file
    from fsmetrics.workflows.compare import file_of_run, load_run

    check_writable_file(out, [file_of_run(run)])
    write_file(out, report_file(load_run(run), out.name))
    tell(f"The report is in {out}.")


class DesignFlags(FlagGroup):
    spec = SimulatedClass


def simulate(
    out: Annotated[Path, option("Output", "The CSV file to write.", metavar="FILE")], design: DesignFlags
) -> None:
    """Make up a class whose useful features are known."""
    from fsmetrics.reporting.folder import write_file
    from fsmetrics.reporting.spreadsheet import csv_bytes
    from fsmetrics.tables import scenarios

    table = scenarios.simulate(SimulatedClass.of(design.values()))
    write_file(out, csv_bytes(table))
    print(f"Wrote {counted(len(table), 'row')}, with base rate {table['label'].mean():.3f}.")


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
    from fsmetrics.workflows.groups import add_groups, frame_for_groups, group_columns
    from fsmetrics.workflows.study_data import read_data

    workspace, finished = Workspace(), load_run(run)
    recipe = recipe_of_run(run, finished)
    if file is not None:
        own = recipe.source.reading
        start = own if Path(file).name == recipe.source.name else own.for_other_tables()
        source = Source.named(file, start.adding(**reading.values()))
        frame = frame_for_groups(finished, source, workspace.load)
    elif all(map(workspace.holds, recipe.sources)):
        frame = group_columns(read_data(recipe, workspace.load))
    else:
        raise InputError(
            "This run doesn't hold its table. Name the file: fsmetrics groups RUN FILE --groups A,B."
        )
    if out is not None:
        check_writable(out, "study", [*recipe.paths, Path(file) if file else None])
    with progress_display() as watch:
        result = add_groups(finished, frame, from_flags(Settings, {"groups": groups}, frame)["groups"], watch)
    print_whom_it_helps(result)
    if not Path(run).expanduser().exists():
        RunManager(workspace).replace_result(run, run_bytes(result))
        tell(f"The stored run {run} now has these groups.")
    if out is not None:
        write_files(out, run_files(result, recipe=recipe))
        tell(f"The tables and the report are in {out}.")
