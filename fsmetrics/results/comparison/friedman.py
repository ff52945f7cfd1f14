"""Friedman's test and Nemenyi's critical difference. The units are data sets, never folds."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from fsmetrics.errors import counted, joined
from fsmetrics.results.record import Titles

FEWEST_DATASETS = 5
FEWEST_METRICS = 3
_ALPHA = 0.05


@dataclass(frozen=True)
class Friedman:
    datasets: int
    places: pd.Series
    """Each metric's mean place among the metrics, from 0, best first."""
    titles: Titles
    p: float | None = None
    critical_difference: float | None = None

    @property
    def separated(self) -> list[tuple[str, str]]:
        """Pairs of a better and a worse metric that the test tells apart."""
        if self.p is None or self.p >= _ALPHA:
            return []
        return [
            (a, b)
            for a, b in combinations(self.places.index, 2)
            if self.places[b] - self.places[a] > self.critical_difference
        ]

    @property
    def sentence(self) -> str:
        if self.p is None:
            return (
                f"Too few data sets or metrics for Friedman's test: it takes {FEWEST_DATASETS} different data sets "
                f"and {FEWEST_METRICS} metrics, and here are {counted(self.datasets, 'data set')} and "
                f"{len(self.places)} metrics."
            )
        p = "p < 0.001" if self.p < 0.001 else f"p = {self.p:.3f}"
        opening = (
            f"Over {self.datasets} data sets, Friedman's test gives {p}, and the critical "
            f"difference is {self.critical_difference:.2f}"
        )
        beaten_by: dict[str, list[str]] = {}
        for better, worse in self.separated:
            beaten_by.setdefault(worse, []).append(self.titles[better])
        if not beaten_by:
            return f"{opening}: no pair of metrics is separated."
        findings = "; ".join(
            f"{self.titles[worse]} is behind {joined(better)}" for worse, better in beaten_by.items()
        )
        return f"{opening}: {findings}. No other pair is separated."


def friedman(mean_ranks: pd.DataFrame, titles: Titles) -> Friedman:
    """From data sets by metrics."""
    from scipy import stats  # slow to import

    (datasets, metrics), mean_ranks = mean_ranks.shape, mean_ranks.round(12)
    places = (mean_ranks.rank(axis=1) - 1).mean().sort_values(kind="stable")
    if datasets < FEWEST_DATASETS or metrics < FEWEST_METRICS:
        return Friedman(datasets, places, titles)
    all_tied = (mean_ranks.nunique(axis=1) == 1).all()
    p = 1.0 if all_tied else float(stats.friedmanchisquare(*mean_ranks.to_numpy().T).pvalue)
    quantile = stats.studentized_range.ppf(1 - _ALPHA, metrics, np.inf) / np.sqrt(2)
    return Friedman(
        datasets, places, titles, p, float(quantile * np.sqrt(metrics * (metrics + 1) / (6 * datasets)))
    )
