"""A screen for wide tables: a search is offered only the candidates that are most correlated with the label."""

from dataclasses import replace

import numpy as np

from fsmetrics.engine.inner import TrainingSet
from fsmetrics.engine.search.protocol import SearchSpace


def screened(training: TrainingSet, most: int | None) -> SearchSpace:
    """A block counts by its best column, a missing number as the mean, and a tie goes to the earlier one."""
    space, matrix = training.space, training.matrix
    if most is None or len(space.blocks) <= most:
        return space
    known = ~np.isnan(matrix)
    means = np.nansum(matrix, axis=0) / np.maximum(1, known.sum(axis=0))
    centred = np.where(known, matrix - means, 0)
    varies = np.fmax.reduce(matrix) > np.fmin.reduce(matrix)
    lengths = np.where(varies, np.linalg.norm(centred, axis=0), np.inf)
    strengths = (np.abs(centred[training.labels].sum(axis=0)) / lengths).round(12)
    order = np.argsort([-strengths[list(block)].max() for block in space.blocks], kind="stable")
    return replace(space, withheld=frozenset(order[most:].tolist()))
