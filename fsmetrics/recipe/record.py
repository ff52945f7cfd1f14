"""All that a user said of a study, a discovery or a model. Every later step starts from it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from fsmetrics.discovery.settings import DiscoveryOptions, DiscoverySettings
from fsmetrics.engine.settings import Settings
from fsmetrics.errors import InputError, Remedy
from fsmetrics.scoring.decision_rule import DecisionRule
from fsmetrics.spec import values_of
from fsmetrics.tables.options import Roles
from fsmetrics.tables.simulation import SimulatedClass
from fsmetrics.tables.sources import Source, Sources, TableSet

LEAVERS_INCLUDED = (
    "Who had left by then is unknown, so the scores include any students who were already gone."
)


@dataclass(frozen=True)
class ChosenFrom:
    """The run among whose models one was chosen."""

    models: int
    rows: int
    label_rule: str
    optimism: dict[str, float]
    """By evaluation metric: the choice's score in the run, less its score once corrected for the choosing."""
    margins: dict[str, float]
    """Half the corrected score's interval."""


@dataclass(frozen=True)
class Recipe:
    source: Source
    """The table or log, with how it is read."""
    roles: Roles
    settings: Settings = field(default_factory=Settings)
    discovery: DiscoveryOptions | None = None
    """If `source` is a log. A study repeats the discovery inside each outer fold."""
    lookups: tuple[Source, ...] = ()
    gradebooks: tuple[Source, ...] = ()
    flagging: DecisionRule = field(default_factory=DecisionRule)
    """Whom a saved model flags."""
    chosen_from: ChosenFrom | None = None
    resamples: int | None = None
    """For the intervals of a linear model's equation. None for as many as take a minute or so."""

    @classmethod
    def of_search(
        cls, tables: Sources, search: DiscoverySettings, settings: Settings | None = None
    ) -> "Recipe":
        """The recipe whose `search` this is."""
        split = None if search.split is None else str(search.split)
        roles = Roles(search.outcome, search.student, tuple(search.positive), split, tuple(search.exclude))
        options, settings = DiscoveryOptions(**values_of(search)), settings or Settings(seed=search.seed)
        return cls(tables.log, roles, settings, options, tables.lookups, tables.gradebooks)

    @classmethod
    def simulated(cls, design: SimulatedClass, settings: Settings) -> "Recipe":
        return cls(Source.simulated(design), Roles("label", "student"), settings)

    @property
    def search(self) -> DiscoverySettings:
        """The discovery of this label."""
        roles, options = self.roles, values_of(self.discovery or DiscoveryOptions())
        if roles.student is None:
            raise InputError(
                "Discovery needs to know whose each row is. Name the student column.", Remedy("student")
            )
        shared = self.settings.seed, roles.positive, roles.split, roles.exclude
        return DiscoverySettings(roles.label, roles.student, *shared, **options)

    @property
    def tables(self) -> Sources:
        return TableSet(self.source, self.lookups, self.gradebooks)

    @property
    def sources(self) -> list[Source]:
        return self.tables.all

    @property
    def may_include_leavers(self) -> bool:
        """The outcome of a student who is gone is no prediction, and makes scores optimistic."""
        search = self.discovery
        return search is not None and search.as_of is not None and not (search.until or search.nobody_left)

    @property
    def paths(self) -> list[Path]:
        return [Path(source.address) for source in self.sources if source.kind == "file"]

    def at_places_of(self, other: "Recipe") -> "Recipe":
        """A result's recipe, with the files' places and the texts that it doesn't keep."""
        return self.with_sources(
            replace(there, reading=replace(own.reading, skip_rows_with=there.reading.skip_rows_with))
            for own, there in zip(self.sources, other.sources, strict=True)
        )

    def name_as(self, kind: str) -> str:
        """What the list of runs calls a study, a discovery or a model of it."""
        when = f", as of {self.discovery.as_of}" if self.discovery and self.discovery.as_of else ""
        if kind == "discovery":
            return f"{self.source.name}: features for {self.roles.label}{when}"
        return f"{self.source.name}: {self.roles.label}" + (
            f", with discovery{when}" if self.discovery else ""
        )

    @property
    def default_name(self) -> str:
        return self.name_as("study")

    def with_settings(self, **changes: Any) -> "Recipe":
        return replace(self, settings=replace(self.settings, **changes))

    def on_day(self, time: str) -> "Recipe":
        return replace(self, discovery=self.discovery and replace(self.discovery, as_of=time))

    def with_sources(self, sources: Iterable[Source]) -> "Recipe":
        """One in place of each of its own."""
        source, *others = sources
        count = len(self.lookups)
        return replace(self, source=source, lookups=tuple(others[:count]), gradebooks=tuple(others[count:]))

    def shareable(self) -> "Recipe":
        """As a result keeps it: without addresses, or the user's own objects."""
        hidden = self.with_sources(map(Source.without_address, self.sources))
        return replace(hidden, settings=self.settings.without_objects())
