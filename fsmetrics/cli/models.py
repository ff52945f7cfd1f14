"""`fsmetrics fit`, `card`, `predict` and `evaluate`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from fsmetrics.cli.data_options import DataOptions
from fsmetrics.cli.groups import FlagGroup, option
from fsmetrics.cli.options import ComputingOptions, File, ReadingOptions, RetimingOptions, TableOptions
from fsmetrics.cli.terminal import print_notes, print_table, progress_display, tell
from fsmetrics.deployment.scored_rows import MOST_NAMED
from fsmetrics.engine.classifiers import CLASSIFIERS
from fsmetrics.engine.settings import Settings
from fsmetrics.errors import InputError
from fsmetrics.reporting.folder import check_writable, check_writable_file, write_file, write_files
from fsmetrics.reporting.model_documents import card_html, check_files
from fsmetrics.reporting.spreadsheet import csv_bytes
from fsmetrics.reporting.views.model_card import expected_sentence, warnings_about
from fsmetrics.scoring.decision_rule import DecisionRule
from fsmetrics.storage.model_file import model_bytes, read_model
from fsmetrics.storage.workspace import Workspace
from fsmetrics.workflows.compare import load_run
from fsmetrics.workflows.estimate import Estimate
from fsmetrics.workflows.evaluate import evaluate_model
from fsmetrics.workflows.fit import fit_model
from fsmetrics.workflows.from_run import model_of_run, with_run_settings
from fsmetrics.workflows.new_rows import read_new
from fsmetrics.workflows.predict import predict_rows
from fsmetrics.workflows.resources import on_this_machine

_SAVEABLE = [name for name, item in CLASSIFIERS.items() if item.portable]
ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A file that 'fsmetrics fit' saved.")]
Student = Annotated[str | None, option("Columns", "The column of ids. Default: the model's own.")]
Threshold = Annotated[float | None, option("Model", "Flag the rows above this probability.", metavar="P")]
Capacity = Annotated[
    float | None, option("Model", "Flag this many rows, or this share if below 1.", metavar="X")
]


class HeldOutOptions(FlagGroup):
    """How a model's expected scores are found."""

    spec, names = Settings, ("outer_folds", "test_on", "leave_out", "groups")


class GroupOptions(FlagGroup):
    spec, names = Settings, ("groups",)


def fit(
    *,
    classifier: Annotated[str | None, option("Model", f"One of {', '.join(_SAVEABLE)}.")] = None,
    metric: Annotated[str | None, option("Model", "The metric to select features by.")] = None,
    out: Annotated[Path, option("Model", "The model's file.")],
    averaging: Annotated[str | None, option("Model", "macro (default) or micro.")] = None,
    run: Annotated[
        str | None,
        option("Model", "A run of these data: take its settings and its recommendation.", metavar="RUN"),
    ] = None,
    paper: Annotated[bool, option("Model", "Tune over the paper grid.", "--paper")] = False,
    threshold: Threshold = None,
    repeats: Annotated[int | None, option("Study", "For the expected scores. Default: 1.")] = None,
    held_out: HeldOutOptions,
    data: DataOptions,
    computing: ComputingOptions,
) -> None:
    """Select features on all the data, and save the model with the scores to expect of it."""
    data.discovery.require_one_time()
    if run is None:
        if classifier is None or metric is None:
            raise InputError(
                "No model is named. Give --classifier and --metric, or --run for a run's recommendation."
            )
        choice = {"classifiers": classifier, "metrics": metric, "averaging": averaging or "macro"}
        recipe, load = data.recipe(
            **choice, **held_out.values(), paper=paper, repeats=1 if repeats is None else repeats
        )
    else:
        source = load_run(run)
        recipe, load = data.recipe(**held_out.values(), paper=paper, repeats=repeats)
        given = [
            *held_out.values(),
            *data.selection.values(),
            *["grid"] * paper,
            *["repeats"] * (repeats is not None),
        ]
        recipe = model_of_run(with_run_settings(recipe, source, given), source, classifier, metric, averaging)
    recipe = replace(recipe, flagging=DecisionRule.asked(threshold, recipe.settings))
    check_writable_file(out)
    with on_this_machine(load, computing.jobs, computing.scheduler) as local, progress_display() as watch:
        saved = fit_model(recipe, replace(local, watch=watch, announce=_announce))
    write_file(out, model_bytes(saved))
    features = (f"{number}. {text}" for number, text in enumerate(saved.feature_texts, 1))
    print(saved.sentence, *features, saved.flagging_sentence(), expected_sentence(saved), sep="\n")
    for report in saved.expected.groups if saved.expected else ():
        print(report.sentence)
    _print_warnings(warnings_about(saved))
    print_notes(saved.record.notes)
    tell("For its card, run 'fsmetrics card' on the model's file.")


def _announce(expected: Estimate, warnings: Sequence[str]) -> None:
    tell(f"Warning: {expected.warning}" if expected.is_hopeless else expected.sentence)


def card(*, model: ModelFile, out: Annotated[Path, option("Output", "The HTML file to write.")]) -> None:
    """Write a model's card: its data, features, expected scores and limits."""
    write_file(out, card_html(read_model(model)).encode())
    tell(f"The card is in {out}.")


def predict(
    *,
    model: ModelFile,
    file: File,
    out: Annotated[Path, option("Output", "The CSV file to write.")],
    student: Student = None,
    threshold: Threshold = None,
    capacity: Capacity = None,
    tables: TableOptions,
    timing: RetimingOptions,
    reading: ReadingOptions,
) -> None:
    """Score new rows with a saved model: ids, ranks and reasons."""
    saved, flagging = read_model(model), DecisionRule.if_given(threshold, capacity)
    check_writable_file(out)
    new, as_written = read_new(saved, tables.sources(reading.source(file)), Workspace().load, student)
    scored = predict_rows(saved, new, timing.retiming(new.columns), student, flagging, as_written)
    write_file(out, csv_bytes(scored.table))
    _print_warnings(scored.warnings)
    print(scored.sentence, scored.explanation)
    if len(scored.unscored) > MOST_NAMED:
        write_file(unscored := out.with_name(f"{out.stem}-unscored.csv"), csv_bytes(scored.unscored))
        print(f"All who were not scored are in {unscored}.")
    print_notes(scored.notes)


def evaluate(
    *,
    model: ModelFile,
    file: File,
    out: Annotated[Path, option("Output", "A folder for the tables and the report.")],
    student: Student = None,
    label: Annotated[
        str | None, option("Columns", "The column of results. Default: the model's own.")
    ] = None,
    by: GroupOptions,
    tables: TableOptions,
    timing: RetimingOptions,
    reading: ReadingOptions,
) -> None:
    """Judge a saved model on new, labelled rows, and name what has drifted."""
    saved = read_model(model)
    check_writable(out)
    new, as_written = read_new(saved, tables.sources(reading.source(file)), Workspace().load, student)
    groups = by.values(new.columns).get("groups", ())
    checked = evaluate_model(saved, new, timing.retiming(new.columns), student, label, groups, as_written)
    write_files(out, check_files(checked), "check")
    _print_warnings(checked.warnings)
    gaps = (report.sentence for report in checked.group_reports)
    print(checked.sentence, checked.drift_sentence, *gaps, "", sep="\n")
    print_table(checked.scores[["judged_by", "score", "low", "high", "expected"]])
    print_notes(checked.notes)
    tell(f"The tables and the report are in {out}.")


def _print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"Warning: {warning}")
