"""Many studies from one plan, and then the comparison across their data sets."""

import hashlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from fsmetrics.engine.version import cache_key
from fsmetrics.errors import InputError, RunFailed
from fsmetrics.recipe.record import Recipe
from fsmetrics.reporting.folder import check_writable, write_files
from fsmetrics.reporting.outputs import comparison_files, run_files
from fsmetrics.reporting.report import SCRIPT_FILE, shared_script
from fsmetrics.reporting.spreadsheet import csv_bytes
from fsmetrics.results.comparison.across import Comparison, comparison_of
from fsmetrics.results.recommendation.decision import decision_of
from fsmetrics.results.run import Run
from fsmetrics.storage.run_file import read_run
from fsmetrics.storage.workspace import Workspace
from fsmetrics.workflows.resources import Resources
from fsmetrics.workflows.study import run_study

_DONE = "finished.txt"
"""Written last in a data set's folder, with a digest of its files, its settings and the engine."""


@dataclass(frozen=True)
class BatchResult:
    runs: dict[str, Run]
    failures: dict[str, str]
    """The message for each data set that could not be run."""
    comparison: Comparison | None
    why_no_comparison: str = ""

    @property
    def table(self) -> pd.DataFrame:
        rows = [(name, "finished", decision_of(run).sentence) for name, run in self.runs.items()]
        rows += [(name, "failed", message) for name, message in self.failures.items()]
        return pd.DataFrame(rows, columns=["dataset", "state", "message"])


def run_batch(
    recipes: Mapping[str, Recipe],
    out: Path,
    resources: Resources,
    tell: Callable[[str], None] = lambda message: None,
    on_computed: Callable[[str, Run], None] = lambda name, run: None,
) -> BatchResult:
    inputs = [path for recipe in recipes.values() for path in recipe.paths]
    check_writable(out, "batch", inputs)
    for folder in filter(Path.is_dir, (out / name for name in recipes)):
        check_writable(folder, "study", inputs)
    write_files(out, shared_script(), "script")
    executor = resources.executor(float("inf"))  # one for all, and a cluster that is down stops the batch
    resources, runs, failures = replace(resources, executor=lambda seconds: executor), {}, {}
    for number, (name, recipe) in enumerate(recipes.items(), 1):
        folder, heading = out / name, f"{number} of {len(recipes)}, {name}"
        try:
            if (run := _finished(recipe, folder)) is None:
                tell(f"{heading}: starting.")
                stamp, run = _stamp(recipe), run_study(recipe, resources)
                on_computed(name, run)
                own = run_files(run, resources.watch, recipe=recipe, script=f"../{SCRIPT_FILE}")
                write_files(folder, {**own, _DONE: stamp})
            else:
                tell(f"{heading}: already finished.")
            runs[name] = run
        except (InputError, RunFailed) as error:
            failures[name] = f"{recipe.source.name}: {error}"
            tell(f"{heading}: failed. {failures[name]}")
    try:
        result = BatchResult(runs, failures, comparison_of(list(runs.items()), published=False))
    except InputError as error:
        result = BatchResult(runs, failures, None, str(error))
    files = comparison_files(result.comparison, SCRIPT_FILE) if result.comparison else {}
    write_files(out, {**files, "batch.csv": csv_bytes(result.table)}, "batch", inner=runs)
    return result


def _finished(recipe: Recipe, folder: Path) -> Run | None:
    with suppress(OSError, InputError):
        if (folder / _DONE).read_bytes() == _stamp(recipe):
            return read_run(folder)
    return None


def _stamp(recipe: Recipe) -> bytes:
    digests = []
    for path in filter(None, map(Workspace().path_of, recipe.sources)):
        with suppress(OSError), path.open("rb") as file:  # reading it will say what is wrong
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return cache_key(recipe.shareable(), digests).encode()
