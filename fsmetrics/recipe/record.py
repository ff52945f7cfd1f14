"""The one specification of a study, or of a model: its data, their roles, and the settings."""

from dataclasses import dataclass, field, replace

from fsmetrics.discovery.spec import DiscoverySpec
from fsmetrics.engine.settings import Settings
from fsmetrics.scoring.decision_rule import DecisionRule
from fsmetrics.tables.options import Roles
from fsmetrics.tables.simulation import SimulatedClass
from fsmetrics.tables.sources import Source


@dataclass(frozen=True)
class ChosenFrom:
    """The run among whose models one was chosen."""

    models: int
    rows: int
    label_rule: str
    optimism: dict[str, float]
    """By judge: the choice's score in the run, less its score once corrected for the choosing."""
    margins: dict[str, float]
    """Half the corrected score's interval."""


@dataclass(frozen=True)
class Recipe:
    source: Source
    roles: Roles
    settings: Settings = field(default_factory=Settings)
    discovery: DiscoverySpec | None = None
    """To be repeated inside each outer fold. `source` is then its log."""
    flagging: DecisionRule = field(default_factory=DecisionRule)
    """For a model. A study always flags above one half."""
    chosen_from: ChosenFrom | None = None

    @classmethod
    def after(cls, discovery: DiscoverySpec, settings: Settings) -> "Recipe":
        """The study whose label is this discovery's outcome."""
        given = discovery.settings
        split = None if given.split is None else str(given.split)
        roles = Roles(given.outcome, given.student, tuple(given.positive), split, tuple(given.exclude))
        return cls(discovery.tables.log, roles, settings, discovery)

    @classmethod
    def simulated(cls, design: SimulatedClass, settings: Settings) -> "Recipe":
        return cls(Source.simulated(design), Roles("label", "student"), settings)

    @property
    def sources(self) -> list[Source]:
        return self.discovery.sources if self.discovery else [self.source]

    @property
    def default_name(self) -> str:
        return f"{self.source.name}: {self.roles.label}" + (
            f", with discovery{self.discovery.when}" if self.discovery else ""
        )

    def with_settings(self, **changes: object) -> "Recipe":
        return replace(self, settings=replace(self.settings, **changes))  # type: ignore[arg-type]

    def shareable(self) -> "Recipe":
        """As a result keeps it: without addresses, or the user's own objects."""
        discovery = self.discovery.without_addresses() if self.discovery else None
        return Recipe(self.source.without_address(), self.roles, self.settings.without_objects(), discovery)
