"""Results go to standard output, and everything else to standard error."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from fsmetrics.errors import InputError
from fsmetrics.execution.progress import Progress, Watch, duration_text
from fsmetrics.tables.findings import HEADINGS, Finding, those

if TYPE_CHECKING:
    import pandas as pd

    from fsmetrics.workflows.estimate import Estimate


_MOST_REMEDIES = 4


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def print_table(table: "pd.DataFrame") -> None:
    """Text to the left and numbers to the right, never cut short."""
    import pandas as pd

    columns = [
        [str(name), *("-" if pd.isna(v) else f"{v:.3f}" if isinstance(v, float) else str(v) for v in values)]
        for name, values in table.items()
    ]
    print_columns(columns, list(map(pd.api.types.is_numeric_dtype, table.dtypes)))


def print_columns(columns: Sequence[Sequence[str]], to_the_right: Sequence[bool]) -> None:
    padded = []
    for cells, is_right in zip(columns, to_the_right, strict=True):
        width = max(map(len, cells))
        padded.append([cell.rjust(width) if is_right else cell.ljust(width) for cell in cells])
    for row in zip(*padded, strict=True):
        print("  ".join(row).rstrip())


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(f"Note: {note}")


def print_warnings(warnings: Iterable[str]) -> None:
    for warning in warnings:
        print(f"Warning: {warning}")


def findings_text(findings: Sequence[Finding]) -> list[str]:
    """Each with the flags that undo or answer it."""
    from fsmetrics.recipe.options import as_flags

    lines = []
    for state, heading in HEADINGS.items():
        lines += [f"{heading}:"] * bool(own := those(findings, state))
        for finding in own:
            lines += [
                f"- {finding}",
                *(f"    {as_flags(remedy)}" for remedy in finding.remedies[:_MOST_REMEDIES]),
            ]
    return lines


def announce(expected: "Estimate", findings: Sequence[Finding], anyway: bool, writes: bool) -> None:
    """What to expect, before any fit."""
    from fsmetrics.recipe.options import as_flags

    for line in findings_text(findings):
        tell(line)
    if expected.is_hopeless and not anyway:
        raise InputError(f"{expected.warning} To start it as it is, add --anyway.", *expected.remedies)
    tell(
        " ".join(
            [(expected.with_output() if writes else expected).sentence, *map(as_flags, expected.remedies)]
        )
    )


@contextmanager
def progress_display() -> Iterator[Watch]:
    """A bar on a terminal; in a log, a line for each stage and each tenth."""
    from rich.console import Console
    from rich.progress import BarColumn, TaskProgressColumn, TextColumn
    from rich.progress import Progress as Bar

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
