"""The atlas's one study, on each of its tables. Finished runs are kept, so an interrupted build goes on."""

from pathlib import Path

from benchmarks.atlas.tables import AtlasTable
from fsmetrics.engine.settings import of_metrics_alone
from fsmetrics.files import private_folder, write_whole
from fsmetrics.recipe.record import Recipe
from fsmetrics.recipe.settings import make_settings
from fsmetrics.results.run import Run
from fsmetrics.storage.run_file import read_run, run_bytes
from fsmetrics.tables.reading import table_from_frame
from fsmetrics.tables.sources import DATA_FRAME
from fsmetrics.workflows.resources import Resources
from fsmetrics.workflows.study import run_study

SETTINGS = {"classifiers": "nb,logreg,svm,tree", "averaging": "macro", "imbalance": "smote", "repeats": 3}


def run_of(table: AtlasTable, seed: int, folder: Path) -> Run:
    path = private_folder(folder) / f"{table.name}-{seed}.zip"
    if not path.exists():
        recipe = Recipe(DATA_FRAME, table.roles, of_metrics_alone(make_settings(**SETTINGS, seed=seed)))
        write_whole(path, run_bytes(run_study(recipe, Resources(lambda _: table_from_frame(table.load())))))
    return read_run(path)
