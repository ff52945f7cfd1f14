"""From DataFrames to a recipe, and the way to load its tables."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import pandas as pd

from fsmetrics.discovery.spec import DiscoverySpec, LogSources
from fsmetrics.engine.settings import Settings
from fsmetrics.errors import InputError, listed
from fsmetrics.recipe.record import Recipe
from fsmetrics.tables.options import Roles
from fsmetrics.tables.reading import Table, table_from_frame
from fsmetrics.tables.sources import DATA_FRAME, Source

Frames: TypeAlias = pd.DataFrame | Sequence[pd.DataFrame]


def roles_of(label: Any, student: Any, **more: Any) -> Roles:
    return Roles(str(label), None if student is None else str(student), **more)


def several(frames: Frames) -> list[pd.DataFrame]:
    return list(frames) if isinstance(frames, list | tuple) else [frames]


class GivenTables:
    """A table, or a log with the tables that are joined to it."""

    def __init__(self, table: pd.DataFrame, lookups: Frames = (), outcomes: Frames = ()) -> None:
        self._read: dict[str, Table] = {}
        self.sources = LogSources.of(
            self._source(DATA_FRAME.name, table),
            [self._source(f"lookup {n}", frame) for n, frame in enumerate(several(lookups), 1)],
            [self._source(f"outcomes {n}", frame) for n, frame in enumerate(several(outcomes), 1)],
        )

    def _source(self, name: str, frame: pd.DataFrame) -> Source:
        if not isinstance(frame, pd.DataFrame):
            raise InputError(
                f"A table must be a DataFrame, not a {type(frame).__name__}. Read a file with read_table first."
            )
        self._read[name] = table_from_frame(frame)
        return replace(DATA_FRAME, name=name)

    def load(self, source: Source) -> Table:
        return self._read[source.name]

    def study(self, roles: Roles, settings: Settings, discover: bool, levers: Mapping[str, Any]) -> Recipe:
        if discover:
            discovery = DiscoverySpec.for_roles(self.sources, roles, settings.seed, levers)
            return Recipe(self.sources.log, roles, settings, discovery)
        joined = {"lookups": self.sources.lookups, "outcomes": self.sources.outcomes}
        if stray := [*levers, *(name for name, given in joined.items() if given)]:
            raise InputError(f"{listed(stray)}: only for a log. Add discover=True, or leave them out.")
        return Recipe(self.sources.log, roles, settings)
