"""`fsmetrics runs`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from fsmetrics import paths
from fsmetrics.cli.terminal import print_columns, print_notes, tell
from fsmetrics.errors import InputError, RunFailed

if TYPE_CHECKING:
    from fsmetrics.recipe.record import Recipe
    from fsmetrics.service.manager import RunManager
    from fsmetrics.storage.workspace import Kind

app = typer.Typer(help="List, cancel and delete stored runs.", no_args_is_help=True)
_HEADINGS = ("id", "kind", "state", "created", "name")
RunId = Annotated[str, typer.Argument(metavar="ID", help="From 'fsmetrics runs list'.")]


def _manager() -> "RunManager":
    from fsmetrics.service.manager import RunManager
    from fsmetrics.storage.workspace import Workspace

    return RunManager(Workspace())


def not_stored(error: OSError) -> RunFailed:
    return RunFailed(
        "Any output that you asked for was written, but the run could not be stored in "
        f"'{error.filename or paths.home()}': {error.strerror}. Check for free disk space there, or set "
        "FSMETRICS_HOME to a folder that you can write to."
    )


@contextmanager
def stored_first(result: bytes, name: str, recipe: "Recipe", kind: "Kind") -> Iterator[None]:
    """Store a run before the block writes it out, so that a fault in one place leaves it in the other."""
    try:
        run_id = _manager().store(result, name, recipe, kind)
    except OSError as error:
        yield
        raise not_stored(error) from error
    tell(f"Stored as run {run_id}.")
    yield


@app.command("list")
def list_runs() -> None:
    """List the runs, newest first, and any damaged file."""
    from fsmetrics.service.stored_items import damaged_items

    listing, others = _manager().listing(), damaged_items(_manager())
    notes = [status.damage for _, status in listing if status.damage] + [item.problem for item in others]
    rows: list[tuple[str, ...]] = [
        (entry.id, entry.kind, status.label, f"{entry.created.astimezone():%Y-%m-%d %H:%M}", entry.name)
        for entry, status in listing
    ]
    rows += [(item.id, item.kind, "damaged", "-", item.name) for item in others]
    if rows:
        print_columns(list(zip(_HEADINGS, *rows, strict=True)), [False] * len(_HEADINGS))
    else:
        print("There are no runs yet. Start one with 'fsmetrics run' or 'fsmetrics app'.")
    print_notes(notes)


@app.command()
def cancel(run_id: RunId) -> None:
    """Stop a background run. Its finished tasks are kept."""
    manager = _manager()
    if not (status := manager.status(manager.workspace.entry(run_id).id)).is_active:
        raise InputError(
            f"The run '{run_id}' is {status.state}, so there is nothing to cancel. You can delete it."
        )
    manager.cancel(run_id)
    print(f"Cancelled {run_id}.")


@app.command()
def delete(run_id: RunId) -> None:
    """Delete a run, or a damaged draft, or a damaged data set with its runs."""
    from fsmetrics.service.stored_items import damaged_items

    manager = _manager()
    if damaged := [item for item in damaged_items(manager) if item.id == run_id]:
        damaged[0].delete()
    else:
        manager.delete(run_id)
    print(f"Deleted {run_id}.")


@app.command()
def stop() -> None:
    """End the background process. Unfinished runs go on when the dashboard is next used."""
    from fsmetrics.service.runner_control import stop_runner

    print(
        "Stopped the background process."
        if stop_runner(paths.home())
        else "No background process is running."
    )
