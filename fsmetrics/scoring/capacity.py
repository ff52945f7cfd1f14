"""Staff can reach only so many rows: the ones with the highest probabilities."""

import numpy as np

from fsmetrics.arrays import Flags, Floats
from fsmetrics.errors import InputError

USUAL_SHARE = 0.1
_NEARLY_ALL = 1 - 1e-12
"""A capacity of 1 is a count, so a share stays below it."""


def check_capacity(capacity: float | None) -> None:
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
