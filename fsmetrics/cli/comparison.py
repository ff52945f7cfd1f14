"""`fsmetrics compare` and `batch`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from fsmetrics.cli.flag_groups import option
from fsmetrics.cli.options import Anyway, ComputingFlags
from fsmetrics.cli.stored import not_stored
from fsmetrics.cli.terminal import announce, progress_display, tell
from fsmetrics.errors import InputError, counted, listed


def compare(
    runs: Annotated[
        list[Path] | None, typer.Argument(metavar="RUN", help="Runs' folders, files or ids.")
    ] = None,
    published: Annotated[bool, typer.Option("--published", help="Add the paper's 11 data sets.")] = False,
    atlas: Annotated[bool, typer.Option("--atlas", help="Set the runs beside the atlas.")] = False,
    without: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A data set not to count. Repeatable.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FOLDER", help="For the tables and the report.")] = None,
) -> None:
    """Compare the metrics across data sets."""
    from fsmetrics.cli.printed import print_comparison
    from fsmetrics.reporting.folder import check_writable, write_files
    from fsmetrics.reporting.outputs import comparison_files
    from fsmetrics.workflows.compare import compare_runs

    if out is not None:
        check_writable(out, "comparison")
    print_comparison(comparison := compare_runs(runs or (), published, without or (), atlas))
    if out is not None:
        write_files(out, comparison_files(comparison), "comparison")


def batch(
    *,
    plan: Annotated[Path, typer.Argument(metavar="PLAN.toml", help="The data sets, roles and settings.")],
    out: Annotated[
        Path, option("Output", "For the comparison, with one inside for each data set.", metavar="FOLDER")
    ],
    computing: ComputingFlags,
    anyway: Anyway = False,
) -> None:
    """Run a study on each of many data sets, and compare them. The same command resumes it."""
    computing.start_workers()
    from fsmetrics.cli.printed import print_comparison
    from fsmetrics.recipe.plans import read_plan
    from fsmetrics.results.run import Run
    from fsmetrics.service.manager import RunManager
    from fsmetrics.storage.run_file import run_bytes
    from fsmetrics.storage.workspace import Workspace
    from fsmetrics.workflows.batch import run_batch
    from fsmetrics.workflows.resources import on_this_machine

    recipes, workspace, unstored = read_plan(plan), Workspace(), list[OSError]()

    def store(name: str, run: Run) -> None:
        try:
            RunManager(workspace).store(run_bytes(run), name, recipes[name])
        except OSError as error:
            unstored.append(error)

    with (
        on_this_machine(workspace.load, computing.jobs, computing.scheduler) as local,
        progress_display() as watch,
    ):
        resources = replace(local, watch=watch, announce=partial(announce, anyway=anyway, writes=True))
        result = run_batch(recipes, out, resources, tell, store)
    if result.comparison is None:
        print(f"There is no comparison. {result.why_no_comparison}")
    else:
        print_comparison(result.comparison)
    if result.failures:
        raise InputError(
            f"{counted(len(result.failures), 'data set')} of {len(recipes)} failed: {listed(result.failures, 100)}. "
            f"{out / 'batch.csv'} says why. Mend them and repeat the command; the others are not run again."
        )
    if unstored:
        raise not_stored(unstored[0])
