"""`fsmetrics fit`, `card`, `predict` and `evaluate`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fsmetrics.cli.flag_groups import FlagGroup, option
from fsmetrics.cli.options import (
    ComputingFlags,
    Discover,
    DiscoveryFlags,
    File,
    OptionalFile,
    RoleFlags,
    SelectionFlags,
    TableFlags,
    as_of_times,
    grid_file,
)
from fsmetrics.cli.terminal import (
    findings_text,
    print_notes,
    print_table,
    print_warnings,
    progress_display,
    tell,
)
from fsmetrics.discovery.settings import TIMING, DiscoveryOptions
from fsmetrics.engine.baselines import REFERENCES
from fsmetrics.engine.classifiers import CLASSIFIERS
from fsmetrics.engine.settings import Settings
from fsmetrics.errors import InputError
from fsmetrics.recipe.flags import HELD_OUT
from fsmetrics.scoring.decision_rule import DecisionRule
from fsmetrics.tables.findings import Finding

if TYPE_CHECKING:
    from fsmetrics.deployment.saved import SavedModel
    from fsmetrics.workflows.estimate import Estimate
    from fsmetrics.workflows.new_rows import NewRows

_FEATURES_PRINTED = 15
_SAVEABLE = [name for name, item in CLASSIFIERS.items() if item.portable]
ModelFile = Annotated[Path, typer.Argument(metavar="MODEL", help="A file that 'fsmetrics fit' saved.")]
Student = Annotated[
    str | None, option("Columns", "The column of ids. Default: the model's own.", metavar="COLUMN")
]
Threshold = Annotated[float | None, option("Model", "Flag the rows above this probability.", metavar="P")]
Capacity = Annotated[
    float | None, option("Model", "Flag this many rows, or this share if below 1.", metavar="X")
]


class HeldOutFlags(FlagGroup):
    spec, names = Settings, HELD_OUT


class ModelSelectionFlags(SelectionFlags):
    but = ("threshold",)


class GroupFlags(FlagGroup):
    spec, names = Settings, ("groups",)


class TimingFlags(FlagGroup):
    """In place of the model's own."""

    spec, names = DiscoveryOptions, TIMING


def fit(
    file: OptionalFile = None,
    *,
    classifier: Annotated[
        str | None,
        option(
            "Model",
            f"With --metric: {', '.join(_SAVEABLE)}. Without: {', '.join(REFERENCES)}. Default: the best.",
            metavar="NAME",
        ),
    ] = None,
    metric: Annotated[
        str | None, option("Model", "The metric to select features by.", metavar="NAME")
    ] = None,
    out: Annotated[Path, option("Model", "The model's file.", metavar="FILE")],
    averaging: Annotated[
        str | None, option("Model", "Fold-averaged (macro, the default) or pooled (micro).")
    ] = None,
    run: Annotated[
        str | None,
        option("Model", "Take this run's recipe and its recommendation. Other flags win.", metavar="RUN"),
    ] = None,
    paper: Annotated[bool, option("Model", "The paper's grid, and SMOTE.", "--paper")] = False,
    threshold: Annotated[
        str | None,
        option(
            "Model",
            "Flag the rows above this probability, or the best for the metric (tuned).",
            metavar="base-rate|tuned|P",
        ),
    ] = None,
    repeats: Annotated[
        int | None, option("Study", "For the expected scores. Default: 1.", metavar="N")
    ] = None,
    resamples: Annotated[
        int | None,
        option(
            "Study",
            "For an equation's intervals; 0 for none. Default: 40 to 200, by their cost.",
            metavar="N",
        ),
    ] = None,
    with_student_rows: Annotated[
        bool, option("Model", "Save a knn or svm, whose file holds students' values.", "--with-student-rows")
    ] = False,
    held_out: HeldOutFlags,
    roles: RoleFlags,
    selection: ModelSelectionFlags,
    tables: TableFlags,
    discover: Discover = False,
    discovery: DiscoveryFlags,
    computing: ComputingFlags,
) -> None:
    """Fit one model to all the data, and save it with the scores to expect of it."""
    computing.start_workers(*filter(None, [classifier]))
    from fsmetrics.deployment.fitted import check_student_rows
    from fsmetrics.reporting.folder import check_writable_file, write_file
    from fsmetrics.reporting.views.model_card import expected_sentence, features_view, warnings_about
    from fsmetrics.storage.model_file import model_bytes
    from fsmetrics.workflows.compare import file_of_run, load_run, recipe_of_run
    from fsmetrics.workflows.fit import fit_model
    from fsmetrics.workflows.from_run import model_recipe
    from fsmetrics.workflows.resources import on_this_machine

    finished = load_run(run) if run else None
    start = recipe_of_run(run, finished) if run and finished else None
    given, load = tables.given(file, roles, held_out, selection, discovery, start=start)
    as_of_times(given)
    given |= {
        "classifier": classifier,
        "metric": metric,
        "averaging": averaging,
        "threshold": threshold,
        "resamples": resamples,
    }
    recipe = model_recipe(given | {"paper": paper, "repeats": repeats, "discover": discover}, finished, start)
    check_writable_file(out, [*recipe.paths, file_of_run(run) if run else None, grid_file(given)])
    check_student_rows(recipe.settings, with_student_rows)
    with on_this_machine(load, computing.jobs, computing.scheduler) as local, progress_display() as watch:
        saved = fit_model(recipe, replace(local, watch=watch, announce=_announce))
    write_file(out, model_bytes(saved))
    names = features_view(saved).table["feature"]
    features = [f"{number}. {text}" for number, text in enumerate(names[:_FEATURES_PRINTED], 1)]
    features += [f"The card has the other {len(names) - _FEATURES_PRINTED}."] * (
        len(names) > _FEATURES_PRINTED
    )
    print(saved.sentence, *features, saved.flagging_sentence(), expected_sentence(saved), sep="\n")
    for report in saved.expected.groups if saved.expected else ():
        print(report.sentence)
    print_warnings(warnings_about(saved))
    print_notes(saved.record.notes)
    tell("For its card, run 'fsmetrics card' on the model's file.")


def _announce(expected: "Estimate", findings: Sequence[Finding]) -> None:
    for line in findings_text(findings):
        tell(line)
    tell(f"Warning: {expected.warning}" if expected.is_hopeless else expected.sentence)


def card(
    *,
    model: ModelFile,
    out: Annotated[
        Path | None, option("Output", "The file to write: HTML, or Word for .docx.", metavar="FILE")
    ] = None,
    tables: Annotated[
        Path | None, option("Output", "For its tables, as CSV and LaTeX.", metavar="FOLDER")
    ] = None,
) -> None:
    """Write a model's card: its data, expected scores, limits, equation and curves."""
    from fsmetrics.reporting.folder import check_writable, check_writable_file, write_file, write_files
    from fsmetrics.reporting.model_documents import card_file, card_tables
    from fsmetrics.storage.model_file import read_model

    if out is tables is None:
        raise InputError(
            "Say where the card goes: give --out for its file, --tables for its tables, or both."
        )
    saved = read_model(model)
    if out is not None:
        check_writable_file(out, [model])
        write_file(out, card_file(saved, out.name))
        tell(f"The card is in {out}.")
    if tables is not None:
        check_writable(tables, "card", [model])
        write_files(tables, card_tables(saved), "card")
        tell(f"Its tables are in {tables}.")


def predict(
    *,
    model: ModelFile,
    file: File,
    out: Annotated[Path, option("Output", "The CSV file to write.", metavar="FILE")],
    student: Student = None,
    threshold: Threshold = None,
    capacity: Capacity = None,
    tables: TableFlags,
    timing: TimingFlags,
) -> None:
    """Score new rows with a saved model: ids, ranks and reasons. They are read and cut as its training rows were."""
    from fsmetrics.deployment.scored_rows import MOST_NAMED
    from fsmetrics.reporting.folder import check_writable_file, write_file
    from fsmetrics.reporting.spreadsheet import csv_bytes
    from fsmetrics.workflows.predict import predict_rows

    flagging = DecisionRule(threshold, capacity)
    unscored, inputs = out.with_name(f"{out.stem}-unscored.csv"), [model, *tables.paths(file)]
    for path in (out, unscored):
        check_writable_file(path, inputs)
    scored = predict_rows(*_opened(model, file, student, tables, timing), flagging)
    write_file(out, csv_bytes(scored.table))
    if scored.distrust:
        print(scored.distrust, flush=True)
    print_warnings(scored.warnings)
    print(scored.sentence, scored.explanation)
    if len(scored.unscored) > MOST_NAMED:
        write_file(unscored, csv_bytes(scored.unscored))
        print(f"All who were not scored are in {unscored}.")
    print_notes(scored.notes)


def evaluate(
    *,
    model: ModelFile,
    file: File,
    out: Annotated[Path, option("Output", "A folder for the tables and the report.", metavar="FOLDER")],
    student: Student = None,
    label: Annotated[
        str | None, option("Columns", "The column of results. Default: the model's own.", metavar="COLUMN")
    ] = None,
    threshold: Threshold = None,
    capacity: Capacity = None,
    recalibrate: Annotated[
        Path | None, option("Output", "Also save a new model, recalibrated on these rows.", metavar="MODEL")
    ] = None,
    by: GroupFlags,
    tables: TableFlags,
    timing: TimingFlags,
) -> None:
    """Test a saved model on new, labelled rows, and name what has drifted."""
    from fsmetrics.deployment.recalibration import recalibrated
    from fsmetrics.reporting.folder import check_writable, check_writable_file, write_file, write_files
    from fsmetrics.reporting.model_documents import check_files
    from fsmetrics.reporting.views.model_card import expected_sentence, warnings_about
    from fsmetrics.storage.model_file import model_bytes
    from fsmetrics.workflows.predict import evaluate_model

    check_writable(out, "check", [model, *tables.paths(file)])
    if recalibrate is not None:
        check_writable_file(recalibrate, [model, *tables.paths(file)])
    saved, rows = _opened(model, file, student, tables, timing)
    groups = by.values(list(rows.frame)).get("groups", ())
    checked = evaluate_model(saved, rows, label, groups, DecisionRule(threshold, capacity))
    write_files(out, check_files(checked), "check")
    gaps = (report.sentence for report in checked.group_reports)
    print(checked.sentence, checked.drift_sentence, *gaps, "", sep="\n")
    print_table(checked.scores[["judged_by", "score", "low", "high", "expected"]])
    print_warnings(checked.warnings)
    print_notes(checked.notes)
    tell(f"The tables and the report are in {out}.")
    if recalibrate is not None:
        write_file(recalibrate, model_bytes(new := recalibrated(checked, Path(file).name)))
        print(
            f"\nThe new model is in {recalibrate}.",
            new.sentence,
            new.flagging_sentence(),
            expected_sentence(new),
        )
        print_warnings(warnings_about(new))
    elif checked.is_miscalibrated:
        tell("To mend its calibration, add --recalibrate NEW.zip. The old model stays.")


def _opened(
    model: Path, file: str, student: str | None, tables: TableFlags, timing: TimingFlags
) -> tuple["SavedModel", "NewRows"]:
    from fsmetrics.recipe.options import sources_of
    from fsmetrics.storage.model_file import read_model
    from fsmetrics.workflows.new_rows import new_rows

    saved = read_model(model)
    given, load = tables.given(file, timing, start=saved.recipe, same_data=False)
    as_of_times(given)
    return saved, new_rows(
        saved, sources_of(given, saved.recipe, same_data=False), load, given | {"student": student}
    )
