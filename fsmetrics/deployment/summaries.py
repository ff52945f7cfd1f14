"""All that a model remembers of a training column: a few quantiles, and the shares of rows around them."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pandas as pd

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.tables.features import Feature, feature_matrix

Kind = Literal["number", "datetime", "level"]
QUANTILES = {
    "least": 0,
    "tenth": 0.1,
    "lower": 0.25,
    "median": 0.5,
    "upper": 0.75,
    "ninetieth": 0.9,
    "most": 1,
}


@dataclass(frozen=True)
class ColumnSummary:
    kind: Kind
    students: float
    """How many independent students the rows are worth."""
    missing: float
    shares: dict[str, float]
    """Of the rows that have a value: by level, or by the names in `bands`."""
    quantiles: dict[str, float] = field(default_factory=dict)
    """A date counts in seconds since 1970."""

    @property
    def commonest(self) -> str | None:
        """None if that is the missing level."""
        level = max(self.shares, key=self.shares.__getitem__)
        return level if self.shares[level] * (1 - self.missing) >= self.missing else None

    @property
    def knows_blanks(self) -> bool:
        """Whether a blank is one of the levels that the model learnt, rather than a gap to fill."""
        return self.kind == "level" and self.missing > 0

    def bands(self, values: Floats) -> dict[str, Flags]:
        at = self.quantiles
        return {
            "below the lower quartile": values < at["lower"],
            "below the median": values < at["median"],
            "above the median": values > at["median"],
            "above the upper quartile": values > at["upper"],
            "in the tails": (values < at["tenth"]) | (values > at["ninetieth"]),
            "outside the range": (values < at["least"]) | (values > at["most"]),
        }

    def far_outside(self, values: Floats) -> Flags:
        """Beyond the training range by more than half its width."""
        least, most = self.quantiles["least"], self.quantiles["most"]
        return np.abs(values - (least + most) / 2) > most - least

    def text(self, value: float) -> str:
        return measure_text(value, self.kind)

    @property
    def range_text(self) -> str:
        return f"{self.text(self.quantiles['least'])} to {self.text(self.quantiles['most'])}"


def summarise(column: pd.Series, kind: Kind, students: Ints) -> ColumnSummary:
    bare = ColumnSummary(kind, effective_students(students), float(column.isna().mean()), {})
    if kind == "level":
        return replace(bare, shares=level_shares(column))
    values = measures(column.dropna(), kind)
    quantiles = np.quantile(values, list(QUANTILES.values())).tolist()
    summary = replace(bare, quantiles=dict(zip(QUANTILES, quantiles, strict=True)))
    return replace(summary, shares={name: float(rows.mean()) for name, rows in summary.bands(values).items()})


def level_shares(column: pd.Series) -> dict[str, float]:
    shares = column.value_counts(normalize=True).sort_index()
    return {str(level): float(share) for level, share in shares.items()}


def effective_students(students: Ints) -> float:
    """Kish's effective size, for the worst case: that a student's rows are all alike."""
    rows = np.bincount(students).astype(np.float64)
    return float(rows.sum() ** 2 / (rows**2).sum())


def measures(column: pd.Series, kind: Kind) -> Floats:
    """Numbers or dates, as a model reads them."""
    return feature_matrix(column.to_frame("value"), [Feature("value", "value", kind)])[:, 0]


def measure_text(value: float, kind: Kind) -> str:
    if kind == "datetime":
        return str(np.datetime64(round(value), "s")).replace("T", " ").removesuffix(" 00:00:00")
    return f"{value:.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:.6g}"
