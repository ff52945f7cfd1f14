"""`fsmetrics fit` and `fsmetrics predict`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from fsmetrics.cli.data_options import DataOptions
from fsmetrics.cli.groups import option
from fsmetrics.cli.options import ComputingOptions, File, ReadingOptions, RetimingOptions, TableOptions
from fsmetrics.cli.terminal import print_notes, progress_display, tell
from fsmetrics.engine.classifiers import CLASSIFIERS
from fsmetrics.reporting.outputs import check_writable_file, write_file
from fsmetrics.reporting.spreadsheet import csv_bytes
from fsmetrics.storage.model_file import model_bytes, read_model
from fsmetrics.storage.workspace import Workspace
from fsmetrics.workflows.estimate import Estimate
from fsmetrics.workflows.fit import fit_model
from fsmetrics.workflows.predict import predict_rows
from fsmetrics.workflows.resources import on_this_machine

_SAVEABLE = [name for name, item in CLASSIFIERS.items() if item.portable]


def fit(
    *,
    classifier: Annotated[str, option("Model", f"One of {', '.join(_SAVEABLE)}.")],
    metric: Annotated[str, option("Model", "The metric to select features by.")],
    out: Annotated[Path, option("Model", "The model's file.")],
    averaging: Annotated[str, option("Model", "macro (default) or micro.")] = "macro",
    paper: Annotated[bool, option("Model", "Tune over the paper grid.", "--paper")] = False,
    data: DataOptions,
    computing: ComputingOptions,
) -> None:
    """Select features on all the data, and save the model."""
    data.discovery.require_one_time()
    spec, load = data.spec(classifiers=classifier, metrics=metric, averaging=averaging, paper=paper)
    check_writable_file(out)
    with on_this_machine(load, computing.jobs, computing.scheduler) as local, progress_display() as watch:
        saved = fit_model(spec, replace(local, watch=watch, announce=_announce))
    write_file(out, model_bytes(saved))
    print(
        saved.sentence,
        *(f"{number}. {text}" for number, text in enumerate(saved.feature_texts, 1)),
        saved.caveat,
        sep="\n",
    )
    print_notes(saved.record.notes)


def _announce(expected: Estimate, warnings: Sequence[str]) -> None:
    tell(f"Warning: {expected.warning}" if expected.is_hopeless else expected.sentence)


def predict(
    *,
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file that 'fsmetrics fit' saved.")],
    file: File,
    out: Annotated[Path, option("Output", "The CSV file to write.")],
    tables: TableOptions,
    timing: RetimingOptions,
    reading: ReadingOptions,
) -> None:
    """Score new rows with a saved model."""
    saved = read_model(model)
    check_writable_file(out)
    loaded = tables.sources(reading.source(file)).load(Workspace().load)
    scored = predict_rows(saved, loaded, timing.retiming(loaded.columns))
    write_file(out, csv_bytes(scored.table))
    print(scored.sentence)
    print_notes(scored.notes)
