"""What the cost of a fold's searches depends on."""

from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Flags, Floats

SAMPLED_ROWS, SAMPLED_FEATURES = 400, 60
_FEW_VALUES = 30


class Shape(NamedTuple):
    """Of one outer fold's training rows."""

    rows: int
    commoner_class_rows: int
    candidates: int
    continuous: float
    """The share of features with many distinct values. Equal rows are quicker to fit."""

    @classmethod
    def of(cls, labels: Flags, matrix: Floats, candidates: int) -> "Shape":
        """`matrix` may be a sample of the rows and features."""
        sample = matrix[:: len(matrix) // SAMPLED_ROWS + 1, :: matrix.shape[1] // SAMPLED_FEATURES + 1]
        distinct = (np.diff(np.sort(sample, axis=0), axis=0) > 0).sum(axis=0) + 1
        continuous = float((distinct > _FEW_VALUES).mean()) if len(distinct) else 1.0
        return cls(len(labels), int(np.bincount(labels).max()), candidates, continuous)
