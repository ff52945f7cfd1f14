"""Features that are ready for new data: definitions, look-ups and fill values."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from fsmetrics.discovery.features.computing import Computer, median_of
from fsmetrics.discovery.features.definitions import (
    Aggregate,
    Column,
    Definition,
    aggregates_in,
    columns_in,
    definition_from_json,
    definition_to_json,
    depth_of,
    name_of,
    needs_time,
    steps_in,
)
from fsmetrics.discovery.features.look_ups import LookUp
from fsmetrics.discovery.features.sentences import Wording
from fsmetrics.discovery.logs.joined import Joined
from fsmetrics.discovery.logs.joining import JoinPlan, OutcomeTables, assemble, listed_tables, require_columns
from fsmetrics.discovery.logs.matching import Pairs
from fsmetrics.discovery.logs.timing import Timing
from fsmetrics.errors import InputError
from fsmetrics.records import Document, Format, damaged


@dataclass(frozen=True)
class _SavedFeatures:
    student: str
    outcome: str
    time: str | None
    outcome_keys: tuple[str, ...]
    on: tuple[tuple[str, str], ...]
    timing: Timing
    attempt: tuple[str, ...]
    features: list[Document]
    look_ups: list[Document]


def _with_timing(saved: Document) -> Document:
    """Version 1 knew the whole log, and dropped the inactive."""
    return {**saved, "timing": {}, "attempt": []}


FEATURES = Format("features", "file of discovered features", _SavedFeatures, (_with_timing,))


@dataclass(frozen=True)
class DiscoveredFeature:
    name: str
    description: str
    definition: Definition
    fill: float
    """The training median, which stands in for a missing value."""

    @property
    def depth(self) -> int:
        return depth_of(self.definition)


@dataclass(frozen=True)
class FittedFeatures:
    """Groups keyed by student are computed from the rows given; the others come from `look_ups`."""

    features: tuple[DiscoveredFeature, ...]
    look_ups: Mapping[Aggregate, LookUp]
    student: str
    outcome: str
    time: str | None
    outcome_keys: tuple[str, ...]
    on: Pairs
    timing: Timing = field(default_factory=Timing)
    attempt: tuple[str, ...] = ()

    @classmethod
    def fit(cls, definitions: Sequence[Definition], computer: Computer, wording: Wording) -> "FittedFeatures":
        data = computer.data
        levels = dict.fromkeys(level for found in definitions for level in aggregates_in(found))
        features = [
            DiscoveredFeature(
                name_of(found),
                wording.sentence(found),
                found,
                median_of(computer.per_outcome(found)),
            )
            for found in definitions
        ]
        return cls(
            tuple(features),
            {level: computer.look_up(level) for level in levels if data.student not in level.keys},
            data.student,
            str(data.outcome.name),
            computer.time,
            data.outcome_keys,
            tuple(dict.fromkeys(pair for found in data.matches for pair in found.pairs)),
            data.timing,
            computer.rows.attempt,
        )

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    def join(
        self,
        log: pd.DataFrame,
        lookups: Sequence[pd.DataFrame] = (),
        outcomes: OutcomeTables = None,
        timing: Timing | None = None,
    ) -> Joined:
        """Join and cut new tables as the training ones were, but score everyone: `until` applies only in `timing`.

        If training had an outcome table and none is given, each combination of its keys in the log
        is an outcome row, numbered by its first log row.
        """
        gradebooks, timing = listed_tables(outcomes), timing or replace(self.timing, until=None)
        if gradebooks and not self.outcome_keys:
            raise InputError("These features were found without an outcome table. Leave it out here too.")
        needed = self._columns()
        plan = JoinPlan(self.outcome, self.student, self.on, needed, self.outcome_keys, self.time, timing)
        data = assemble(log, lookups, gradebooks, plan)
        if set(data.outcome_keys) != set(self.outcome_keys):
            raise InputError(f"The outcome table must join the log on {', '.join(self.outcome_keys)}.")
        data = replace(data, log=self._respelled(data.log))
        if self.outcome in needed and self.outcome not in data.log:
            note = (
                f"The log has no column '{self.outcome}', so features of its earlier values count as empty."
            )
            data = replace(data, log=data.log.assign(**{self.outcome: np.nan}), notes=(*data.notes, note))
        if timing.keep_inactive and self.outcome_keys and not gradebooks:
            note = (
                "Without a roster, students who have no log row are not scored. Give it as the outcome table."
            )
            data = replace(data, notes=(*data.notes, note))
        return data

    def values(self, data: Joined) -> pd.DataFrame:
        """One column per feature and one row per outcome row, with nothing missing."""
        return self.filled_in(self.measured(data))

    def measured(self, data: Joined) -> pd.DataFrame:
        """The values before any is filled in."""
        computer = self.computer(data)
        columns = {item.name: computer.per_outcome(item.definition) for item in self.features}
        return pd.DataFrame(columns, index=data.outcomes.index)

    def filled_in(self, measured: pd.DataFrame) -> pd.DataFrame:
        return measured.fillna({item.name: item.fill for item in self.features})

    def computer(self, data: Joined) -> Computer:
        require_columns(data.log, self._columns())
        return Computer(data, self.time if self.time in data.log else None, self.look_ups, self.attempt)

    def to_json(self) -> Document:
        features = [
            {**vars(item), "definition": definition_to_json(item.definition)} for item in self.features
        ]
        look_ups = [
            {"definition": definition_to_json(level), **look_up.to_json()}
            for level, look_up in self.look_ups.items()
        ]
        about = (
            self.student,
            self.outcome,
            self.time,
            self.outcome_keys,
            tuple(self.on),
            self.timing,
            self.attempt,
        )
        return FEATURES.write(_SavedFeatures(*about, features, look_ups))

    @classmethod
    def from_json(cls, document: Any) -> "FittedFeatures":
        saved = FEATURES.read(document)
        try:
            features = tuple(
                DiscoveredFeature(
                    item["name"], item["description"], definition_from_json(item["definition"]), item["fill"]
                )
                for item in saved.features
            )
            stored = {definition_from_json(item["definition"]): item for item in saved.look_ups}
            levels = [level for item in features for level in aggregates_in(item.definition)]
            look_ups = {
                level: LookUp.from_json(stored[level]) for level in levels if saved.student not in level.keys
            }
        except InputError:
            raise
        except (KeyError, TypeError, ValueError) as error:
            raise damaged(FEATURES.what) from error
        about = (
            saved.student,
            saved.outcome,
            saved.time,
            saved.outcome_keys,
            saved.on,
            saved.timing,
            saved.attempt,
        )
        return cls(features, look_ups, *about)

    def _respelled(self, log: pd.DataFrame) -> pd.DataFrame:
        """A level that the new log writes only in another case is that level."""
        known: dict[str, set[str]] = defaultdict(set)
        for step in (step for item in self.features for step in steps_in(item.definition)):
            if isinstance(step, Column):
                known[step.column].update(step.levels)
            elif isinstance(step, Aggregate) and step.filter:
                known[step.filter.column].add(step.filter.level)
        for name, levels in (item for look_up in self.look_ups.values() for item in look_up.keys.items()):
            known[str(name)].update(levels.dropna())
        for name in known.keys() & set(log.select_dtypes("str")):
            present = set(log[name].dropna().unique())
            absent = {level.casefold(): level for level in known[name] - present}
            if spellings := {
                old: new for old in present - known[name] if (new := absent.get(old.casefold()))
            }:
                log = log.assign(**{name: log[name].replace(spellings)})
        return log

    def _columns(self) -> list[str]:
        names = [name for item in self.features for name in columns_in(item.definition)]
        if self.time and any(needs_time(item.definition) for item in self.features):
            names += [self.time, *self.attempt]
        return names
