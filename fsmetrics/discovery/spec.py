"""The one specification of a discovery: its tables and its settings."""

from dataclasses import dataclass, replace

from fsmetrics.discovery.joining import Joined, join_tables
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.tables.reading import Table
from fsmetrics.tables.sources import Load, Source


@dataclass(frozen=True)
class LogTables:
    log: Table
    lookups: tuple[Table, ...] = ()
    outcomes: Table | None = None

    @property
    def all(self) -> list[Table]:
        return [self.log, *self.lookups, *([self.outcomes] if self.outcomes else [])]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for table in self.all for name in table.kinds))

    def join(self, settings: DiscoverySettings) -> Joined:
        outcomes = None if self.outcomes is None else self.outcomes.frame
        return join_tables(self.log.frame, settings, [table.frame for table in self.lookups], outcomes)


@dataclass(frozen=True)
class LogSources:
    log: Source
    lookups: tuple[Source, ...] = ()
    outcomes: Source | None = None

    @property
    def all(self) -> list[Source]:
        return [self.log, *self.lookups, *([self.outcomes] if self.outcomes else [])]

    def load(self, load: Load) -> LogTables:
        return LogTables(
            load(self.log), tuple(map(load, self.lookups)), load(self.outcomes) if self.outcomes else None
        )


@dataclass(frozen=True)
class DiscoverySpec:
    tables: LogSources
    settings: DiscoverySettings

    @property
    def sources(self) -> list[Source]:
        return self.tables.all

    @property
    def default_name(self) -> str:
        return f"{self.tables.log.name}: features for {self.settings.outcome}"

    def without_addresses(self) -> "DiscoverySpec":
        tables, hidden = self.tables, Source.without_address
        outcomes = hidden(tables.outcomes) if tables.outcomes else None
        return replace(
            self, tables=LogSources(hidden(tables.log), tuple(map(hidden, tables.lookups)), outcomes)
        )

    def reading_notes(self, tables: LogTables) -> list[str]:
        pairs = zip(self.sources, tables.all, strict=True)
        return [f"{source.name}: {note}" for source, table in pairs for note in table.notes]
