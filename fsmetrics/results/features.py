"""What the searches chose: how often, how steadily, and with what effect."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fsmetrics.results.recommendation.leaderboard import ModelRow
from fsmetrics.results.run import CHOICE, Run
from fsmetrics.results.subsets import narrowed
from fsmetrics.results.uncertainty.extremes import extremes
from fsmetrics.scoring.resampled import NORMAL_95
from fsmetrics.scoring.score import Score


def _chosen(run: Run) -> pd.DataFrame:
    return run.keyed(fold=range(run.fold_count)).assign(feature=[model.features for model in run.selected])


def feature_frequencies(run: Run) -> pd.DataFrame:
    """Features by metrics: the share of that metric's models that kept the feature. The commonest come first."""
    pairs = _chosen(run).explode("feature", ignore_index=True)
    shares = (
        pairs.groupby(["feature", "metric"]).size().unstack(fill_value=0)[run.metrics]
        * len(run.metrics)
        / len(run.selected)
    )
    return shares.loc[shares.mean(axis=1).sort_values(ascending=False, kind="stable").index]


def nogueira_index(subsets: Sequence[Collection[str]], features: int) -> float:
    """1 if the subsets are all the same, and 0 on average if they are drawn at random."""
    shares = np.unique([name for subset in subsets for name in subset], return_counts=True)[1] / len(subsets)
    mean_share = shares.sum() / max(1, features)
    if not 0 < mean_share < 1 - 1e-12 or len(subsets) < 2:
        return np.nan
    variance = (shares * (1 - shares)).sum() / features * len(subsets) / (len(subsets) - 1)
    return float(1 - variance / (mean_share * (1 - mean_share)))


def nogueira_interval(subsets: Sequence[Collection[str]], features: int) -> Score | None:
    """By the paper's own estimate of the variance. None where the index is undefined."""
    if np.isnan(index := nogueira_index(subsets, features)):
        return None
    if index > 1 - 1e-12:  # no variance can be seen, so it is as if one more subset had swapped a feature
        padded = nogueira_interval([*subsets, [*list(subsets[0])[1:], ""]], features)
        return Score(index, padded.low, 1) if padded else None
    names = sorted({name for subset in subsets for name in subset})
    kept = np.array([[name in subset for name in names] for subset in map(set, subsets)], np.float64)
    sizes, mean = kept.sum(axis=1) / features, kept.sum(axis=1).mean() / features
    own = (
        kept @ kept.mean(axis=0) / features - sizes * mean + index / 2 * (2 * mean * sizes - sizes - mean + 1)
    )
    margin = NORMAL_95 * 2 * (own / (mean * (1 - mean))).std() / np.sqrt(len(subsets))
    return Score(index, index - margin, min(1, index + margin))


def forced_features(run: Run) -> set[str]:
    """The setting names features, or columns with all their levels."""
    force = run.recipe.settings.force
    return {
        name
        for name in run.features
        if name in force or name.startswith(tuple(f"{column}=" for column in force))
    }


def stability_by_classifier(run: Run) -> pd.DataFrame:
    """Classifiers by metrics: Nogueira's index over all repeats' outer folds, of the features that weren't forced."""
    forced = forced_features(run)
    groups = _chosen(run).groupby(["classifier", "metric", "averaging"], sort=False)["feature"]
    indices = groups.agg(
        lambda subsets: nogueira_index(
            [set(subset) - forced for subset in subsets], len(run.features) - len(forced)
        )
    )
    return indices.groupby(["classifier", "metric"]).mean().unstack().loc[run.classifiers, run.metrics]


def stability(run: Run) -> pd.Series:
    return stability_by_classifier(run).mean()


def optimism(run: Run) -> pd.DataFrame:
    """Each metric's score on itself: in the inner folds that chose the features, and on unseen students."""
    inner = np.array([model.inner_score for model in run.selected], dtype=np.float64)
    inner = inner.reshape(run.sizes.shape).mean(axis=(0, 1, 2, 4))
    outer = run.arrays.scores.mean(axis=(0, 1, 2)).diagonal()
    return pd.DataFrame(
        {
            "metric": run.metrics,
            "inner_score": inner,
            "outer_score": outer,
            "optimism": (inner - outer) * [run.metric(name).sign for name in run.metrics],
        }
    )


def found_truth(run: Run) -> pd.DataFrame:
    """For a simulated class: the mean number of useful, redundant and noise features in each metric's models."""
    frequencies = feature_frequencies(run)
    counts = frequencies.groupby(frequencies.index.str.partition("_").get_level_values(0)).sum()
    return (
        counts.reindex(["useful", "redundant", "noise"], fill_value=0.0)
        .T.rename_axis(columns=None)
        .reset_index()
    )


NO_EFFECTS = "This run was stored without its features' effects. Run it again to get them."


def has_effects(run: Run) -> bool:
    return all(model.effects is not None for model in run.selected)


def effects_table(run: Run) -> pd.DataFrame:
    """For each choice, its commonest features first. An effect is over the outer models that kept the feature."""
    models = run.keyed(fold=range(run.fold_count)).assign(
        feature=[model.features for model in run.selected],
        effect=[model.effects or (np.nan,) * len(model.features) for model in run.selected],
    )
    pairs = models.explode(["feature", "effect"]).astype({"feature": "str", "effect": np.float64})
    effects = pairs.groupby([*CHOICE, "feature"], sort=False)["effect"]
    table = effects.agg(chosen_share="size", effect="mean", low="min", high="max").reset_index()
    table["chosen_share"] /= run.fold_count * run.recipe.settings.repeats
    choice = table.groupby(CHOICE, sort=False).ngroup()
    table = table.iloc[np.lexsort((-table["effect"].abs(), -table["chosen_share"], choice))]
    table.attrs["notes"] = [] if has_effects(run) else [NO_EFFECTS]
    return table.reset_index(drop=True)


def effects_of(run: Run, choice: ModelRow) -> pd.DataFrame:
    return effects_table(narrowed(run, [choice.classifier], [choice.averaging], [choice.metric]))


@dataclass(frozen=True)
class EffectFacts:
    strongest: dict[str, float]
    """Of the features that at least half of the models kept. Several if they tie."""
    unsteady: tuple[str, ...]
    """Those of them whose sign differs between folds."""


def effect_facts(table: pd.DataFrame) -> EffectFacts:
    """From one choice's rows."""
    usual = table[table["chosen_share"] >= 0.5].set_index("feature")
    top = usual.loc[list(extremes(usual["effect"].abs()).highest)]
    return EffectFacts(top["effect"].to_dict(), tuple(top.index[(top["low"] < 0) & (top["high"] > 0)]))
