"""Who has the most and the least of something, ties and all."""

from dataclasses import dataclass, replace

import pandas as pd

from fsmetrics.arrays import Floats
from fsmetrics.results.evidence import ROUNDING
from fsmetrics.results.run import Run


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
