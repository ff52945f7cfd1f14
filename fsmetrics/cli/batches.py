"""`fsmetrics batch`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from fsmetrics.cli.groups import option
from fsmetrics.cli.options import ComputingOptions
from fsmetrics.cli.terminal import print_notes, print_table, progress_display, tell
from fsmetrics.errors import InputError, counted, listed
from fsmetrics.recipe.plans import read_plan
from fsmetrics.results.run import Run
from fsmetrics.service.manager import RunManager
from fsmetrics.storage.run_file import run_bytes
from fsmetrics.storage.workspace import Workspace
from fsmetrics.workflows.batch import run_batch
from fsmetrics.workflows.estimate import Estimate
from fsmetrics.workflows.resources import on_this_machine


def batch(
    *,
    plan: Annotated[Path, typer.Argument(metavar="PLAN.toml", help="The data sets, roles and settings.")],
    out: Annotated[Path, option("Output", "A folder for the comparison, with one inside for each data set.")],
    computing: ComputingOptions,
    anyway: Annotated[
        bool, option("Computing", "Also run those that would take over 12 hours.", "--anyway")
    ] = False,
) -> None:
    """Run a study on each of many data sets, and compare them. The same command resumes it."""
    recipes, workspace = read_plan(plan), Workspace()

    def announce(expected: Estimate, warnings: Sequence[str]) -> None:
        for warning in warnings:
            tell(f"Warning: {warning}")
        if expected.is_hopeless and not anyway:
            raise InputError(f"{expected.warning} To start it as it is, add --anyway.")

    def store(name: str, run: Run) -> None:
        RunManager(workspace).store(run_bytes(run), name, recipes[name])

    with (
        on_this_machine(workspace.load, computing.jobs, computing.scheduler) as local,
        progress_display() as watch,
    ):
        result = run_batch(recipes, out, replace(local, watch=watch, announce=announce), tell, store)
    if result.comparison is None:
        print(f"There is no comparison. {result.why_no_comparison}")
    else:
        print_table(result.comparison.summary)
        print(f"\n{result.comparison.test.sentence}")
        print_notes(result.comparison.notes)
    if result.failures:
        raise InputError(
            f"{counted(len(result.failures), 'data set')} of {len(recipes)} failed: {listed(result.failures, 100)}. "
            f"{out / 'batch.csv'} says why. Mend them and repeat the command; the others are not run again."
        )
