"""How long searches take, roughly: for the estimate before a run, for progress and for dividing work.

The figures are fitted to `benchmarks/estimates.py`. What no model can know is how long the paths will be.
"""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.engine.classifiers import GridPoint
from fsmetrics.engine.settings import Settings
from fsmetrics.engine.tasks import Goal

SAMPLED_ROWS, SAMPLED_FEATURES = 400, 60


class Shape(NamedTuple):
    """What the cost depends on, of one outer fold's training rows."""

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


class _Pace(NamedTuple):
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


_PACES = {
    "nb": _Pace(6.5, 0, 2.2, 1, 1.2, 0, 4_000, path_power=-0.04),
    "logreg": _Pace(9, 0, 7.2, 1.5, 1.19, -0.15, 6_000),
    "svm": _Pace(5, 10, 125, 0.85, 2.15, -0.25, 5_000),
    "rf": _Pace(20, 450, 520, 1, 1.1, -0.15, 70_000, path_power=0.03),
}
_UNKNOWN_PACE = _Pace(0, 0, 2_000, 0.8, 1.2, 0, 10_000)
_FEW_VALUES = 30
_DISTINCT_VALUES_POWER = 0.2
_SKLEARN_SLOWDOWN = 8
_STALLING_EARLY = ("svm", "rf")
"""One more weak feature doesn't reliably help these, even by a smooth metric."""
_LOSSES = ("rmse", "logloss")
_SMOOTH_METRICS = (*_LOSSES, "auc", "auprc")
_ONE_SIDED_METRICS = ("precision", "recall")
_SECONDS_PER_TASK = 0.02


def expected_seconds(shape: Shape, settings: Settings, classifier: str, goals: Sequence[Goal]) -> float:
    """CPU seconds for these goals of one outer fold."""
    if not goals:
        return 0.0
    pace, points = _PACES.get(classifier, _UNKNOWN_PACE), len({goal.point for goal in goals})
    sizes = np.arange(1, max(1, shape.candidates) + 1)
    stretch = (settings.patience / 3) ** 0.4 * (shape.rows / 300) ** pace.path_power
    grid = settings.classifier(classifier).grid(settings.grid)
    lengths = Counter(
        _usual_size(goal.metric, len(sizes), classifier, grid[goal.point]) * stretch + settings.patience
        for goal in goals
        if goal.selects
    )
    live = np.zeros(len(sizes))
    for steps, count in lengths.items():
        # Some paths end at half the usual length, and some go on to half as long again.
        live += count / points * np.clip(1.5 - (sizes - 0.5) / steps, 0, 1)
    fits = points * _distinct_paths(live, sizes, shape.rows) * sizes[::-1]
    fits[-1] += points  # the baseline with every feature
    rows = 2 * shape.commoner_class_rows if settings.imbalance.startswith("smote") else shape.rows
    scale = rows * (1 - 1 / settings.inner_folds) / 260
    for_values = pace.if_continuous * shape.continuous * scale**_DISTINCT_VALUES_POWER
    for_features = pace.for_eight_features * (sizes / 8) ** pace.feature_power
    each = (pace.fixed + for_values + for_features) * scale**pace.row_power
    if settings.backend == "compiled" and classifier in _PACES:
        each *= points**pace.grid_power
    else:
        each = pace.sklearn_microseconds + _SKLEARN_SLOWDOWN * each
    return _SECONDS_PER_TASK + settings.inner_folds * float(fits @ each) / 1e6


def _distinct_paths(live: Floats, sizes: Ints, rows: int) -> Floats:
    """Searches start as one, and part sooner the more there is to choose from and the fewer rows decide."""
    parted = 0.9 * (1 - np.exp(-len(sizes) / 45)) * (sizes - 1) / sizes * min(1, 300 / rows) ** 0.08
    return np.minimum(live, 1 + (live - 1) * parted)


def _usual_size(metric: str, candidates: int, classifier: str, point: GridPoint) -> float:
    """Every feature nudges a smooth metric, while one that counts decisions soon stalls."""
    if classifier == "logreg" and metric in _LOSSES:
        # A strong penalty leaves probabilities timid, and nearly any feature makes them bolder.
        return min(0.55 * candidates, 4 * candidates**0.5 if point.get("C", 1) < 1 else 8 * candidates**0.28)
    if metric in _SMOOTH_METRICS and classifier not in _STALLING_EARLY:
        return min(0.42 * candidates, 3.6 * candidates**0.35)
    return min(0.33 * candidates, 4.7 * candidates**0.165) * (0.4 if metric in _ONE_SIDED_METRICS else 1)
