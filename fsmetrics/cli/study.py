"""`fsmetrics run`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from fsmetrics.cli.data_options import DataOptions
from fsmetrics.cli.groups import option
from fsmetrics.cli.options import ComputingOptions, StudyOptions
from fsmetrics.cli.slicing import print_whom_it_helps
from fsmetrics.cli.stored import stored_first
from fsmetrics.cli.terminal import print_notes, print_table, progress_display, tell
from fsmetrics.errors import InputError
from fsmetrics.recipe.record import Recipe
from fsmetrics.reporting.folder import check_writable, check_writable_file, write_file, write_files
from fsmetrics.reporting.outputs import by_day_files, day_folder, run_files
from fsmetrics.reporting.report import further_views, load_report_tools
from fsmetrics.reporting.views.by_day import by_day_view
from fsmetrics.reporting.wording import data_in_brief
from fsmetrics.results.comparison.by_day import ByDay
from fsmetrics.results.features import effects_of
from fsmetrics.results.recommendation.decision import decision_of
from fsmetrics.results.recommendation.leaderboard import Leaderboard
from fsmetrics.results.recommendation.sentences import verdict_sentence
from fsmetrics.results.run import CHOICE, Run
from fsmetrics.storage.run_file import run_bytes
from fsmetrics.workflows.by_day import studies_by_day
from fsmetrics.workflows.estimate import Estimate
from fsmetrics.workflows.resources import on_this_machine
from fsmetrics.workflows.study import run_study

_ROWS_PRINTED = 8


def run(
    *,
    out: Annotated[Path | None, option("Output", "A folder for the tables and the report.")] = None,
    export: Annotated[
        Path | None, option("Output", "One file to share, without ids or feature values.")
    ] = None,
    name: Annotated[str, option("Output", "The run's name in the list of runs.")] = "",
    study: StudyOptions,
    paper: Annotated[
        bool, option("Study", "The paper's four classifiers and grid, with one repeat.", "--paper")
    ] = False,
    data: DataOptions,
    computing: ComputingOptions,
    anyway: Annotated[
        bool, option("Computing", "Start even if it would take over 12 hours.", "--anyway")
    ] = False,
) -> None:
    """Select features by each metric, and compare the models that result."""
    recipe, load = data.recipe(study, paper=paper)
    if out is not None:
        check_writable(out)
    if export is not None:
        check_writable_file(export)

    def announce(expected: Estimate, warnings: Sequence[str]) -> None:
        for warning in warnings:
            tell(f"Warning: {warning}")
        if expected.is_hopeless and not anyway:
            raise InputError(f"{expected.warning} To start it as it is, add --anyway.")
        tell((expected if out is None else expected.with_output()).sentence)

    def carry_out(recipe: Recipe, out: Path | None, export: Path | None, name: str) -> Run:
        meanwhile = None if out is None else load_report_tools
        with on_this_machine(load, computing.jobs, computing.scheduler) as local, progress_display() as watch:
            result = run_study(recipe, replace(local, watch=watch, announce=announce, meanwhile=meanwhile))
        with stored_first(packed := run_bytes(result), name, recipe):
            _print_result(result)
            if out is not None:
                with progress_display() as watch:
                    write_files(out, run_files(result, watch, packed))
                tell(f"The tables and the report are in {out}.")
            if export is not None:
                write_file(export, run_bytes(result, with_ids=False, title=name or recipe.default_name))
        return result

    times, runs = data.discovery.times, []
    if len(times) <= 1:
        carry_out(recipe, out, export, name)
        return
    for time, day in zip(times, studies_by_day(recipe, times, load), strict=True):
        print(f"As of {time}")
        shared = export and export.with_stem(f"{export.stem}-{day_folder(time)}")
        runs.append(carry_out(day, None, shared, name and f"{name}, as of {time}"))
        print()
    print(by_day_view(ByDay(runs), runs[0].usual_judge).sentence)
    if out is not None:
        write_files(out, by_day_files(ByDay(runs)))
        tell(f"Each day's tables, as-of.csv and its chart as-of.html are in {out}.")


def _print_result(result: Run) -> None:
    print(f"{data_in_brief(result)}\n")
    print_table(result.summary)
    decision, board = decision_of(result), Leaderboard(result).table.reset_index(drop=True)
    print(
        f"\nThe leaderboard's first {min(len(board), _ROWS_PRINTED)} rows of {len(board)}, best all-round first:"
    )
    print_table(board[[*CHOICE, "auc", "rmse", "cal", "rate_gap", "n_features"]].head(_ROWS_PRINTED))
    print(f"\nAim: {decision.verdict.aim.title}. {verdict_sentence(decision.verdict)}")
    for classifier, part in decision.verdict.parts.items():
        print(f"  {result.titles[classifier]}: {verdict_sentence(part)}")
    print(f"\n{decision.sentence}")
    if decision.recommended is not None and decision.recommended.row.kind == "search":
        print("\nIts commonest features, and their effects on the probability (associations, not causes):")
        print_table(effects_of(result, decision.recommended.row).drop(columns=CHOICE).head(_ROWS_PRINTED))
    for view in further_views(result):
        print(f"\n{view.sentence}")
        print_table(view.table)
    print_notes(result.notes)
    print_whom_it_helps(result)
