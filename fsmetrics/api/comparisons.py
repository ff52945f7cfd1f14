"""Compare the metrics across data sets: finished runs, or a plan of them."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from fsmetrics.api.runs import FinishedRun
from fsmetrics.api.studies import warn_if_hopeless
from fsmetrics.api.viewed import Viewed
from fsmetrics.recipe.plans import read_plan
from fsmetrics.reporting.folder import write_files
from fsmetrics.reporting.model_documents import notebook_html
from fsmetrics.reporting.outputs import comparison_files
from fsmetrics.reporting.views.across import comparison_views
from fsmetrics.reporting.views.view import View
from fsmetrics.results.comparison.across import Comparison
from fsmetrics.results.run import Run
from fsmetrics.storage.workspace import Workspace
from fsmetrics.workflows import batch, compare
from fsmetrics.workflows.resources import on_this_machine


class ComparedRuns(Viewed):
    """The result of `compare_runs`. `summary` and `datasets` are the tables that `fsmetrics compare` writes."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison, test = comparison, comparison.test
        self.summary, self.datasets, self.notes = comparison.summary, comparison.results, comparison.notes
        self.sentence, self.friedman_p = test.sentence, test.p
        self.critical_difference, self.separated = test.critical_difference, test.separated

    def save(self, folder: str | Path) -> None:
        """Write the tables and the report."""
        write_files(Path(folder), comparison_files(self._comparison), "comparison")

    def _views(self) -> list[View]:
        return comparison_views(self._comparison)

    def _repr_html_(self) -> str:
        views = [View("summary", "Summary", self.sentence, None, self.summary)]
        return notebook_html("Metrics across data sets", "", views, self.notes)


def compare_runs(
    runs: Mapping[str, Run] | Sequence[Run | str | Path] = (),
    *,
    published: bool = False,
    atlas: bool = False,
    without: Sequence[str] = (),
) -> ComparedRuns:
    """Compare the metrics across data sets, as `fsmetrics compare` does.

    Args:
        runs: Runs by name, or a list of runs and of what `load_run` opens.
        published: Add the paper's 11 data sets.
        atlas: Add the atlas's views, with these runs marked on them.
        without: The names of data sets to show, but not to count.
    """
    if isinstance(runs, Mapping):
        named: list[str | Path | tuple[str, Run]] = [(str(name), run) for name, run in runs.items()]
    else:
        given = [runs] if isinstance(runs, str | Path | Run) else runs
        named = [(run.recipe.default_name, run) if isinstance(run, Run) else run for run in given]
    return ComparedRuns(
        compare.compare_runs(named, published, [without] if isinstance(without, str) else without, atlas)
    )


@dataclass(frozen=True)
class FinishedBatch:
    """The result of `run_batch`. `table` is `batch.csv`, and `comparison` is None if no data set finished."""

    runs: dict[str, FinishedRun]
    failures: dict[str, str]
    table: pd.DataFrame
    comparison: ComparedRuns | None


def run_batch(
    plan: str | Path, out: str | Path, *, jobs: int | None = None, scheduler: str | None = None
) -> FinishedBatch:
    """Run a plan of many data sets, as `fsmetrics batch` does. Each one that fails raises a warning.

    Args:
        plan: A TOML file.
        out: A folder for the comparison, with one inside for each data set. The same call resumes.
        jobs: Local workers. Default: every core.
        scheduler: A Dask scheduler's address.
    """
    recipes = read_plan(Path(plan))
    with on_this_machine(Workspace().load, jobs, scheduler) as local:
        result = batch.run_batch(recipes, Path(out), replace(local, announce=warn_if_hopeless))
    for name, message in result.failures.items():
        warnings.warn(f"'{name}' failed. {message}", stacklevel=2)
    runs = {name: FinishedRun.of(run) for name, run in result.runs.items()}
    comparison = None if result.comparison is None else ComparedRuns(result.comparison)
    return FinishedBatch(runs, result.failures, result.table, comparison)
