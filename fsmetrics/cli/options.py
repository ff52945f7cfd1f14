"""The groups of flags that commands share."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fsmetrics.cli.flag_groups import FlagGroup, option
from fsmetrics.discovery.settings import TABLES, DiscoveryOptions
from fsmetrics.engine.settings import SELECTION, STUDY, Settings
from fsmetrics.errors import InputError
from fsmetrics.execution.workers import start_ahead
from fsmetrics.tables.options import ReadOptions, Roles

if TYPE_CHECKING:
    from fsmetrics.recipe.record import Recipe
    from fsmetrics.tables.sources import Load

_FILE = typer.Argument(metavar="FILE", help="A table, or example:NAME.", show_default=False)
File = Annotated[str, _FILE]
OptionalFile = Annotated[str | None, _FILE]
Anyway = Annotated[bool, option("Computing", "Start even if it would take over 12 hours.", "--anyway")]


Jobs = Annotated[int | None, option("Computing", "How many cores to use. Default: all.", metavar="N")]


class StudyFlags(FlagGroup):
    spec, heading = Settings, STUDY


class SelectionFlags(FlagGroup):
    spec, heading = Settings, SELECTION


class ReadingFlags(FlagGroup):
    spec = ReadOptions


class RoleFlags(FlagGroup):
    spec = Roles


class DiscoveryFlags(FlagGroup):
    spec = DiscoveryOptions


@dataclass(frozen=True, kw_only=True)
class TableFlags:
    """Which tables, and how to read them."""

    outcomes: Annotated[
        list[str] | None,
        option(
            TABLES, "A gradebook or roster. Repeatable: tables with the same keys are joined.", metavar="FILE"
        ),
    ] = None
    lookup: Annotated[
        list[str] | None, option(TABLES, "A table to join many-to-one. Repeatable.", metavar="FILE")
    ] = None
    reading: ReadingFlags

    def paths(self, file: str) -> list[Path]:
        return [Path(name).expanduser() for name in (file, *(self.outcomes or ()), *(self.lookup or ()))]

    def given(
        self, file: str | None, *groups: FlagGroup, start: "Recipe | None" = None, same_data: bool = True
    ) -> tuple[dict[str, Any], "Load"]:
        """The options of these flags, and a way to the tables that reads each once.

        Tables are read first if a flag holds a comma, which may be part of a column's name.
        """
        from fsmetrics.discovery.tables import LogTables
        from fsmetrics.recipe.options import sources_of
        from fsmetrics.storage.workspace import Workspace
        from fsmetrics.tables.sources import remembering

        given = {"file": file, "outcomes": self.outcomes, "lookups": self.lookup, **self.reading.values()}
        load, columns = remembering(Workspace().load), []
        if any(group.has_comma for group in groups):
            columns = LogTables.read(sources_of(given, start, same_data), load).columns
        for group in groups:
            given |= group.values(columns)
        return given, load


Discover = Annotated[
    bool, option(TABLES, "FILE is a log: discover features in each training set.", "--discover")
]


def as_of_times(given: dict[str, Any], several: bool = False) -> list[str]:
    """Leaves the first of them in the options."""
    times = list(dict.fromkeys(time.strip() for time in given.pop("as_of", ())))
    if len(times) > 1 and not several:
        raise InputError("Only 'fsmetrics run' takes several as-of times. Give --as-of once.")
    given["as_of"] = next(iter(times), None)
    return times


@dataclass(frozen=True)
class ComputingFlags:
    jobs: Jobs = None
    scheduler: Annotated[
        str | None, option("Computing", "A Dask scheduler's address.", metavar="ADDRESS")
    ] = None

    def start_workers(self, *classifiers: str) -> None:
        """While this process imports the engine, if it still has to."""
        if not self.scheduler and "pandas" not in sys.modules:
            start_ahead({"--jobs": [str(self.jobs)], "--classifiers": list(classifiers)})


def grid_file(given: dict[str, Any]) -> Path | None:
    return Path(given["grid"]) if given.get("grid") else None
