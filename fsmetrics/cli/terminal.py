"""Results go to standard output, and everything else to standard error."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import pandas as pd
from rich.console import Console
from rich.progress import BarColumn, TaskProgressColumn, TextColumn
from rich.progress import Progress as Bar

from fsmetrics.execution.progress import Progress, Watch, duration_text


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def print_table(table: pd.DataFrame) -> None:
    """Text to the left and numbers to the right, never cut short."""
    columns = []
    for name, values in table.items():
        cells = [
            str(name),
            *("-" if pd.isna(v) else f"{v:.3f}" if isinstance(v, float) else str(v) for v in values),
        ]
        pad = str.rjust if pd.api.types.is_numeric_dtype(values) else str.ljust
        width = max(map(len, cells))
        columns.append([pad(cell, width) for cell in cells])
    for row in zip(*columns, strict=True):
        print("  ".join(row).rstrip())


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"Note: {note}")


@contextmanager
def progress_display() -> Iterator[Watch]:
    """A bar on a terminal; in a log, a line for each stage and each tenth."""
    console = Console(stderr=True)
    columns = (
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TextColumn("{task.fields[left]}"),
    )
    said = set()
    with Bar(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Starting", total=1, left="")

        def watch(progress: Progress) -> None:
            left = (
                "" if progress.seconds_left is None else f"about {duration_text(progress.seconds_left)} left"
            )
            bar.update(task, description=progress.stage, completed=progress.share, left=left)
            if not console.is_terminal and (mark := (progress.stage, int(progress.share * 10))) not in said:
                said.add(mark)
                tell(f"{progress.stage}: {progress.share:.0%} {left}".rstrip())

        yield watch
