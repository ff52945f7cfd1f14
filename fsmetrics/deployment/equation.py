"""A linear model's equation in the columns' own units, read off its predictions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fsmetrics.arrays import Floats
from fsmetrics.deployment.fitted import FinalModel
from fsmetrics.scoring.outcome import Outcome
from fsmetrics.special import logit


@dataclass(frozen=True)
class Refits:
    """What came of resampling students and repeating the selection. The intercepts come first."""

    count: int
    lows: tuple[float, ...]
    highs: tuple[float, ...]
    selected: tuple[float, ...]
    """For each feature, the share of the resamples that chose it."""

    @classmethod
    def of(cls, coefficients: Floats, chosen: np.ndarray) -> "Refits":
        """Both have the resamples first."""
        lows, highs = np.quantile(coefficients, [0.025, 0.975], axis=0, method="weibull").tolist()
        return cls(len(chosen), tuple(lows), tuple(highs), tuple(chosen.mean(axis=0).tolist()))


def probe_rows(model: FinalModel) -> Floats:
    """The features' means, and then a step of one standard deviation along each."""
    return model.scaling.means + np.vstack([0 * model.scaling.scales, np.diag(model.scaling.scales)])


def coefficients(model: FinalModel, outcome: Outcome, probed: Floats, rule: Sequence[float]) -> Floats:
    """From any linear model's numbers for this one's `probe_rows`. Levels have an intercept for each cut."""
    values = logit(probed.clip(1e-12, 1 - 1e-12)) if outcome.is_binary else probed
    slopes = (values[1:] - values[0]) / model.scaling.scales
    line = np.r_[values[0] - slopes @ model.scaling.means, slopes]
    return np.r_[rule[0] * line[0] + np.array(rule[1:]), rule[0] * slopes] if outcome.levels else line


def equation_table(
    model: FinalModel, outcome: Outcome, names: Sequence[str], refits: Refits | None
) -> pd.DataFrame:
    """`low` and `high` bound the odds ratio or, for a mark, the coefficient."""
    intercepts = [f"intercept above {level}" for level in outcome.levels[:-1]] or ["intercept"]
    line, blank = (
        coefficients(model, outcome, model.predict(probe_rows(model)), model.rule),
        [np.nan] * len(intercepts),
    )
    table = pd.DataFrame({"feature": [*intercepts, *names], "coefficient": line, "odds_ratio": line})
    table["low"], table["high"] = (refits.lows, refits.highs) if refits else (np.nan, np.nan)
    table["selection_frequency"] = [*blank, *refits.selected] if refits else np.nan
    table["if_missing"] = [*blank, *model.scaling.medians]
    if outcome.kind == "marks":
        return table.drop(columns="odds_ratio")
    with np.errstate(over="ignore"):
        return table.assign(**{name: np.exp(table[name]) for name in ("odds_ratio", "low", "high")})
