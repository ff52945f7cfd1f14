"""`fsmetrics runs`."""

from typing import Annotated

import pandas as pd
import typer

from fsmetrics import paths
from fsmetrics.cli.terminal import print_table
from fsmetrics.errors import InputError
from fsmetrics.service.manager import RunManager
from fsmetrics.service.runner_control import stop_runner
from fsmetrics.storage.workspace import Workspace

app = typer.Typer(help="List, cancel and delete stored runs.", no_args_is_help=True)
RunId = Annotated[str, typer.Argument(metavar="ID", help="From 'fsmetrics runs list'.")]


@app.command("list")
def list_runs() -> None:
    """List the runs, newest first."""
    rows = [
        {
            "id": entry.id,
            "kind": entry.kind,
            "state": status.label,
            "created": f"{entry.created.astimezone():%Y-%m-%d %H:%M}",
            "name": entry.name,
        }
        for entry, status in RunManager(Workspace()).listing()
    ]
    if rows:
        print_table(pd.DataFrame(rows))
    else:
        print("There are no runs yet. Start one with 'fsmetrics run' or 'fsmetrics app'.")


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
    """Delete a run."""
    RunManager(Workspace()).delete(run_id)
    print(f"Deleted {run_id}.")


@app.command()
def stop() -> None:
    """End the background process. Unfinished runs go on when the dashboard is next used."""
    print(
        "Stopped the background process."
        if stop_runner(paths.home())
        else "No background process is running."
    )
