"""What the searches chose: how often, how steadily and how optimistically."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from fsmetrics.results.run import Run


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


def forced_features(run: Run) -> set[str]:
    """The setting names features, or columns with all their levels."""
    force = run.spec.settings.force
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
