"""What the results should be held against."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from fsmetrics.results.run import Run
from fsmetrics.results.uncertainty.extremes import Extremes, extremes
from fsmetrics.results.uncertainty.spread import ROUNDING, measured_score
from fsmetrics.scoring.calibration import CalOfMany, cal_of_each

_SIMULATED_ROWS = 40_000
"""For each metric. Enough to know the perfect model's CAL to a few percent."""


def baseline_table(run: Run, scorer: str) -> pd.DataFrame:
    """For each selection metric, by one evaluation metric: its score beside the three baselines."""
    position, chance = run.scored.index(scorer), run.metric(scorer).chance
    rates = run.rates(run.arrays.probabilities, run.predicted)[0]
    by_chance = (
        np.full(rates.shape, np.nan)
        if chance is None
        else np.vectorize(chance, [float])(run.base_rate, rates)
    )
    return (
        measured_score(run, scorer)
        .table("score")
        .assign(
            all_features=run.arrays.all_features_scores[..., position].mean(axis=(0, 1, 2)),
            chance=by_chance.mean(axis=(0, 1, 2)),
            base_rate_model=run.arrays.base_rate_scores[..., position].mean(),
        )
    )


def gains_over_all_features(run: Run, scorer: str) -> pd.DataFrame:
    """Classifiers by metrics. Above 0, selection scores better."""
    gains = (run.arrays.scores - run.arrays.all_features_scores)[..., run.scored.index(scorer)]
    return pd.DataFrame(run.metric(scorer).sign * gains.mean(axis=(0, 2)), run.classifiers, run.metrics)


@dataclass(frozen=True)
class BaselineFacts:
    scores: Extremes
    all_features: float
    base_rate_model: float
    ahead: tuple[str, ...]
    """The metrics whose models score better than all features, on average over classifiers."""
    ahead_by_classifier: dict[str, tuple[str, ...]]


def baseline_facts(table: pd.DataFrame, gains: pd.DataFrame) -> BaselineFacts:
    def ahead(row: pd.Series) -> tuple[str, ...]:
        return tuple(row.index[row > ROUNDING])

    return BaselineFacts(
        extremes(table.set_index("metric")["score"]),
        float(table["all_features"].mean()),
        float(table["base_rate_model"].iloc[0]),
        ahead(gains.mean()),
        {str(name): ahead(row) for name, row in gains.iterrows()},
    )


def perfect_cal(run: Run, window: int) -> np.ndarray:
    """For each metric, the CAL if its probabilities were exactly right: labels are drawn from them, or around them."""
    random, rows = np.random.default_rng(0), run.tested_rows
    by_metric = np.moveaxis(run.arrays.probabilities, 3, 0).reshape(len(run.metrics), -1, rows)
    models = random.permutation(np.resize(np.arange(by_metric.shape[1]), max(by_metric.shape[1], 100)))
    models = models[: np.clip(_SIMULATED_ROWS // rows, 3, 100)]
    chosen = by_metric[:, models]
    if run.outcome.is_binary:
        drawn = random.random(chosen.shape) < chosen
    else:
        drawn = chosen + random.permuted(
            (errors := run.arrays.labels - chosen) - errors.mean(axis=-1, keepdims=True), axis=-1
        )
    return CalOfMany(drawn, chosen, window).of_draws(np.ones((1, rows), np.int64))[0].mean(axis=1)


def baseline_cals(run: Run, window: int) -> pd.DataFrame:
    """The CAL of a perfect model, of all features without selection, and of the base-rate model."""
    cals = partial(cal_of_each, run.arrays.labels, window=window)
    return pd.DataFrame(
        {
            "perfect_model": perfect_cal(run, window),
            "all_features": cals(run.arrays.all_features_probabilities).mean(axis=(0, 1, 2)),
            "base_rate_model": cals(run.arrays.base_rate_probabilities).mean(),
        }
    )
