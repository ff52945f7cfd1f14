"""The groups of flags that commands share."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Annotated

import typer

from fsmetrics.cli.groups import FlagGroup, option
from fsmetrics.discovery.features.new_timing import Retiming
from fsmetrics.discovery.settings import TABLES, WHEN, DiscoverySettings
from fsmetrics.discovery.spec import LogSources
from fsmetrics.engine.settings import SELECTION, STUDY, Settings
from fsmetrics.errors import InputError, require_known
from fsmetrics.recipe.flags import from_flags
from fsmetrics.tables.examples import EXAMPLES
from fsmetrics.tables.options import ReadOptions, Roles
from fsmetrics.tables.sources import Source

File = Annotated[str, typer.Argument(metavar="FILE", help="A table, or example:NAME.", show_default=False)]


class StudyOptions(FlagGroup):
    spec, heading = Settings, STUDY


class SelectionOptions(FlagGroup):
    spec, heading = Settings, SELECTION


class ReadingOptions(FlagGroup):
    spec = ReadOptions

    def source(self, file: str) -> Source:
        return Source.named(file, ReadOptions(**self.values()))


class RoleOptions(FlagGroup):
    spec = Roles

    def roles(self, source: Source, columns: Collection[str], is_log: bool = False) -> Roles:
        """An example's own roles fill in what the user leaves open."""
        given = Roles(**self.values(columns))
        example = EXAMPLES[source.address] if source.kind == "example" else None
        own = example.roles if example else Roles()
        if not (label := given.label or (example and is_log and example.log_outcome) or own.label):
            what, flag = ("outcome", "--outcome") if is_log else ("label", "--label")
            raise InputError(
                f"No {what} is named. Give {flag} COLUMN; 'fsmetrics inspect FILE' lists the columns."
            )
        if label == own.label and not given.positive and given.split is None:
            given = replace(given, positive=own.positive, split=own.split)
        exclude = (name for name in dict.fromkeys(own.exclude + given.exclude) if name not in given.include)
        student = own.student if given.student is None else given.student or None
        return replace(given, label=label, student=student, exclude=tuple(exclude))


class DiscoveryOptions(FlagGroup):
    spec = DiscoverySettings

    @property
    def times(self) -> list[str]:
        """The as-of times. The settings hold the first."""
        return list(dict.fromkeys(time.strip() for time in self.values().get("as_of", ())))

    def require_one_time(self) -> None:
        if len(self.times) > 1:
            raise InputError("Only 'fsmetrics run' takes several as-of times. Give --as-of once.")

    def settings(self, roles: Roles, seed: int, columns: Collection[str]) -> DiscoverySettings:
        if roles.student is None:
            raise InputError("Discovery needs to know whose each row is. Give --student COLUMN.")
        given = self.values(columns)
        given["as_of"] = next(iter(self.times), None)
        given.update(positive=roles.positive, split=roles.split, exclude=roles.exclude, seed=seed)
        return DiscoverySettings(roles.label, roles.student, **given)


@dataclass(frozen=True)
class TableOptions:
    outcomes: Annotated[
        list[str] | None,
        option(
            TABLES, "A gradebook or roster. Repeatable: tables with the same keys are joined.", metavar="FILE"
        ),
    ] = None
    lookup: Annotated[
        list[str] | None, option(TABLES, "A table to join many-to-one. Repeatable.", metavar="FILE")
    ] = None

    def sources(self, log: Source) -> LogSources:
        shared = log.reading.for_other_tables()
        lookups, gradebooks = (
            [Source.named(file, shared) for file in files or ()] for files in (self.lookup, self.outcomes)
        )
        return LogSources.of(log, lookups, gradebooks)


@dataclass(frozen=True)
class RetimingOptions:
    """For new rows. A model keeps its own as-of time, start column and attempts."""

    as_of: Annotated[
        str | None, option(WHEN, "In place of the model's, such as next year's date.", metavar="T")
    ] = None
    start: Annotated[str | None, option(WHEN, "In place of the model's start column.", metavar="COLUMN")] = (
        None
    )
    until: Annotated[str | None, option(WHEN, "Leave out those who had left by then.", metavar="COLUMN")] = (
        None
    )
    keep_inactive: Annotated[
        bool, option(WHEN, "Score outcome rows that have no log row too.", "--keep-inactive")
    ] = False
    known: Annotated[
        list[str] | None, option(WHEN, "Columns that must be in the new rows.", metavar="A,B")
    ] = None
    attempt: Annotated[
        list[str] | None, option(WHEN, "In place of the model's attempt columns.", metavar="A,B")
    ] = None

    def retiming(self, columns: Collection[str]) -> Retiming:
        lists = from_flags(DiscoverySettings, {"known": self.known, "attempt": self.attempt}, columns)
        for name in lists.get("known", ()):
            require_known(name, columns, "column")
        return Retiming(self.as_of, self.start, self.until, self.keep_inactive, lists.get("attempt", ()))


@dataclass(frozen=True)
class ComputingOptions:
    jobs: Annotated[int | None, option("Computing", "Local workers. Default: every core.")] = None
    scheduler: Annotated[str | None, option("Computing", "A Dask scheduler's address.")] = None
