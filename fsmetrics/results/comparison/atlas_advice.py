"""What the atlas supports: each claim is a difference within sources, with its 95% interval."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import pandas as pd

from fsmetrics.results.comparison.atlas import PROTOCOLS, Atlas, load_atlas
from fsmetrics.special import stdtrit


class Paired(NamedTuple):
    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, differences: pd.Series) -> "Paired":
        """One for each source."""
        mean, reach = differences.mean(), stdtrit(differences.count() - 1, 0.975) * differences.sem()
        return cls(mean, mean - reach, mean + reach)


class Advice(NamedTuple):
    select: list[str]
    """The best by mean rank, and those that are not clearly behind it."""
    avoid: list[str]
    """Those that are clearly behind each of the better half, the worst first."""
    behind: dict[str, Paired]
    """The ranks that each metric loses to the best."""


def advice_of(atlas: Atlas) -> Advice:
    ranks = atlas.by_source()
    order = list(ranks.mean().sort_values(kind="stable").index)
    behind = {name: Paired.of(ranks[name] - ranks[order[0]]) for name in order}
    better, worse = order[: (half := (len(order) + 1) // 2)], order[half:]
    avoid = [
        name for name in worse[::-1] if all(Paired.of(ranks[name] - ranks[other]).low > 0 for other in better)
    ]
    return Advice([name for name in order if not behind[name].low > 0], avoid, behind)


def _lead_of(metric: str, quantity: str, sign: int = -1) -> Callable[[Atlas], pd.Series]:
    """Over the best of the others. With the usual sign, lower is better."""

    def lead(atlas: Atlas) -> pd.Series:
        merits = sign * atlas.by_source(quantity)
        return merits[metric] - merits[merits.drop(columns=metric).mean().idxmax()]

    return lead


def _behind_mcc(metric: str) -> Callable[[Atlas], pd.Series]:
    return lambda atlas: atlas.by_source()[metric] - atlas.by_source()["mcc"]


PAPER_FINDINGS = {
    "MCC ranks best": _lead_of("mcc", "mean_rank"),
    "RMSE is best calibrated": _lead_of("rmse", "cal"),
    "Recall ranks behind MCC": _behind_mcc("recall"),
    "Precision ranks behind MCC": _behind_mcc("precision"),
    "Accuracy ranks behind MCC": _behind_mcc("accuracy"),
    "Recall flags the most": _lead_of("recall", "predicted_rate", 1),
    "Precision flags the fewest": _lead_of("precision", "predicted_rate"),
}
"""Of Sanyal, Bosch and Paquette (2020). Each is above 0 where it holds."""


def findings_table(simulated: bool = False) -> pd.DataFrame:
    rows = []
    for (finding, difference), protocol in product(PAPER_FINDINGS.items(), PROTOCOLS):
        found = Paired.of(difference(load_atlas(simulated, protocol)))
        verdict = "holds" if found.low > 0 else "fails" if found.high < 0 else "not shown"
        rows.append((finding, protocol, verdict, *found))
    return pd.DataFrame(rows, columns=["finding", "protocol", "verdict", "difference", "low", "high"])
