"""Scores that a stored run lacks, from its stored predictions."""

from dataclasses import replace
from typing import Any

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.results.outer_scores import judged
from fsmetrics.results.run import SomeRun
from fsmetrics.scoring.predictions import decide


def with_every_score(run: SomeRun) -> SomeRun:
    """Version 1 scored by the selection metrics alone, which come first in `Run.scored`."""
    arrays = run.arrays
    if not (missing := [run.metric(name) for name in run.scored[arrays.scores.shape[-1] :]]):
        return run

    def scored(probabilities: Floats, uncorrected: Floats) -> Floats:
        return judged(
            arrays.labels, probabilities, decide(uncorrected), arrays.folds, run.averagings, missing
        )

    rates = arrays.base_rate_probabilities[:, None, None, None].repeat(len(run.averagings), axis=2)
    more = {
        "scores": scored(arrays.probabilities, arrays.uncorrected),
        "all_features_scores": scored(arrays.all_features_probabilities, arrays.all_features_uncorrected),
        "base_rate_scores": scored(rates, rates)[:, 0, :, 0],
    }
    whole: dict[str, Any] = {
        name: np.concatenate([getattr(arrays, name), added], axis=-1) for name, added in more.items()
    }
    return replace(run, arrays=replace(arrays, **whole))
