"""Whom a saved model flags: the rows above a threshold, or as many as staff can reach."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.errors import InputError
from fsmetrics.scoring.capacity import check_capacity
from fsmetrics.scoring.predictions import decide

USUAL_THRESHOLD = 0.5


@dataclass(frozen=True)
class DecisionRule:
    """With neither field, the rows above one half."""

    threshold: float | None = None
    """On the probability before any correction, as in a study."""
    capacity: float | None = None
    """A share of the rows if below 1, and else a count."""

    def __post_init__(self) -> None:
        threshold, capacity = self.threshold, self.capacity
        if threshold is not None and capacity is not None:
            raise InputError("A model flags by a threshold or by a capacity. Give just one of them.")
        if threshold is not None:
            if not isinstance(threshold, Real) or not 0 <= threshold <= 1:
                raise InputError(
                    f"The threshold is {threshold}. Give a probability from 0 to 1, such as 0.3."
                )
            object.__setattr__(self, "threshold", float(threshold))
        if capacity is not None:
            if not isinstance(capacity, Real):
                raise InputError(f"The capacity is {capacity!r}. Give a number.")
            check_capacity(capacity)
            object.__setattr__(self, "capacity", float(capacity))

    @classmethod
    def asked(cls, threshold: float | None, settings: Any) -> "DecisionRule":
        """Beside a threshold, a capacity can only be meant for selecting by."""
        only_selects = threshold is not None and "recall_at_capacity" in settings.metrics
        return cls(threshold, None if only_selects else settings.capacity)

    @classmethod
    def if_given(cls, threshold: float | None, capacity: float | None) -> "DecisionRule | None":
        return None if threshold is None and capacity is None else cls(threshold, capacity)

    @property
    def cut(self) -> float:
        return USUAL_THRESHOLD if self.threshold is None else self.threshold

    @property
    def is_usual(self) -> bool:
        return self.capacity is None and self.cut == USUAL_THRESHOLD

    def flags(self, uncorrected: Floats) -> Flags:
        """For one model's rows."""
        if self.capacity is None:
            return decide(uncorrected, self.cut)
        places = self.capacity if self.capacity >= 1 else max(1, round(self.capacity * len(uncorrected)))
        return ranks_of(uncorrected) <= places


def ranks_of(probabilities: Floats) -> Ints:
    """1 is the highest. Equal probabilities keep their order, so that a capacity is met exactly."""
    ranks = np.empty(len(probabilities), np.int64)
    ranks[np.argsort(-probabilities, kind="stable")] = np.arange(1, len(ranks) + 1)
    return ranks
