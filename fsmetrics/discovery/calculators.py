"""The registry of calculators. An entry here is searched, worded, weighted and saved everywhere."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.discovery import running


@dataclass(frozen=True)
class Calculator:
    """A way to reduce a group of rows to one number."""

    running: Callable[[Floats, Ints], Floats]
    """The statistic after each value. Its last entry serves a whole group; earlier ones, past-only mode."""
    phrase: str
    """Its wording for a column, as in "their highest {}"."""
    noun: str
    """Its wording for another feature, as in "the range, over their entries, of ..."."""
    weight: float
    """Its default interpretability, in (0, 1]."""
    reads: Literal["values", "rows", "time", "timed values", "levels", "one level"] = "values"
    """Timed values come as (time, value) pairs, levels as codes, and one level as 1 or 0."""
    empty: float = np.nan
    """The value of a group without rows."""
    ignores_repeats: bool = False
    from_now: bool = False
    """Whether it gives a time, and the feature is how long ago that was."""
    personal: bool = False
    """Whether it is tried only on a student's own rows."""


CALCULATORS: dict[str, Calculator] = {
    "mean": Calculator(running.running_mean, "mean {}", "mean", 1.0),
    "sum": Calculator(running.running_sum, "total {}", "total", 0.98),
    "max": Calculator(running.running_max, "highest {}", "highest", 0.95, ignores_repeats=True),
    "min": Calculator(running.running_min, "lowest {}", "lowest", 0.95, ignores_repeats=True),
    "count": Calculator(running.running_count, "number of {} values", "count", 1.0, reads="rows", empty=0.0),
    "std": Calculator(running.running_std, "standard deviation of {}", "standard deviation", 0.85),
    "log-gap": Calculator(
        running.running_log_gap, "mean log gap between {}", "mean log gap", 0.8, reads="time"
    ),
    "since-last": Calculator(
        running.running_latest, "{}", "time since the last", 1.0, reads="time", from_now=True, personal=True
    ),
    "trend": Calculator(
        running.running_slope, "trend in {}", "trend", 0.9, reads="timed values", personal=True
    ),
    "distinct": Calculator(
        running.running_distinct,
        "number of different {}",
        "distinct count",
        0.95,
        reads="levels",
        empty=0.0,
        personal=True,
    ),
    "share": Calculator(running.running_mean, "share of {}", "share", 0.95, reads="one level", personal=True),
    "none": Calculator(running.running_zero, "{}", "no row yet", 1.0, reads="rows", empty=1.0, personal=True),
}
