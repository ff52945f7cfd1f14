"""`fsmetrics inspect` and `discover`."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from fsmetrics.cli.flag_groups import option
from fsmetrics.cli.options import DiscoveryFlags, File, Jobs, ReadingFlags, RoleFlags, TableFlags, as_of_times
from fsmetrics.cli.stored import stored_first
from fsmetrics.cli.terminal import findings_text, print_notes, print_table, print_warnings, progress_display
from fsmetrics.errors import counted
from fsmetrics.tables.findings import those


def inspect(
    file: File,
    reading: ReadingFlags,
    roles: RoleFlags,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show how a file is read, what a study would change in it, and what it would ask."""
    import pandas as pd

    from fsmetrics.recipe.options import as_flags, sources_of
    from fsmetrics.tables.reading import describe_columns
    from fsmetrics.workflows.study_data import findings_of_table

    given, load = TableFlags(reading=reading).given(file, roles)
    table, findings = load(sources_of(given).log), findings_of_table(given, load)
    columns = describe_columns(table)
    if as_json:
        checked = {
            key: [
                {"columns": found.columns, "text": str(found), "flags": list(map(as_flags, found.remedies))}
                for found in those(findings, state)
            ]
            for key, state in (("changes", "mended"), ("questions", "question"))
        }
        print(
            json.dumps(
                {"rows": len(table.frame), "notes": table.notes, "columns": columns, **checked}, indent=1
            )
        )
        return
    print(f"{counted(len(table.frame), 'row')}, {counted(len(columns), 'column')}\n")
    print_table(pd.DataFrame(columns))
    print_notes(table.notes)
    print("", *findings_text(findings), sep="\n")


_SHOWN = ["score", "predictiveness", "interpretability", "test_rmse_decrease", "description"]


def discover(
    *,
    file: File,
    out: Annotated[
        Path | None, option("Output", "For the features, the table and the definitions.", metavar="FOLDER")
    ] = None,
    roles: RoleFlags,
    seed: Annotated[
        int, option("Discovery: search", "For the held-out students. Default: 0.", metavar="N")
    ] = 0,
    tables: TableFlags,
    discovery: DiscoveryFlags,
    jobs: Jobs = None,
) -> None:
    """Find readable features in a raw log."""
    from fsmetrics.recipe.options import make_recipe
    from fsmetrics.reporting.folder import check_writable, write_files
    from fsmetrics.reporting.outputs import discovery_files
    from fsmetrics.storage.discovery_file import discovery_bytes
    from fsmetrics.tables.examples import find_example
    from fsmetrics.workflows.discover import discover_features
    from fsmetrics.workflows.resources import on_this_machine

    given, load = tables.given(file, roles, discovery)
    as_of_times(given)
    example = find_example(file)
    recipe = make_recipe({"label": example and example.log_outcome, "discover": True, "seed": seed} | given)
    if out is not None:
        check_writable(out, "discovery", recipe.paths)
    with on_this_machine(load, jobs) as local, progress_display() as watch:
        found = discover_features(recipe, replace(local, watch=watch))
    rate = f", base rate {found.points['outcome'].mean():.3f}" if found.binary else ""
    print(
        f"Outcome: {found.outcome_rule}\n{counted(len(found.points), 'row')}{rate}, "
        f"{counted(found.candidates, 'candidate')}\n"
    )
    print_table(found.features[_SHOWN])
    print_notes(found.notes)
    print_warnings(found.warnings)
    with stored_first(discovery_bytes(found), "", recipe, "discovery"):
        if out is not None:
            write_files(out, discovery_files(found), "discovery")
