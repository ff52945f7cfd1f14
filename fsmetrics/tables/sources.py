"""Where a table comes from, in a form that can be stored and opened again."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Generic, Literal, TypeAlias, TypeVar

from fsmetrics.tables.examples import PREFIX, find_example
from fsmetrics.tables.options import ReadOptions
from fsmetrics.tables.reading import Table, table_from_frame
from fsmetrics.tables.scenarios import SCENARIOS, simulate
from fsmetrics.tables.simulation import SimulatedClass

Member = TypeVar("Member")


@dataclass(frozen=True)
class Source:
    kind: Literal["example", "upload", "file", "simulation", "elsewhere"]
    """'elsewhere' can't be opened: a DataFrame, or the table behind a run's file."""
    address: str
    """An example's name, an upload's digest, a path, or a simulation's design as JSON."""
    name: str
    """As a command would name it."""
    reading: ReadOptions = field(default_factory=ReadOptions)

    @classmethod
    def named(cls, file: str | Path, reading: ReadOptions | None = None) -> "Source":
        """From a command's FILE: a path or `example:NAME`."""
        if example := find_example(str(file)):
            return cls("example", example.name, PREFIX + example.name, reading or ReadOptions())
        return cls("file", str(Path(file).expanduser().absolute()), Path(file).name, reading or ReadOptions())

    @classmethod
    def simulated(cls, design: SimulatedClass) -> "Source":
        return cls("simulation", json.dumps(asdict(design)), "simulated.csv")

    @classmethod
    def of_scenario(cls, name: str, **arguments: float) -> "Source":
        return cls("simulation", json.dumps({"scenario": name, **arguments}), f"{name}.csv")

    def made_up(self) -> Table:
        """The table of a simulation."""
        design = json.loads(self.address)
        scenario = design.pop("scenario", None)
        return table_from_frame(
            SCENARIOS[scenario](**design) if scenario else simulate(SimulatedClass(**design))
        )

    def without_address(self) -> "Source":
        """For a file that may be shared, and must not tell where its author keeps things."""
        return Source("elsewhere", "", self.name, self.reading.without_texts())


DATA_FRAME = Source("elsewhere", "", "DataFrame")
Load: TypeAlias = Callable[[Source], Table]


def remembering(load: Load) -> Load:
    """It reads each source once."""
    read: dict[str, Table] = {}

    def load_once(source: Source) -> Table:
        if repr(source) not in read:
            read[repr(source)] = load(source)
        return read[repr(source)]

    return load_once


@dataclass(frozen=True)
class TableSet(Generic[Member]):
    """A table or, for discovery, a log with the tables that are joined to it."""

    log: Member
    lookups: tuple[Member, ...] = ()
    gradebooks: tuple[Member, ...] = ()
    """They have the same keys, and are joined side by side."""

    @property
    def all(self) -> list[Member]:
        return [self.log, *self.lookups, *self.gradebooks]

    @property
    def outcomes(self) -> Member | None:
        """The gradebook whose rows are the outcome rows."""
        return next(iter(self.gradebooks), None)


Sources: TypeAlias = TableSet[Source]
