"""`fsmetrics compare`."""

from pathlib import Path
from typing import Annotated

import typer

from fsmetrics.cli.terminal import print_notes, print_table
from fsmetrics.reporting.folder import write_files
from fsmetrics.reporting.outputs import comparison_files
from fsmetrics.reporting.views.atlas import atlas_views
from fsmetrics.workflows.compare import compare_runs


def compare(
    runs: Annotated[
        list[Path] | None, typer.Argument(metavar="RUN_DIR...", help="Runs' folders, files or ids.")
    ] = None,
    published: Annotated[bool, typer.Option("--published", help="Add the paper's 11 data sets.")] = False,
    atlas: Annotated[bool, typer.Option("--atlas", help="Set the runs beside the atlas.")] = False,
    without: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A data set not to count. Repeatable.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A folder for the tables and the report.")] = None,
) -> None:
    """Compare the metrics across data sets."""
    comparison = compare_runs(runs or (), published, without or (), atlas)
    print_table(comparison.summary)
    print(f"\n{comparison.test.sentence}")
    print_notes(comparison.notes)
    for view in atlas_views(comparison.on_atlas):
        if view.name in ("atlas-summary", "atlas-nearest", "atlas-regret"):
            print(f"\nThe atlas: {view.title}\n{view.sentence}")
            print_table(view.table)
    if out is not None:
        write_files(out, comparison_files(comparison), "comparison")
