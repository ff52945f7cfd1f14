"""`fsmetrics inspect`."""

import json
from typing import Annotated

import typer

from fsmetrics.cli.options import File, ReadingFlags
from fsmetrics.cli.terminal import print_notes, print_table
from fsmetrics.errors import counted


def inspect(
    file: File,
    reading: ReadingFlags,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
) -> None:
    """Show how a file is read: its columns, and what was assumed."""
    import pandas as pd

    from fsmetrics.recipe.options import sources_of
    from fsmetrics.storage.workspace import Workspace
    from fsmetrics.tables.reading import describe_columns

    table = Workspace().load(sources_of({"file": file, **reading.values()}).log)
    columns = describe_columns(table)
    if as_json:
        print(json.dumps({"rows": len(table.frame), "notes": table.notes, "columns": columns}, indent=1))
        return
    print(f"{counted(len(table.frame), 'row')}, {counted(len(columns), 'column')}\n")
    print_table(pd.DataFrame(columns))
    print_notes(table.notes)
