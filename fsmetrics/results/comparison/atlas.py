"""One study on many data sets: which metric did best where, and which data sets are like a user's."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pandas as pd

from fsmetrics import paths
from fsmetrics.results.comparison.friedman import Friedman, friedman
from fsmetrics.results.record import current_titles
from fsmetrics.results.run import Run

PROPERTIES = {
    "rows": "Rows",
    "rows_per_student": "Rows for each student",
    "features": "Features",
    "base_rate": "Base rate",
    "binary_share": "Share of binary features",
    "best_auc": "Best AUC reached",
}
COUNTS = ("rows", "rows_per_student", "features")
"""These are compared by their ratios."""
NEAREST = 5
_ALPHA = 0.05


def properties_of(run: Run) -> dict[str, float]:
    """The best AUC is that of the best choice. A run stored by the first release has no share of binary features."""
    record, features = run.record, len(run.features)
    return {
        "rows": record.rows,
        "rows_per_student": record.rows / record.students,
        "features": features,
        "base_rate": run.base_rate,
        "binary_share": np.nan if record.binary_features is None else record.binary_features / features,
        "best_auc": float(run.arrays.scores[..., run.scored.index(run.outcome.quality)].mean(axis=0).max()),
    }


@dataclass(frozen=True, eq=False)
class Atlas:
    """Of real data sets, or of simulated ones. The two are never pooled."""

    figures: pd.DataFrame
    """Rows of `data/atlas.csv`."""

    @property
    def unit(self) -> str:
        """What counts once in a test."""
        return "simulated classes" if self.figures["simulated"].all() else "real sources"

    @cached_property
    def datasets(self) -> pd.DataFrame:
        """Each one's source and properties."""
        return self.figures.groupby("dataset", sort=False)[["source", *PROPERTIES]].first()

    def by_dataset(self, quantity: str = "mean_rank") -> pd.DataFrame:
        table = self.figures.pivot(index="dataset", columns="metric", values=quantity)
        return table.loc[self.datasets.index, self.figures["metric"].unique()]

    def by_source(self, quantity: str = "mean_rank") -> pd.DataFrame:
        """Tables of the same students count once."""
        return self.by_dataset(quantity).groupby(self.datasets["source"], sort=False).mean()

    def without(self, source: str) -> "Atlas":
        return Atlas(self.figures[self.figures["source"] != source])

    @property
    def summary(self) -> pd.DataFrame:
        means = {name: self.by_source(name).mean() for name in ("mean_rank", "cal", "rate_gap", "n_features")}
        return pd.DataFrame(means).sort_values("mean_rank", kind="stable").reset_index()

    @cached_property
    def test(self) -> Friedman:
        return friedman(self.by_source(), current_titles())

    @cached_property
    def links(self) -> pd.DataFrame:
        """Spearman's correlation, over sources, of each metric's mean rank with each property that varies.

        `is_clear` holds the 5% level over all of them together, by Holm's method.
        """
        from scipy.stats import spearmanr  # slow to import

        ranks, properties = self.by_source(), self.datasets.groupby("source", sort=False).mean()
        rows = [
            (metric, name, *spearmanr(properties[name], ranks[metric]))
            for name in PROPERTIES
            if properties[name].nunique() > 1
            for metric in ranks
        ]
        table = pd.DataFrame(rows, columns=["metric", "property", "correlation", "p"])
        ordered = table["p"].sort_values(kind="stable")
        return table.assign(is_clear=(ordered * np.arange(len(table), 0, -1)).cummax() < _ALPHA)

    def nearest(self, properties: dict[str, float]) -> pd.Series:
        """The distances of the nearest data sets, one for each source, in standard deviations of the properties."""
        both = pd.concat([self.datasets[list(PROPERTIES)], pd.DataFrame([properties])])
        both[list(COUNTS)] = np.log(both[list(COUNTS)].astype(float))
        known, own = both.iloc[:-1], both.iloc[-1]
        distances = (((known - own) / known.std().where(known.nunique() > 1)) ** 2).sum(axis=1) ** 0.5
        distances = distances.sort_values(kind="stable")
        return distances[~self.datasets.loc[distances.index, "source"].duplicated()].head(NEAREST)

    def beyond(self, properties: dict[str, float]) -> list[str]:
        """The properties in which a data set lies outside all of the atlas's."""
        known = self.datasets
        return [
            name
            for name, value in properties.items()
            if value < known[name].min() - 1e-4 or value > known[name].max() + 1e-4
        ]


@cache
def load_atlas(simulated: bool = False) -> Atlas:
    figures = pd.read_csv(paths.ROOT / "data" / "atlas.csv")
    return Atlas(figures[figures["simulated"] == simulated])


def regret_table() -> pd.DataFrame:
    """What each way of choosing a metric loses, from leaving out one source at a time."""
    return pd.read_csv(paths.ROOT / "data" / "atlas-regret.csv")


def advised_rule() -> pd.Series:
    """The simplest rule that isn't clearly worse than the best. The table lists the simplest first."""
    table = regret_table()
    return table[table["low"] <= 0].iloc[0]
