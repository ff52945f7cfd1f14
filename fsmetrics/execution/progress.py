"""How far a run has come, and how long it still needs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

_TRUST_IN_ESTIMATE_SECONDS = 5.0


@dataclass(frozen=True)
class Progress:
    stage: str
    share: float = 0.0
    seconds_left: float | None = None


Watch: TypeAlias = Callable[[Progress], None]
"""Called several times a second. It may raise to stop the run."""


def seconds_left(expected: float, share: float, elapsed: float) -> float:
    """The estimate for what remains, corrected by the speed so far."""
    slowness = (elapsed + _TRUST_IN_ESTIMATE_SECONDS) / (expected * share + _TRUST_IN_ESTIMATE_SECONDS)
    return expected * (1 - share) * slowness


def duration_text(seconds: float) -> str:
    for unit, size in (("days", 86_400), ("hours", 3_600), ("minutes", 60)):
        if seconds >= 1.5 * size:
            return f"{round(seconds / size):,} {unit}"
    return f"{max(2, round(seconds))} seconds"
