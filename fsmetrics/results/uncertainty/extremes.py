"""The selection metrics at the two ends of one quantity, and whether sampling variation explains the gap."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fsmetrics.arrays import Floats
from fsmetrics.errors import joined
from fsmetrics.results.run import Run
from fsmetrics.results.uncertainty.spread import ROUNDING, Measured, noise


@dataclass(frozen=True)
class Extremes:
    """The facts of a sentence about the ends of a column. Undefined values take no part."""

    lowest: tuple[str, ...]
    low: float
    highest: tuple[str, ...]
    high: float
    dissenting: tuple[str, ...] = ()
    """The classifiers for which either end goes to others."""

    @property
    def is_level(self) -> bool:
        return self.lowest == self.highest

    @property
    def is_undefined(self) -> bool:
        return not self.lowest


def extremes(values: pd.Series) -> Extremes:
    low, high = round(float(values.min()), 12), round(float(values.max()), 12)
    lowest, highest = (tuple(values.index[(values - end).abs() <= ROUNDING]) for end in (low, high))
    return Extremes(lowest, low, highest, high)


def metric_extremes(run: Run, by_key: Floats, without: tuple[str, ...] = ()) -> Extremes:
    """Of the selection metrics' means. `by_key` has KEY's four axes."""
    return extremes_over_classifiers(
        pd.DataFrame(by_key.mean(axis=(0, 2)), run.classifiers, run.metrics).drop(columns=list(without))
    )


def extremes_over_classifiers(table: pd.DataFrame) -> Extremes:
    """From classifiers by metrics."""
    whole, parts = extremes(table.mean()), {str(name): extremes(row) for name, row in table.iterrows()}
    dissenting = (
        name
        for name, part in parts.items()
        if not part.is_undefined
        and not (set(whole.lowest) & set(part.lowest) and set(whole.highest) & set(part.highest))
    )
    return replace(whole, dissenting=tuple(dissenting))


@dataclass(frozen=True)
class Contrast:
    """Each end holds the titles of all the metrics that tie there."""

    lowest: tuple[str, ...]
    highest: tuple[str, ...]
    low: float
    high: float
    count: int
    """The metrics that were compared."""
    is_clear: bool | None
    """None where the noise is unknown."""

    @property
    def is_flat(self) -> bool:
        return self.lowest == self.highest

    def selecting_by(self, end: str) -> str:
        return joined(getattr(self, end), "or")

    def significance(self) -> str:
        if self.is_clear is None:
            return "This run can't tell whether that difference is significant."
        return f"That difference is {'' if self.is_clear else 'not '}significant."


def contrast(run: Run, measure: Measured, without: Collection[str] = ()) -> Contrast | None:
    """None if no metric is left with a value. Any pair might have been the ends, so the test allows for all."""
    values = measure.values
    among = [n for n, name in enumerate(measure.metrics) if name not in without and np.isfinite(values[n])]
    if not among:
        return None
    low, high = min(among, key=values.__getitem__), max(among, key=values.__getitem__)
    lowest, highest = (
        tuple(run.titles[measure.metrics[n]] for n in among if abs(values[n] - values[end]) <= ROUNDING)
        for end in (low, high)
    )
    pairs = max(1, len(among) * (len(among) - 1) // 2)
    reach = noise(run, measure, np.array([low]), 0.025 / pairs)[high]
    is_clear = None if np.isnan(reach) else bool(values[high] - values[low] > reach)
    return Contrast(lowest, highest, float(values[low]), float(values[high]), len(among), is_clear)
