"""Read a table, and run a study on it."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from fsmetrics.engine.options import make_settings
from fsmetrics.engine.spec import StudySpec
from fsmetrics.errors import InputError
from fsmetrics.reporting.outputs import check_writable, run_files, write_files
from fsmetrics.results.decided import DecidedRun
from fsmetrics.tables.examples import example_path, find_example
from fsmetrics.tables.reading import read_table as read_file
from fsmetrics.tables.reading import table_from_frame
from fsmetrics.tables.roles import Roles
from fsmetrics.tables.sources import DATA_FRAME
from fsmetrics.workflows.estimate import Estimate
from fsmetrics.workflows.resources import on_this_machine
from fsmetrics.workflows.study import run_study

_WORTH_WORKERS_SECONDS = 3


def read_table(file: str | Path, **options: Any) -> pd.DataFrame:
    """Read a file, or `example:NAME`. `attrs["notes"]` says what was assumed, and `options` override it."""
    example = find_example(str(file))
    return read_file(file if example is None else example_path(example), **options)


def compare_metrics(
    table: pd.DataFrame,
    label: str,
    *,
    student: str | None = None,
    positive: Any = None,
    split: str | float | None = None,
    exclude: Sequence[str] = (),
    include: Sequence[str] = (),
    pool_levels: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
    **settings: Any,
) -> DecidedRun:
    """Select features by each metric under nested cross-validation, and return the finished run.

    `settings` are the options of `fsmetrics run`, with underscores: classifiers, metrics, averaging, grid,
    imbalance, repeats, seed, outer_folds, inner_folds, patience, paper, backend, force, blocks and window.
    `pool_levels` pools each category's rarest levels, so that it has at most that many.
    `classifiers` may hold scikit-learn classifiers, and `metrics` the results of `make_metric`; such a study
    runs in this process, uncached. `out` is a folder for the exported tables and the report.
    """
    if not isinstance(table, pd.DataFrame):
        raise InputError("compare_metrics takes a DataFrame. Read a file with read_table first.")
    given: tuple[Any, ...] = (positive, split, exclude, include, pool_levels)  # Roles tidies them.
    roles = Roles(str(label), None if student is None else str(student), *given)
    spec = StudySpec(DATA_FRAME, roles, make_settings(**settings))
    if out is not None:
        check_writable(Path(out))
    with on_this_machine(lambda _: table_from_frame(table), jobs, scheduler, _WORTH_WORKERS_SECONDS) as local:
        run = run_study(spec, replace(local, announce=_warn_if_hopeless))
    if out is not None:
        write_files(Path(out), run_files(run))
    return run


def _warn_if_hopeless(expected: Estimate, doubts: Sequence[str]) -> None:
    if expected.is_hopeless:
        warnings.warn(expected.warning, stacklevel=4)
    if expected.memory.needed > expected.memory.free:
        warnings.warn(expected.memory.warning, stacklevel=4)
