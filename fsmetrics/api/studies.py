"""Run a study on a table, or on a log."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from fsmetrics.api.options import taking
from fsmetrics.api.runs import FinishedRun
from fsmetrics.api.tables import Data, GivenTables, Tables
from fsmetrics.api.viewed import Viewed
from fsmetrics.errors import InputError
from fsmetrics.recipe.options import PARTS, make_recipe
from fsmetrics.recipe.plans import read_recipes
from fsmetrics.recipe.record import Recipe
from fsmetrics.reporting.folder import check_writable, write_files
from fsmetrics.reporting.model_documents import notebook_html
from fsmetrics.reporting.outputs import by_day_files, run_files
from fsmetrics.reporting.views.by_day import by_day_view
from fsmetrics.reporting.views.view import View
from fsmetrics.results.comparison.by_day import ByDay
from fsmetrics.tables.findings import Finding
from fsmetrics.tables.options import value_texts
from fsmetrics.workflows.estimate import Estimate
from fsmetrics.workflows.resources import on_this_machine
from fsmetrics.workflows.study import run_study, studies_by_day

WORTH_WORKERS_SECONDS = 3


@taking(*PARTS)
def compare_metrics(
    table: Data | None = None,
    label: str | None = None,
    *,
    recipe: str | Path | None = None,
    classifiers: Sequence[Any] | Mapping[str, Any] | None = None,
    metrics: Sequence[Any] | Mapping[str, Any] | None = None,
    grid: str | Path | Mapping[str, Mapping[str, Sequence[Any]]] | None = None,
    paper: bool = False,
    discover: bool = False,
    outcomes: Tables = (),
    lookups: Tables = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
    **options: Any,
) -> FinishedRun:
    """Select features by each metric under nested cross-validation, as `fsmetrics run` does.

    Args:
        table: A DataFrame or a file, with one row for each case. With `discover`, a log.
        label: The column to predict.
        recipe: A `recipe.toml` to repeat. Other arguments change it.
        classifiers: Names, or scikit-learn classifiers: bare, as (name, object) or in a dict. Default: nb and
            logreg or, for marks and levels, ridge. A study with your own objects runs in this process, uncached.
        metrics: Names, or the results of `make_metric`. Default: the paper's nine, or the outcome's five.
        grid: "quick" (the default), "paper", a TOML file, or a dict such as {"logreg": {"C": [0.1, 1]}}.
        paper: The paper's classifiers, grid and protocol, with one repeat, unless other arguments say otherwise.
        discover: Discover features in the log, inside each training set. The options from `keys` on need it.
        outcomes: For a log: the gradebook or roster, or several with the same keys.
        lookups: For a log: tables to join many-to-one.
        jobs: Local workers. Default: every core, unless the study is brief.
        scheduler: A Dask scheduler's address.
        out: A folder for the tables and the report.
    """
    stored = read_recipes(Path(recipe)) if recipe else []
    if isinstance(options.get("as_of"), list | tuple) or (len(stored) > 1 and options.get("as_of") is None):
        raise InputError("compare_metrics takes one as-of time. For several, call compare_by_day.")
    tables = GivenTables(table, lookups, outcomes)
    options |= {"label": label, "classifiers": classifiers, "metrics": metrics, "grid": grid}
    given = {**tables.options, **options, "paper": paper, "discover": discover}
    made = tables.as_read(make_recipe(given, next(iter(stored), None)))
    if out is not None:
        check_writable(Path(out), "study", made.paths)
    run = _carried_out(made, tables, jobs, scheduler)
    if out is not None:
        write_files(Path(out), run_files(run, recipe=made))
    return run


class RunsByDay(Viewed):
    """The result of `compare_by_day`. Its views are `by-day-METRIC`, such as `by-day-auc`."""

    def __init__(self, runs: Sequence[FinishedRun]) -> None:
        self._days, self._first = ByDay(runs), runs[0]

    @property
    def runs(self) -> dict[str, FinishedRun]:
        """By as-of time, the earliest first."""
        return {time: FinishedRun.of(run) for time, run in self._days.runs.items()}

    @property
    def table(self) -> pd.DataFrame:
        """Each day's leaderboard, as in `as-of.csv`."""
        return self._days.table

    def save(self, folder: str | Path) -> None:
        """Write each day's tables and report into this folder, as `--out` does."""
        write_files(Path(folder), by_day_files(self._days))

    def _views(self) -> list[View]:
        judges = dict.fromkeys([self._first.usual_scorer, *self._first.reported])
        return [by_day_view(self._days, scorer) for scorer in judges]

    def _repr_html_(self) -> str:
        return notebook_html("A study, by day", "", [by_day_view(self._days, self._first.usual_scorer)])


@taking(*PARTS)
def compare_by_day(
    log: Data,
    label: str,
    *,
    student: str,
    as_of: Sequence[str | float],
    outcomes: Tables = (),
    lookups: Tables = (),
    jobs: int | None = None,
    scheduler: str | None = None,
    paper: bool = False,
    **options: Any,
) -> RunsByDay:
    """One study with discovery for each as-of time, as `fsmetrics run` does with several `--as-of`.

    Args:
        log: A DataFrame or a file, with one row for each event.
        label: The column to predict, in the log or in `outcomes`.
        student: The column of ids.
        as_of: Numbers or dates, on the scale of `time`.
        outcomes: The gradebook or roster, or several with the same keys.
        lookups: Tables to join many-to-one.
        jobs: Local workers. Default: every core, unless a study is brief.
        scheduler: A Dask scheduler's address.
        paper: The paper's protocol, unless other arguments say otherwise.
    """
    if not (times := list(value_texts(as_of))):
        raise InputError("No as-of time is given. Give one or more, such as as_of=[30, 60].")
    tables = GivenTables(log, lookups, outcomes)
    options |= {"label": label, "student": student, "as_of": times[0], "paper": paper, "discover": True}
    days = studies_by_day(tables.as_read(make_recipe({**tables.options, **options})), times, tables.load)
    return RunsByDay([_carried_out(day, tables, jobs, scheduler) for day in days])


def _carried_out(recipe: Recipe, tables: GivenTables, jobs: int | None, scheduler: str | None) -> FinishedRun:
    with on_this_machine(tables.load, jobs, scheduler, WORTH_WORKERS_SECONDS) as local:
        return FinishedRun.of(run_study(recipe, replace(local, announce=warn_if_hopeless)))


def warn_if_hopeless(expected: Estimate, findings: Sequence[Finding]) -> None:
    if expected.is_hopeless:
        warnings.warn(expected.warning, stacklevel=6)
    if expected.memory.needed > expected.memory.free:
        warnings.warn(expected.memory.warning, stacklevel=6)
