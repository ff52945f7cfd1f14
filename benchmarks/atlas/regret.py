"""Judge advice by leaving out one source at a time. Regret is the mean rank lost against a data set's best metric."""

import pandas as pd

from fsmetrics.results.comparison.atlas import PROPERTIES, Atlas
from fsmetrics.results.comparison.atlas_advice import Paired


def regrets(atlas: Atlas) -> pd.DataFrame:
    """Sources by rules, the simplest rule first."""
    rows = {}
    for name, ranks in atlas.by_dataset().iterrows():
        about = atlas.datasets.loc[name]
        rest = atlas.without(about["source"])
        overall = rest.by_source().mean()
        near = rest.by_dataset().loc[rest.nearest(about[list(PROPERTIES)].to_dict()).index].mean()
        reached = {
            "A random metric": ranks.mean(),
            "Always MCC": ranks["mcc"],
            "Always AUC": ranks["auc"],
            "The best over the other sources": ranks[overall.idxmin()],
            "The best over the nearest other sources": ranks[near.idxmin()],
        }
        rows[name] = pd.Series(reached) - ranks.min()
    return pd.DataFrame(rows).T.groupby(atlas.datasets["source"], sort=False).mean()


def summarised(by_source: pd.DataFrame) -> pd.DataFrame:
    """`low` and `high` bound what each rule loses to the best rule, with 95% confidence."""
    best = by_source[by_source.mean().idxmin()]
    rows = [(rule, lost.mean(), *Paired.of(lost - best)[1:]) for rule, lost in by_source.items()]
    return pd.DataFrame(rows, columns=["rule", "regret", "low", "high"])
