"""Open stored runs, and compare the metrics across them."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from fsmetrics.errors import InputError
from fsmetrics.recipe.plans import RECIPE_FILE, read_recipes
from fsmetrics.recipe.record import Recipe
from fsmetrics.results.comparison.across import Comparison, beside_the_atlas, comparison_of
from fsmetrics.results.run import Run
from fsmetrics.storage.run_file import RUN_FILE, read_run
from fsmetrics.storage.workspace import Workspace


def load_run(run: str | Path) -> Run:
    """Open a run: a folder that `--out` wrote, a run's file, or an id from `fsmetrics runs list`."""
    path, workspace = Path(run).expanduser(), Workspace()
    if not path.exists() and any(entry.id == str(run) for entry in workspace.entries()):
        path = workspace.result_path(str(run))
        if not path.exists():
            raise InputError(
                f"The run '{run}' has not finished: there is no '{path}'. See 'fsmetrics runs list'."
            )
    return read_run(path)


def recipe_of_run(name: str | Path, run: Run) -> Recipe:
    """With its files' places, if the list of runs or its output folder knows them."""
    path = Path(name).expanduser()
    folder = path.parent if path.name == RUN_FILE else path
    with suppress(InputError):
        known = (
            read_recipes(folder / RECIPE_FILE)[0] if path.exists() else Workspace().entry(str(name)).recipe
        )
        if known and [source.name for source in known.sources] == [
            source.name for source in run.recipe.sources
        ]:
            return run.recipe.at_places_of(known)
    return run.recipe


def compare_runs(
    runs: Sequence[str | Path | tuple[str, Run]],
    published: bool = False,
    without: Sequence[str] = (),
    atlas: bool = False,
) -> Comparison:
    """Each run is what `load_run` takes, or a name and an open run. `without` names data sets not to count."""
    named = [run if isinstance(run, tuple) else (_name_of(Path(run)), load_run(run)) for run in runs]
    return (beside_the_atlas if atlas else comparison_of)(named, published, without)


def _name_of(path: Path) -> str:
    return (path.resolve().parent if path.name == RUN_FILE else path.resolve()).name


def file_of_run(name: str | Path) -> Path:
    return path / RUN_FILE if (path := Path(name).expanduser()).is_dir() else path
