"""Who is flagged: the rows above a threshold, or as many as staff can reach."""

from contextlib import suppress
from dataclasses import dataclass
from numbers import Real

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.errors import InputError, listed

AT_BASE_RATE, TUNED, BY_COST = "base-rate", "tuned", "cost"
RULES = (AT_BASE_RATE, TUNED, BY_COST)
MARGIN = 1e-9
USUAL_SHARE = 0.1
_NEARLY_ALL = 1 - 1e-12
"""A capacity of 1 is a count, so a share stays below it."""


def decide(probabilities: Floats, threshold: float | Floats) -> Flags:
    """The margin keeps a model that says exactly the threshold from flagging rows by rounding error."""
    return probabilities > threshold + MARGIN


def own_base_rate(imbalance: str, base_rate: float) -> float:
    """On the scale of a model's probabilities. A model of equal classes sees a base rate of one half."""
    return 0.5 if imbalance in ("smote", "weights") else float(base_rate)


def cost_threshold(ratio: float) -> float:
    """Above this risk, a flag is expected to cost less than a miss."""
    return 1 / (1 + ratio)


def checked_threshold(threshold: object, *rules: str) -> str | float:
    """One of these rules, or a probability, which may come as text."""
    if isinstance(threshold, str) and (word := threshold.strip().lower()) in rules:
        return word
    with suppress(TypeError, ValueError):
        if 0 <= (number := float(threshold)) <= 1:  # type: ignore[arg-type]
            return number
    others = f"{listed(rules)}, or " * bool(rules)
    raise InputError(f"The threshold is {threshold!r}. Give {others}a probability from 0 to 1, such as 0.3.")


@dataclass(frozen=True)
class DecisionRule:
    """How a saved model cuts its list. With neither field, at the threshold that it was selected under."""

    threshold: float | None = None
    """On the probabilities that the list shows."""
    capacity: float | None = None
    """A share of the rows if below 1, and else a count."""

    def __post_init__(self) -> None:
        if self.threshold is not None and self.capacity is not None:
            raise InputError("A model flags by a threshold or by a capacity. Give just one of them.")
        if self.threshold is not None:
            object.__setattr__(self, "threshold", checked_threshold(self.threshold))
        if self.capacity is not None:
            check_capacity(self.capacity)
            object.__setattr__(self, "capacity", float(self.capacity))

    def __bool__(self) -> bool:
        return self.threshold is not None or self.capacity is not None

    def check_suits(self, is_binary: bool) -> None:
        if self and not is_binary:
            raise InputError(
                "A model of marks or levels flags no one, so it takes no threshold or capacity. Leave that out."
            )

    def flags(self, probabilities: Floats, own_threshold: float | Floats) -> Flags:
        """For one model's rows."""
        if self.capacity is None:
            return decide(probabilities, own_threshold if self.threshold is None else self.threshold)
        places = self.capacity if self.capacity >= 1 else max(1, round(self.capacity * len(probabilities)))
        return ranks_of(probabilities) <= places


def ranks_of(probabilities: Floats) -> Ints:
    """1 is the highest. Equal probabilities keep their order, so that a capacity is met exactly."""
    ranks = np.empty(len(probabilities), np.int64)
    ranks[np.argsort(-probabilities, kind="stable")] = np.arange(1, len(ranks) + 1)
    return ranks


def check_capacity(capacity: float | None) -> None:
    if not isinstance(capacity, Real | None):
        raise InputError(f"The capacity is {capacity!r}. Give a number.")
    if capacity is not None and not (0 < capacity < 1 or (capacity >= 1 and float(capacity).is_integer())):
        raise InputError(
            f"The capacity is {capacity:g}. Give a share between 0 and 1, such as 0.2, or a whole number of rows."
        )


def capacity_share(capacity: float | None, rows: int) -> float:
    """A share stays as it is, and a count becomes a share of these rows."""
    if capacity is None:
        return USUAL_SHARE
    return capacity if capacity < 1 else min(capacity / rows, _NEARLY_ALL)


def positives_reached(labels: Flags, probabilities: Floats, contacted: Floats) -> Floats:
    """For one model: the positive rows among each number of highest probabilities. Ties count in proportion."""
    _, tie, rows = np.unique(-probabilities, return_inverse=True, return_counts=True)
    return np.interp(contacted, np.r_[0, rows.cumsum()], np.r_[0, np.bincount(tie, labels).cumsum()])
