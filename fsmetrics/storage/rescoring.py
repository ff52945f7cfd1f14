"""What the run of an earlier format lacks, from what it stored."""

from dataclasses import replace
from typing import Any

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.results.outer_scores import evaluated
from fsmetrics.results.record import RunRecord
from fsmetrics.results.run import RunArrays, SomeRun


def with_every_array(stored: dict[str, Any], record: RunRecord) -> RunArrays:
    """Before version 3 a run kept neither risks nor thresholds. Those follow from its rule and its base rates."""
    if "thresholds" not in stored:
        folds, rates = stored["folds"], stored["base_rate_probabilities"]
        by_fold = [own[np.unique(fold, return_index=True)[1]] for own, fold in zip(rates, folds, strict=True)]
        thresholds = np.vectorize(record.recipe.settings.threshold_at)(by_fold)
        for prefix in ("", "all_features_", "unsearched_"):
            if (own := stored.get(f"{prefix}probabilities")) is not None:
                stored[f"{prefix}risks"] = own
                spread = np.expand_dims(thresholds, tuple(range(1, own.ndim - 1)))
                stored[f"{prefix}thresholds"] = spread + np.zeros((*own.shape[:-1], 1))
    if "base_rate_thresholds" not in stored:
        shape = stored["inner_folds"].shape[:2]
        stored["base_rate_thresholds"] = np.full(shape, record.recipe.settings.threshold_at(0.5))
    return RunArrays(**{"study_rows": stored["rows"]} | stored)


def with_every_score(run: SomeRun) -> SomeRun:
    """Version 1 scored by the selection metrics alone, which come first in `Run.scored`."""
    arrays = run.arrays
    if not (missing := [run.metric(name) for name in run.scored[arrays.scores.shape[-1] :]]):
        return run

    def scored(probabilities: Floats) -> Floats:
        unread = np.zeros(probabilities.shape, bool)  # what is missing reads the probabilities alone
        return evaluated(arrays.labels, probabilities, unread, arrays.folds, run.averagings, missing)

    rates = arrays.base_rate_probabilities[:, None, None, None].repeat(len(run.averagings), axis=2)
    more = {
        "scores": scored(arrays.probabilities),
        "all_features_scores": scored(arrays.all_features_probabilities),
        "base_rate_scores": scored(rates)[:, 0, :, 0],
    }
    whole: dict[str, Any] = {
        name: np.concatenate([getattr(arrays, name), added], axis=-1) for name, added in more.items()
    }
    return replace(run, arrays=replace(arrays, **whole))
