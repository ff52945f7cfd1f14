"""`fsmetrics runs`."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import pandas as pd
import typer

from fsmetrics import paths
from fsmetrics.cli.terminal import print_notes, print_table, tell
from fsmetrics.errors import InputError
from fsmetrics.service.damaged_items import damaged_items
from fsmetrics.service.manager import RunManager
from fsmetrics.service.runner_control import stop_runner
from fsmetrics.storage.workspace import Spec, Workspace

app = typer.Typer(help="List, cancel and delete stored runs.", no_args_is_help=True)
RunId = Annotated[str, typer.Argument(metavar="ID", help="From 'fsmetrics runs list'.")]


@contextmanager
def stored_first(result: bytes, name: str, spec: Spec) -> Iterator[None]:
    """Store a run before the block writes it out, so that a fault in one place leaves it in the other."""
    try:
        run_id = RunManager(Workspace()).store(result, name, spec)
    except OSError:
        yield
        raise
    tell(f"Stored as run {run_id}.")
    yield


@app.command("list")
def list_runs() -> None:
    """List the runs, newest first, and any damaged file."""
    manager = RunManager(Workspace())
    listing, others = manager.listing(), damaged_items(manager)
    rows: list[tuple[str, ...]] = [
        (entry.id, entry.kind, status.label, f"{entry.created.astimezone():%Y-%m-%d %H:%M}", entry.name)
        for entry, status in listing
    ]
    rows += [(item.id, item.kind, "damaged", "-", item.name) for item in others]
    if rows:
        print_table(pd.DataFrame(rows, columns=["id", "kind", "state", "created", "name"]))
    else:
        print("There are no runs yet. Start one with 'fsmetrics run' or 'fsmetrics app'.")
    print_notes(status.damage for _, status in listing if status.damage)
    print_notes(item.problem for item in others)


@app.command()
def cancel(run_id: RunId) -> None:
    """Stop a background run. Its finished tasks are kept."""
    manager = RunManager(Workspace())
    if not (status := manager.status(manager.workspace.entry(run_id).id)).is_active:
        raise InputError(
            f"The run '{run_id}' is {status.state}, so there is nothing to cancel. You can delete it."
        )
    manager.cancel(run_id)
    print(f"Cancelled {run_id}.")


@app.command()
def delete(run_id: RunId) -> None:
    """Delete a run, or a damaged draft, or a damaged data set with its runs."""
    manager = RunManager(Workspace())
    if damaged := [item for item in damaged_items(manager) if item.id == run_id]:
        damaged[0].delete()
    else:
        manager.delete(run_id)
    print(f"Deleted {run_id}.")


@app.command()
def stop() -> None:
    """End the background process. Unfinished runs go on when the dashboard is next used."""
    print(
        "Stopped the background process."
        if stop_runner(paths.home())
        else "No background process is running."
    )
