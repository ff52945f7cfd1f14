"""The atlas's study of one table, under each protocol. Its figures are kept, so an interrupted build goes on."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.atlas.tables import AtlasTable
from fsmetrics.engine.settings import of_metrics_alone
from fsmetrics.execution.executors import InProcess
from fsmetrics.execution.searching import Execution
from fsmetrics.files import private_folder, write_whole
from fsmetrics.recipe.record import Recipe
from fsmetrics.recipe.settings import make_settings
from fsmetrics.results.assemble import Searched, assemble
from fsmetrics.results.comparison.atlas import PROTOCOLS, properties_of
from fsmetrics.results.run import Run
from fsmetrics.results.uncertainty.spread import measured, measured_score
from fsmetrics.storage.task_cache import TaskCache
from fsmetrics.tables.reading import table_from_frame
from fsmetrics.tables.sources import DATA_FRAME
from fsmetrics.workflows.study import prepare_study
from fsmetrics.workflows.study_data import read_data

SETTINGS = {"classifiers": "nb,logreg,svm,tree", "averaging": "macro"}
REAL_REPEATS = 3
"""A simulated class has one, since there are many."""


def figures_of(table: AtlasTable, folder: Path) -> pd.DataFrame:
    path = private_folder(folder) / f"{table.name}.csv"
    if not path.exists():
        with TemporaryDirectory() as home:  # the protocols share the searches that read no threshold
            figures = [_figures(table, name, TaskCache(Path(home))) for name in PROTOCOLS]
        write_whole(path, pd.concat(figures).to_csv(index=False).encode())
        print(table.name, file=sys.stderr, flush=True)
    return pd.read_csv(path)


def _figures(table: AtlasTable, protocol: str, cache: TaskCache) -> pd.DataFrame:
    run = _run(table, protocol, cache)
    about = {
        "protocol": protocol,
        "dataset": table.name,
        "source": table.source,
        "simulated": table.simulated,
    }
    about |= {"label": table.label, **properties_of(run)}
    scores = {name: measured_score(run, name).values for name in ("auc", "mcc")}
    lost = {f"{name}_lost": own.max() - own for name, own in scores.items()}
    summary = run.summary.assign(rate_gap=measured(run, "rate_gap").values, **about, **lost)
    return summary[[*about, "metric", "mean_rank", *lost, "cal", "rate_gap", "n_features", "predicted_rate"]]


def _run(table: AtlasTable, protocol: str, cache: TaskCache) -> Run:
    """Without the bootstrap, which the atlas doesn't use."""
    settings = make_settings(
        **SETTINGS, **PROTOCOLS[protocol], repeats=1 if table.simulated else REAL_REPEATS
    )
    recipe = Recipe(DATA_FRAME, table.roles, of_metrics_alone(settings))
    study = prepare_study(recipe, read_data(recipe, lambda _: table_from_frame(table.load()))).study
    execution = Execution(recipe.settings, folds := list(study.folds()), InProcess(), cache)
    execution.run(lambda progress: None)
    return assemble(recipe, Searched(study, folds, execution.results, *execution.effort))
