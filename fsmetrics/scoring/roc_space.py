"""What a metric of the four counts makes of ROC space, at a base rate."""

from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.scoring.metrics import Metric
from fsmetrics.scoring.predictions import Confusion
from fsmetrics.scoring.ranks import first_best, undefined_last

_NUDGE = 1e-6


class BestPoint(NamedTuple):
    false_positive_rate: float
    recall: float
    score: float
    predicted_rate: float
    exchange: float
    """How many more false alarms the metric accepts there, to find one more positive row."""


@dataclass(frozen=True)
class MetricMap:
    metric: Metric
    base_rate: float
    rows: float = 100
    """Only a formula that grows with the rows depends on it."""

    def at(self, false_positive_rate: Any, recall: Any) -> Floats:
        assert self.metric.of_counts is not None
        return self.metric.of_counts(Confusion.at(false_positive_rate, recall, self.base_rate, self.rows))

    def best_on(self, false_positive_rates: Floats, recalls: Floats) -> BestPoint:
        """Of equally good points, the first."""
        best = first_best(undefined_last(self.metric.sign * self.at(false_positive_rates, recalls)).tolist())
        across, up, base = float(false_positive_rates[best]), float(recalls[best]), self.base_rate
        x, y = np.clip([across, up], 100 * _NUDGE, 1 - 100 * _NUDGE)
        here = self.at(x, y)
        gain = self.metric.sign * (self.at(x, y + _NUDGE) - here) / base
        loss = self.metric.sign * (here - self.at(x + _NUDGE, y)) / (1 - base)
        exchange = float(gain / loss) if loss > 1e-13 else np.inf
        return BestPoint(across, up, float(self.at(across, up)), base * up + (1 - base) * across, exchange)

    @property
    def follows_base_rate(self) -> bool:
        across, up = np.array([0.1, 0.3, 0.6]), np.array([0.5, 0.4, 0.9])
        rare, common = (replace(self, base_rate=rate).at(across, up) for rate in (0.1, 0.4))
        return not np.allclose(rare, common)


def binormal_curve(auc: float) -> tuple[Floats, Floats]:
    """The ROC curve of a model whose two classes' scores are normal, with one spread."""
    normal = NormalDist()
    apart, cuts = 2**0.5 * normal.inv_cdf(auc), np.linspace(4, -6, 501)
    across, up = (np.array([0, *(normal.cdf(shift - cut) for cut in cuts), 1]) for shift in (0, apart))
    return across, up
