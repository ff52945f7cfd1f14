"""The tables of a study, once read."""

from collections.abc import Iterable
from datetime import UTC, timedelta, timezone
from functools import reduce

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

    def without_cells(self, notes: Iterable[str]) -> tuple[str, ...]:
        """These notes, for a file that may be shared."""
        quotations = sorted({text for table in self.all for text in table.quotations}, key=len, reverse=True)
        names = {f"'{name}'" for name in self.columns}
        hidden = [text for text in quotations if text not in names]
        return tuple(
            reduce(lambda note, text: note.replace(text, "(not shown)"), hidden, note) for note in notes
        )

    def join(self, settings: DiscoverySettings) -> Joined:
        return join_tables(
            _local(self.log), settings, list(map(_local, self.lookups)), list(map(_local, self.gradebooks))
        )

    def join_for(self, fitted: FittedFeatures) -> Joined:
        frames = [_local(table) if fitted.timing.is_local else table.frame for table in self.all]
        count = 1 + len(self.lookups)
        return fitted.join(frames[0], frames[1:count], frames[count:], fitted.timing)


def _local(table: Table) -> pd.DataFrame:
    """The reader gives times with a zone in UTC. Days, hours and weekdays follow the file's own offset."""
    offsets, frame = table.reading.learnt.offsets if table.reading.learnt else {}, table.frame
    zones = {
        name: timezone(timedelta(seconds=own))
        for name, own in offsets.items()
        if table.kinds.get(name) == "datetime"
    }
    return frame.assign(
        **{name: frame[name].dt.tz_localize(UTC).dt.tz_convert(zone) for name, zone in zones.items()}
    )
