"""A doubt about the data, as a record that each front end can show in its own way."""

from dataclasses import dataclass
from typing import Literal

from fsmetrics.errors import Remedy

FindingKind = Literal[
    "giveaway", "unfit", "repeated-ids", "codes", "constant", "missing", "rare-class", "rows-left-out"
]


@dataclass(frozen=True)
class Finding:
    kind: FindingKind
    columns: tuple[str, ...]
    cause: str
    """A sentence that names the columns."""
    advice: str = ""
    """What was done or could be, in words that suit any front end."""
    remedies: tuple[Remedy, ...] = ()
    """The settings that follow the advice, or undo what was done."""

    def __str__(self) -> str:
        return f"{self.cause} {self.advice}".strip()
