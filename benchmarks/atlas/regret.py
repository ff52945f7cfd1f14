"""Judge advice by leaving out one source at a time. Regret is the mean rank lost against a data set's best metric."""

from collections.abc import Mapping
from typing import NamedTuple

import pandas as pd
from scipy import stats

from fsmetrics.results.comparison.atlas import PROPERTIES, Atlas

OWN_LEADER, LEANING = "The leader of another seed's run", "That run's contenders, settled by the atlas"


class OtherRun(NamedTuple):
    """The all-round verdict of the same data set under another seed."""

    leader: str
    contenders: tuple[str, ...]


def regrets(atlas: Atlas, others: Mapping[str, OtherRun]) -> pd.DataFrame:
    """Sources by rules, the simplest rule first."""
    rows = {}
    for name, ranks in atlas.by_dataset().iterrows():
        about, other = atlas.datasets.loc[name], others[name]
        rest = atlas.without(about["source"])
        overall = rest.by_source().mean()
        near = rest.by_dataset().loc[rest.nearest(about[list(PROPERTIES)].to_dict()).index].mean()
        reached = {
            "A random metric": ranks.mean(),
            "Always MCC": ranks["mcc"],
            "Always AUC": ranks["auc"],
            "The best over the other sources": ranks[overall.idxmin()],
            "The best over the nearest other sources": ranks[near.idxmin()],
            OWN_LEADER: ranks[other.leader],
            LEANING: ranks[overall[[other.leader, *other.contenders]].idxmin()],
        }
        rows[name] = pd.Series(reached) - ranks.min()
    return pd.DataFrame(rows).T.groupby(atlas.datasets["source"], sort=False).mean()


def paired_interval(differences: pd.Series) -> tuple[float, float]:
    reach = stats.t.ppf(0.975, len(differences) - 1) * differences.sem()
    return differences.mean() - reach, differences.mean() + reach


def summarised(by_source: pd.DataFrame) -> pd.DataFrame:
    """`low` and `high` bound what each rule loses to the best rule, with 95% confidence."""
    best = by_source[by_source.mean().idxmin()]
    rows = [(rule, lost.mean(), *paired_interval(lost - best)) for rule, lost in by_source.items()]
    return pd.DataFrame(rows, columns=["rule", "regret", "low", "high"])
