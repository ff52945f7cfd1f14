"""Tables in Python: read a file, make one up, or pass DataFrames in place of files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from fsmetrics.api.options import taking
from fsmetrics.errors import InputError
from fsmetrics.recipe.options import Options, given_for
from fsmetrics.recipe.record import Recipe
from fsmetrics.storage.workspace import Workspace
from fsmetrics.tables import reading
from fsmetrics.tables.examples import example_path, find_example
from fsmetrics.tables.options import ReadOptions
from fsmetrics.tables.reading import Table, table_from_frame
from fsmetrics.tables.scenarios import simulate
from fsmetrics.tables.simulation import SimulatedClass
from fsmetrics.tables.sources import DATA_FRAME, Source, remembering


@taking(ReadOptions)
def read_table(file: str | Path, **options: Any) -> pd.DataFrame:
    """Read a table as the commands do. The result's `attrs["notes"]` say what was assumed.

    Args:
        file: A path, or `example:NAME`.
    """
    example = find_example(str(file))
    return reading.read_table(file if example is None else example_path(example), **options)


@taking(SimulatedClass)
def simulate_class(**options: Any) -> pd.DataFrame:
    """Make up a class, as `fsmetrics simulate` does: `student`, `label`, and features named for what they are.

    Args:
    """
    return simulate(SimulatedClass.of(given_for(SimulatedClass, options)))


Data: TypeAlias = pd.DataFrame | str | Path
Tables: TypeAlias = Data | Sequence[Data]


class GivenTables:
    """A table, or a log with the tables that are joined to it."""

    def __init__(self, table: Data | None, lookups: Tables = (), outcomes: Tables = ()) -> None:
        self.frames: dict[str, pd.DataFrame] = {}
        self.load = remembering(self._load)
        self.options: Options = {
            "file": None if table is None else self._source(DATA_FRAME.name, table),
            "lookups": [self._source(f"lookup {n}", one) for n, one in enumerate(_several(lookups), 1)],
            "outcomes": [self._source(f"outcomes {n}", one) for n, one in enumerate(_several(outcomes), 1)],
        }

    def _source(self, name: str, table: Any) -> Source:
        if isinstance(table, str | Path):
            return Source.named(table)
        if not isinstance(table, pd.DataFrame):
            raise InputError(f"A table must be a DataFrame or a file's path, not a {type(table).__name__}.")
        self.frames[name] = table
        return replace(DATA_FRAME, name=name)

    def _load(self, source: Source) -> Table:
        if source.kind == "elsewhere":
            return table_from_frame(self.frames[source.name], source.reading)
        return Workspace().load(source)

    def as_read(self, recipe: Recipe) -> Recipe:
        """With the options that `read_table` was given for each DataFrame."""
        return recipe.with_sources(
            replace(source, reading=replace(self.load(source).reading, learnt=None))
            for source in recipe.sources
        )


def _several(tables: Tables) -> list[Any]:
    return list(tables) if isinstance(tables, list | tuple) else [tables]
