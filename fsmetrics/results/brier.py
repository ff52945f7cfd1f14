"""Murphy's parts of the Brier score. They tell a calibrated model from one that says the same of everyone."""

import numpy as np

from fsmetrics.arrays import Flags, Floats

BINS = 10


def brier_parts(labels: Flags, probabilities: Floats) -> tuple[Floats, Floats]:
    """The reliability (lower is better) and resolution (higher) of models whose rows lie along the last axis."""

    def parts(model: Floats) -> Floats:
        bins = np.minimum(model * BINS, BINS - 1).astype(np.int64)
        counts = np.bincount(bins)
        said, seen = (np.bincount(bins, values) / counts.clip(min=1) for values in (model, labels))
        return np.square([said - seen, seen - labels.mean()]) @ counts / len(labels)

    both = np.apply_along_axis(parts, -1, probabilities)
    return both[..., 0], both[..., 1]
