"""From a command's options to the recipe that `run` and `fit` carry out."""

from dataclasses import dataclass
from typing import Annotated, Any

from fsmetrics.cli.groups import option
from fsmetrics.cli.options import (
    DiscoveryOptions,
    File,
    ReadingOptions,
    RoleOptions,
    SelectionOptions,
    StudyOptions,
    TableOptions,
)
from fsmetrics.discovery.settings import TABLES
from fsmetrics.discovery.spec import DiscoverySpec, LogSources
from fsmetrics.errors import InputError
from fsmetrics.recipe.record import Recipe
from fsmetrics.recipe.settings import make_settings
from fsmetrics.storage.workspace import Workspace
from fsmetrics.tables.sources import Load


def read_once(sources: LogSources) -> tuple[list[str], Load]:
    """The tables' columns, which flags may name, and a way to the tables that doesn't read them again."""
    tables = sources.load(Workspace().load)
    return tables.columns, lambda source: tables.all[sources.all.index(source)]


@dataclass(frozen=True, kw_only=True)
class DataOptions:
    file: File
    columns: RoleOptions
    selection: SelectionOptions
    reading: ReadingOptions
    discover: Annotated[
        bool, option(TABLES, "FILE is a log: discover features in each training set.", "--discover")
    ] = False
    tables: TableOptions
    discovery: DiscoveryOptions

    def recipe(self, study: StudyOptions | None = None, /, **settings: Any) -> tuple[Recipe, Load]:
        if not self.discover and (self.tables != TableOptions() or self.discovery.values()):
            raise InputError(
                "Some options given here belong to discovery. Add --discover, or leave them out."
            )
        sources = self.tables.sources(self.reading.source(self.file))
        columns, load = read_once(sources)
        roles = self.columns.roles(sources.log, columns)
        settings |= study.values(columns) if study else {}
        chosen, discovery = make_settings(**settings, **self.selection.values(columns)), None
        if self.discover:
            discovery = DiscoverySpec(sources, self.discovery.settings(roles, chosen.seed, columns))
        return Recipe(sources.log, roles, chosen, discovery), load
