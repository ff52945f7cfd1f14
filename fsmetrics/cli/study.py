"""`fsmetrics run`."""

from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from fsmetrics.analysis.run import Run
from fsmetrics.analysis.verdict import verdict
from fsmetrics.analysis.wording import data_in_brief
from fsmetrics.cli.data_options import DataOptions
from fsmetrics.cli.options import ComputingOptions, StudyOptions, option
from fsmetrics.cli.terminal import print_notes, print_table, progress_display, tell
from fsmetrics.errors import InputError
from fsmetrics.outputs import check_writable, check_writable_file, run_files, write_file, write_files
from fsmetrics.runs.executors import make_executor
from fsmetrics.runs.manager import RunManager
from fsmetrics.runs.run_file import run_bytes
from fsmetrics.runs.studies import PreparedStudy, with_intervals
from fsmetrics.runs.task_cache import TaskCache
from fsmetrics.runs.work import Work
from fsmetrics.runs.workspace import Workspace


def run(
    *,
    out: Annotated[Path | None, option("Output", "A folder for the tables and the report.")] = None,
    export: Annotated[
        Path | None, option("Output", "One file to share, without ids or feature values.")
    ] = None,
    name: Annotated[str, option("Output", "The run's name in the list of runs.")] = "",
    study: StudyOptions,
    data: DataOptions,
    computing: ComputingOptions,
    anyway: Annotated[
        bool, option("Computing", "Start even if it would take over 12 hours.", "--anyway")
    ] = False,
) -> None:
    """Select features by each metric, and compare the models that result."""
    workspace, (request, loaded) = Workspace(), data.request(**asdict(study))
    prepared = PreparedStudy(loaded, request.settings)
    if out is not None:
        check_writable(out)
    if export is not None:
        check_writable_file(export)
    for warning in prepared.warnings:
        tell(f"Warning: {warning}")
    with closing(make_executor(computing.jobs, computing.scheduler)) as executor:
        expected = prepared.estimate(executor.slots)
        if expected.is_hopeless and not anyway:
            raise InputError(f"{expected.warning} To start it as it is, add --anyway.")
        tell(expected.sentence)
        with progress_display() as watch:
            result = with_intervals(
                prepared.run(Work(workspace, executor, TaskCache(workspace.home), watch)), watch
            )
    _print_result(result)
    if out is not None:
        write_files(out, run_files(result))
        tell(f"The tables and the report are in {out}.")
    if export is not None:
        write_file(export, run_bytes(result, with_ids=False))
    tell(f"Stored as run {RunManager(workspace).store(run_bytes(result), name, request)}.")


def _print_result(result: Run) -> None:
    print(f"{data_in_brief(result)}\n")
    print_table(result.summary)
    print(f"\n{verdict(result, 'all-round').sentence}")
    print_notes(result.notes)
