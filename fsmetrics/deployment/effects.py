"""What each of a model's features does to its probabilities."""

from dataclasses import dataclass

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.deployment.fitted import FinalModel
from fsmetrics.deployment.summaries import measure_text
from fsmetrics.engine.models.effects import low_and_high

_ROWS_TO_AVERAGE = 500


@dataclass(frozen=True)
class Effect:
    """The mean change in probability as a feature goes from `start` to `end`."""

    start: str
    end: str
    change: float


def effects_of(model: FinalModel, matrix: Floats) -> dict[str, Effect]:
    """By feature, over the training rows, or a seeded sample of many."""
    rows = np.random.default_rng(0).permutation(len(matrix))[:_ROWS_TO_AVERAGE]
    effects = {}
    for position, feature in enumerate(model.features):
        values, means = matrix[:, position], []
        ends = low_and_high(values[~np.isnan(values)])
        for value in ends:
            changed = matrix[rows]
            changed[:, position] = value
            means.append(model.predict(changed).mean())
        start, end = (
            ("no", "yes") if feature.kind == "level" else (measure_text(v, feature.kind) for v in ends)
        )
        effects[feature.name] = Effect(start, end, float(means[1] - means[0]))
    return effects
