"""What each classifier's searches cost, checked by `benchmarks/estimates.py`. No result depends on this file."""

from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Floats, Labels

SAMPLED_ROWS, SAMPLED_FEATURES = 400, 60
_FEW_VALUES = 30


def rarer_rows(labels: Labels) -> int:
    """Those that SMOTE would draw from. Marks and levels have none."""
    return int(np.bincount(labels, minlength=2).min()) if labels.dtype == bool else 0


class Shape(NamedTuple):
    """Of one outer fold's training rows."""

    rows: int
    commoner_class_rows: int
    candidates: int
    continuous: float
    """The share of features with many distinct values. Equal rows are quicker to fit."""

    @classmethod
    def of(cls, labels: Labels, matrix: Floats, candidates: int) -> "Shape":
        """`matrix` may be a sample of the rows and features."""
        sample = matrix[:: len(matrix) // SAMPLED_ROWS + 1, :: matrix.shape[1] // SAMPLED_FEATURES + 1]
        distinct = (np.diff(np.sort(sample, axis=0), axis=0) > 0).sum(axis=0) + 1
        continuous = float((distinct > _FEW_VALUES).mean()) if len(distinct) else 1.0
        return cls(len(labels), len(labels) - rarer_rows(labels), candidates, continuous)


class Speed(NamedTuple):
    """Microseconds are for one fit to 260 rows, with its scoring."""

    fixed: float
    if_continuous: float
    for_eight_features: float
    feature_power: float
    row_power: float
    grid_power: float
    """The points of a grid share work: a fit costs this power of their number."""
    sklearn_microseconds: float
    """What scikit-learn takes on top."""
    path_power: float = 0.1
    """More rows let weaker features show, and paths grow by this power of their number."""
    stalls_early: bool = False
    """One more weak feature doesn't reliably help, even by a smooth metric."""
    penalty: str | None = None
    """The hyperparameter that, below 1, leaves probabilities timid: nearly any feature then lowers a loss."""
    is_compiled: bool = True
    share_without_smote: float | None = None
    """For a classifier whose fit costs less than SMOTE does. Without it, the time grows as the rows do."""


NAIVE_BAYES = Speed(1.4, 0, 2.4, 1.4, 1.3, 0, 4_000, path_power=-0.04, share_without_smote=0.65)
LOGISTIC = Speed(11.8, 0, 1.1, 2, 1.14, -0.15, 6_000, path_power=0.03, penalty="C", share_without_smote=0.52)
SUPPORT_VECTORS = Speed(5, 57, 90, 0.8, 2, -0.3, 5_000, stalls_early=True)
FOREST = Speed(20, 560, 230, 0.9, 1.12, -0.08, 70_000, path_power=0.03, stalls_early=True)
TREE = Speed(7, 40, 9, 0.9, 1, -0.2, 4_000, path_power=0.03, stalls_early=True)
LINEAR_SUPPORT_VECTORS = Speed(10, 0, 11.5, 1.65, 1, -0.2, 5_000)
BOOSTING = Speed(0, 0, 2_500, 0.9, 1.1, 0, 40_000, stalls_early=True, is_compiled=False)
NETWORK = Speed(2_200, 0, 550, 0.7, 0.9, 0, 22_000, stalls_early=True, is_compiled=False)
NEIGHBOURS = Speed(20, 0, 100, 1, 1.5, 0, 5_000, stalls_early=True, is_compiled=False)
LASSO = Speed(0, 0, 40, 1.3, 1.1, 0, 4_000, is_compiled=False)
FILTER = Speed(0, 0, 450, 1, 1.1, 0, 5_000, is_compiled=False)
RIDGE = Speed(2.5, 0, 0.6, 1.5, 1, 0, 1_000)
REGRESSION_TREE = Speed(20, 10, 60, 1, 1.1, 0, 700, stalls_early=True, is_compiled=False)
REGRESSION_FOREST = Speed(400, 300, 900, 0.6, 1.1, 0, 35_000, stalls_early=True, is_compiled=False)
UNKNOWN = Speed(0, 0, 2_000, 0.8, 1.2, 0, 10_000, is_compiled=False)
