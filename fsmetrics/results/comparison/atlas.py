"""One study on many data sets: which metric did best where, and which data sets are like a user's."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from fsmetrics import paths
from fsmetrics.results.comparison.friedman import Friedman, friedman
from fsmetrics.results.record import current_titles
from fsmetrics.results.run import Run
from fsmetrics.scoring.decision_rule import AT_BASE_RATE, TUNED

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
PROTOCOLS: dict[str, dict[str, Any]] = {
    "default": {"imbalance": "none", "threshold": AT_BASE_RATE},
    "paper": {"imbalance": "smote", "threshold": 0.5},
    "tuned": {"imbalance": "none", "threshold": TUNED},
}
OWN_LABEL = "own"
"""A real table is also there with its label thinned to a rarer one."""
LOST = ("auc_lost", "mcc_lost")
"""Against the best metric for the same data set."""
NEAREST = 5
_ALIKE = {"rows": 3, "features": 3, "base_rate": 1.5}
"""A data set is like another if these are within such a ratio."""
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
    """Under one protocol, of real data sets or of simulated ones. The two are never pooled."""

    figures: pd.DataFrame
    """Rows of `data/atlas.csv`."""

    @property
    def unit(self) -> str:
        """What counts once in a test."""
        return "simulated classes" if self.figures["simulated"].all() else "real sources"

    @property
    def protocol(self) -> str:
        return str(self.figures["protocol"].iloc[0])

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

    def with_label(self, label: str) -> "Atlas":
        return Atlas(self.figures[self.figures["label"] == label])

    def sources_like(self, properties: dict[str, float]) -> int:
        """How many have a table of about this size, with a label about as rare."""
        both = pd.concat([self.datasets[list(_ALIKE)], pd.DataFrame([properties])[list(_ALIKE)]])
        both["base_rate"] = np.minimum(both["base_rate"], 1 - both["base_rate"])
        apart = (np.log(both.iloc[:-1]) - np.log(both.iloc[-1])).abs()
        return int(self.datasets["source"][(apart <= np.log(pd.Series(_ALIKE))).all(axis=1)].nunique())

    @property
    def summary(self) -> pd.DataFrame:
        means = {
            name: self.by_source(name).mean()
            for name in ("mean_rank", *LOST, "cal", "rate_gap", "n_features")
        }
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

        own = self.with_label(OWN_LABEL)  # a source's thinned tables would blur its base rate
        ranks, properties = own.by_source(), own.datasets.groupby("source", sort=False).mean()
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
def load_atlas(simulated: bool = False, protocol: str = "default") -> Atlas:
    figures = pd.read_csv(paths.ROOT / "data" / "atlas.csv")
    return Atlas(figures[(figures["simulated"] == simulated) & (figures["protocol"] == protocol)])


def protocol_of(run: Run) -> str:
    """The atlas's nearest to this run's."""
    settings = run.recipe.settings
    if settings.threshold == TUNED:
        return "tuned"
    return "default" if settings.imbalance == "none" else "paper"


def regret_table(protocol: str = "default") -> pd.DataFrame:
    """What each way of choosing a metric loses, from leaving out one source at a time."""
    table = pd.read_csv(paths.ROOT / "data" / "atlas-regret.csv")
    return table[table.pop("protocol") == protocol].reset_index(drop=True)
