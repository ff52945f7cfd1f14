"""`fsmetrics fit` and `fsmetrics predict`."""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from fsmetrics.analysis.spreadsheet import csv_bytes
from fsmetrics.cli.data_options import DataOptions
from fsmetrics.cli.discovery_options import TableOptions
from fsmetrics.cli.options import ComputingOptions, File, ReadingOptions, option
from fsmetrics.cli.terminal import print_notes, progress_display, tell
from fsmetrics.errors import InputError
from fsmetrics.outputs import check_writable_file, write_file
from fsmetrics.runs.executors import make_executor
from fsmetrics.runs.model_file import read_model
from fsmetrics.runs.models import ModelRequest
from fsmetrics.runs.task_cache import TaskCache
from fsmetrics.runs.work import Work
from fsmetrics.runs.workspace import Workspace


def fit(
    *,
    classifier: Annotated[str, option("Model", "nb, logreg, svm or rf.")],
    metric: Annotated[str, option("Model", "The metric to select features by.")],
    out: Annotated[Path, option("Model", "The model's file.")],
    averaging: Annotated[str, option("Model", "macro (default) or micro.")] = "macro",
    paper: Annotated[bool, option("Model", "Tune over the paper grid.", "--paper")] = False,
    data: DataOptions,
    computing: ComputingOptions,
) -> None:
    """Select features on all the data, and save the model."""
    request, loaded = data.request(classifiers=classifier, metrics=metric, averaging=averaging, paper=paper)
    settings, workspace = request.settings, Workspace()
    if len(settings.classifiers + settings.metrics + settings.averaging) > 3:
        raise InputError("A model has one classifier, one metric and one averaging. Name one of each.")
    check_writable_file(out)
    model = ModelRequest(request)
    with closing(make_executor(computing.jobs, computing.scheduler)) as executor:
        expected = model.estimate(loaded, executor.slots)
        tell(f"Warning: {expected.warning}" if expected.is_hopeless else expected.sentence)
        with progress_display() as watch:
            saved = model.fit(loaded, Work(workspace, executor, TaskCache(workspace.home), watch))
    write_file(out, saved.to_bytes())
    print(
        saved.sentence,
        *(f"{number}. {text}" for number, text in enumerate(saved.feature_texts, 1)),
        saved.caveat,
        sep="\n",
    )
    print_notes(saved.about["notes"])


def predict(
    *,
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file that 'fsmetrics fit' saved.")],
    file: File,
    out: Annotated[Path, option("Output", "The CSV file to write.")],
    tables: TableOptions,
    reading: ReadingOptions,
) -> None:
    """Score new rows with a saved model."""
    saved = read_model(model)
    check_writable_file(out)
    scored = saved.score(tables.sources(reading.source(file)).load(lambda source: source.load(Workspace())))
    write_file(out, csv_bytes(scored.table))
    print(scored.sentence)
    print_notes(scored.notes)
