"""Features that are ready for new data: definitions, look-ups and fill values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fsmetrics.discovery.computing import Computer, filled
from fsmetrics.discovery.definitions import (
    Aggregate,
    Definition,
    aggregates_in,
    columns_in,
    definition_from_json,
    definition_to_json,
    depth_of,
    name_of,
)
from fsmetrics.discovery.joining import Joined, assemble, require_columns
from fsmetrics.discovery.look_ups import LookUp
from fsmetrics.discovery.matching import Pairs
from fsmetrics.discovery.sentences import sentence
from fsmetrics.errors import InputError

FORMAT = "fsmetrics-features"
VERSION = 1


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

    @classmethod
    def fit(cls, definitions: Sequence[Definition], computer: Computer) -> "FittedFeatures":
        data = computer.data
        levels = dict.fromkeys(level for found in definitions for level in aggregates_in(found))
        features = [
            DiscoveredFeature(
                name_of(found),
                sentence(found, data.student, data.outcome_keys),
                found,
                filled(computer.per_outcome(found))[1],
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
        )

    @property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    def join(
        self, log: pd.DataFrame, lookups: Sequence[pd.DataFrame] = (), outcomes: pd.DataFrame | None = None
    ) -> Joined:
        """Join new tables as the training ones were.

        If training had an outcome table and none is given, each combination of its keys in the log
        is an outcome row, numbered by its first log row.
        """
        if outcomes is not None and not self.outcome_keys:
            raise InputError("These features were found without an outcome table. Leave it out here too.")
        needed = self._columns()
        data = assemble(
            log, lookups, outcomes, self.outcome, self.student, self.on, needed, self.outcome_keys
        )
        if set(data.outcome_keys) != set(self.outcome_keys):
            raise InputError(f"The outcome table must join the log on {', '.join(self.outcome_keys)}.")
        if self.outcome in needed and self.outcome not in data.log:
            note = (
                f"The log has no column '{self.outcome}', so features of its earlier values count as empty."
            )
            data = replace(data, log=data.log.assign(**{self.outcome: np.nan}), notes=(*data.notes, note))
        return data

    def values(self, data: Joined) -> pd.DataFrame:
        """One column per feature and one row per outcome row, with nothing missing."""
        computer = self.computer(data)
        columns = {item.name: computer.per_outcome(item.definition) for item in self.features}
        fills = {item.name: item.fill for item in self.features}
        return pd.DataFrame(columns, index=data.outcomes.index).fillna(fills)

    def computer(self, data: Joined) -> Computer:
        require_columns(data.log, self._columns())
        return Computer(data, self.time if self.time in data.log else None, self.look_ups)

    def to_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "version": VERSION,
            "student": self.student,
            "outcome": self.outcome,
            "time": self.time,
            "outcome_keys": list(self.outcome_keys),
            "on": [list(pair) for pair in self.on],
            "features": [
                {**vars(item), "definition": definition_to_json(item.definition)} for item in self.features
            ],
            "look_ups": [
                {"definition": definition_to_json(level), **look_up.to_json()}
                for level, look_up in self.look_ups.items()
            ],
        }

    @classmethod
    def from_json(cls, saved: Any) -> "FittedFeatures":
        if not isinstance(saved, Mapping) or saved.get("format") != FORMAT:
            raise InputError("This is not a file of discovered features. Choose one that discovery saved.")
        try:
            if saved["version"] > VERSION:
                raise InputError(
                    f"These features were saved in format version {saved['version']}, and this fsmetrics "
                    f"reads up to version {VERSION}. Upgrade fsmetrics to use them."
                )
            return cls._read(saved)
        except InputError:
            raise
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"The saved features are damaged ({error!r}). Save them again.") from error

    @classmethod
    def _read(cls, saved: Mapping[str, Any]) -> "FittedFeatures":
        features = tuple(
            DiscoveredFeature(
                item["name"], item["description"], definition_from_json(item["definition"]), item["fill"]
            )
            for item in saved["features"]
        )
        stored = {definition_from_json(item["definition"]): item for item in saved["look_ups"]}
        levels = [level for item in features for level in aggregates_in(item.definition)]
        return cls(
            features,
            {
                level: LookUp.from_json(stored[level])
                for level in levels
                if saved["student"] not in level.keys
            },
            saved["student"],
            saved["outcome"],
            saved["time"],
            tuple(saved["outcome_keys"]),
            tuple((a, b) for a, b in saved["on"]),
        )

    def _columns(self) -> list[str]:
        definitions = [item.definition for item in self.features]
        names = [name for found in definitions for name in columns_in(found)]
        if self.time and any(level.past_only for found in definitions for level in aggregates_in(found)):
            names.append(self.time)
        return names
