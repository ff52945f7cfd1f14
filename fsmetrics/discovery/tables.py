"""The tables of a study, once read."""

from collections.abc import Sequence

import pandas as pd

from fsmetrics.discovery.features.fitted import FittedFeatures
from fsmetrics.discovery.logs.joined import Joined
from fsmetrics.discovery.logs.joining import join_tables
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.tables.reading import Table
from fsmetrics.tables.sources import Load, Sources, TableSet


class LogTables(TableSet[Table]):
    @classmethod
    def read(cls, sources: Sources, load: Load) -> "LogTables":
        return cls(load(sources.log), tuple(map(load, sources.lookups)), tuple(map(load, sources.gradebooks)))

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for table in self.all for name in table.kinds))

    def notes(self, sources: Sources) -> list[str]:
        """What was assumed in reading each, under its name."""
        pairs = zip(sources.all, self.all, strict=True)
        return [f"{source.name}: {note}" for source, table in pairs for note in table.notes]

    def join(self, settings: DiscoverySettings) -> Joined:
        return join_tables(self.log.frame, settings, _frames(self.lookups), _frames(self.gradebooks))

    def join_for(self, fitted: FittedFeatures) -> Joined:
        return fitted.join(self.log.frame, _frames(self.lookups), _frames(self.gradebooks), fitted.timing)


def _frames(tables: Sequence[Table]) -> list[pd.DataFrame]:
    return [table.frame for table in tables]
