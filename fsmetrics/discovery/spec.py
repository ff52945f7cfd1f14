"""The one specification of a discovery: its tables and its settings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from fsmetrics.discovery.features.fitted import FittedFeatures
from fsmetrics.discovery.features.new_timing import Retiming
from fsmetrics.discovery.logs.joined import Joined
from fsmetrics.discovery.logs.joining import join_tables
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.errors import InputError
from fsmetrics.tables.options import Roles
from fsmetrics.tables.reading import Table
from fsmetrics.tables.sources import Load, Source


@dataclass(frozen=True)
class LogTables:
    log: Table
    lookups: tuple[Table, ...] = ()
    outcomes: Table | None = None
    more_outcomes: tuple[Table, ...] = ()
    """Tables with the same keys as `outcomes`, to be joined to its side."""

    @property
    def gradebooks(self) -> list[Table]:
        return [self.outcomes, *self.more_outcomes] if self.outcomes else []

    @property
    def all(self) -> list[Table]:
        return [self.log, *self.lookups, *self.gradebooks]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for table in self.all for name in table.kinds))

    def join(self, settings: DiscoverySettings) -> Joined:
        return join_tables(self.log.frame, settings, _frames(self.lookups), _frames(self.gradebooks))

    def join_for(
        self, fitted: FittedFeatures, retiming: Retiming | None = None
    ) -> tuple[FittedFeatures, Joined]:
        """The features as they apply to these new tables, and the tables joined and cut for them."""
        retiming = retiming or Retiming()
        applied = retiming.applied_to(fitted)
        joined = applied.join(self.log.frame, _frames(self.lookups), _frames(self.gradebooks), applied.timing)
        return applied, replace(joined, notes=(*joined.notes, *retiming.notes(fitted, joined)))


def _frames(tables: Sequence[Table]) -> list[pd.DataFrame]:
    return [table.frame for table in tables]


@dataclass(frozen=True)
class LogSources:
    log: Source
    lookups: tuple[Source, ...] = ()
    outcomes: Source | None = None
    more_outcomes: tuple[Source, ...] = ()

    @classmethod
    def of(cls, log: Source, lookups: Iterable[Source], gradebooks: Iterable[Source]) -> "LogSources":
        given = tuple(gradebooks)
        return cls(log, tuple(lookups), given[0] if given else None, given[1:])

    @property
    def gradebooks(self) -> list[Source]:
        return [self.outcomes, *self.more_outcomes] if self.outcomes else []

    @property
    def all(self) -> list[Source]:
        return [self.log, *self.lookups, *self.gradebooks]

    def load(self, load: Load) -> LogTables:
        log, outcomes = load(self.log), load(self.outcomes) if self.outcomes else None
        return LogTables(log, tuple(map(load, self.lookups)), outcomes, tuple(map(load, self.more_outcomes)))


@dataclass(frozen=True)
class DiscoverySpec:
    tables: LogSources
    settings: DiscoverySettings

    @classmethod
    def for_roles(
        cls, tables: LogSources, roles: Roles, seed: int, levers: Mapping[str, Any]
    ) -> "DiscoverySpec":
        """Of the label that these roles name."""
        if roles.student is None:
            raise InputError("Discovery needs to know whose each row is. Name the student column.")
        shared = {"positive": roles.positive, "split": roles.split, "exclude": roles.exclude, "seed": seed}
        return cls(tables, DiscoverySettings(roles.label, roles.student, **{**levers, **shared}))

    @property
    def sources(self) -> list[Source]:
        return self.tables.all

    @property
    def default_name(self) -> str:
        return f"{self.tables.log.name}: features for {self.settings.outcome}{self.when}"

    @property
    def when(self) -> str:
        return "" if self.settings.as_of is None else f", as of {self.settings.as_of}"

    def without_addresses(self) -> "DiscoverySpec":
        tables, hidden = self.tables, Source.without_address
        return replace(
            self,
            tables=LogSources.of(
                hidden(tables.log), map(hidden, tables.lookups), map(hidden, tables.gradebooks)
            ),
        )

    def as_of(self, time: str) -> "DiscoverySpec":
        return replace(self, settings=replace(self.settings, as_of=time))

    def reading_notes(self, tables: LogTables) -> list[str]:
        pairs = zip(self.sources, tables.all, strict=True)
        return [f"{source.name}: {note}" for source, table in pairs for note in table.notes]
