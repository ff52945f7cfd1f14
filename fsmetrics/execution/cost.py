"""How long searches take, roughly: for the estimate before a run, for progress and for dividing work.

The figures are fitted to `benchmarks/estimates.py`. What no model can know is how long the paths will be.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.engine.backends import has_kernels
from fsmetrics.engine.models.speeds import Shape, Speed
from fsmetrics.engine.search.strategies import STRATEGIES
from fsmetrics.engine.settings import Settings
from fsmetrics.engine.tasks import Search
from fsmetrics.kernels.protocol import GridPoint

_DISTINCT_VALUES_POWER = 0.2
_SKLEARN_SLOWDOWN = 8
_LOSSES = ("rmse", "logloss")
_SMOOTH_METRICS = (*_LOSSES, "auc", "auprc")
_ONE_SIDED_METRICS = ("precision", "recall")
_SMALL_ROWS, _SMALL_CONTINUOUS = 480, 0.1
_BACKWARD_SHARE = 0.45
_SECONDS_PER_TASK = 0.02


def expected_seconds(shape: Shape, settings: Settings, classifier: str, searches: Sequence[Search]) -> float:
    """CPU seconds for these searches of one outer fold."""
    if not searches:
        return 0.0
    pace, points = settings.classifier(classifier).speed, len({search.point for search in searches})
    sizes = np.arange(1, max(1, min(shape.candidates, settings.screen or shape.candidates)) + 1)
    stretch = (settings.patience / 3) ** 0.4 * (shape.rows / 300) ** pace.path_power
    grid = settings.grid_of(classifier)
    strategy, cap = STRATEGIES[settings.search], settings.max_features or len(sizes)
    usual = (_usual_size(s.metric, len(sizes), pace, grid[s.point]) * stretch for s in searches if s.selects)
    # Backward elimination stalls on the way down, well before it reaches the size that forward selection keeps.
    lengths = Counter(
        max(len(sizes) - cap, _BACKWARD_SHARE * (len(sizes) - size)) + settings.patience
        if strategy.starts_full
        else size + settings.patience
        for size in usual
    )
    live = np.zeros(len(sizes))
    for steps, count in lengths.items():
        # Some paths end at half the usual length, and some go on to half as long again.
        live += count / points * np.clip(1.5 - (sizes - 0.5) / steps, 0, 1)
    fits = points * _distinct_paths(live, sizes, shape.rows) * sizes[::-1]
    fits = strategy.effort * (fits[::-1] if strategy.starts_full else fits * (sizes <= cap))
    fits[-1] += points  # the baseline with every feature
    rows = 2 * shape.commoner_class_rows if settings.imbalance.startswith("smote") else shape.rows
    scale = rows * (1 - 1 / settings.inner_folds) / 260
    for_values = pace.if_continuous * shape.continuous * scale**_DISTINCT_VALUES_POWER
    for_features = pace.for_eight_features * (sizes / 8) ** pace.feature_power
    each = (pace.fixed + for_values + for_features) * scale**pace.row_power
    if settings.backend == "compiled" and has_kernels(settings.classifier(classifier), grid):
        is_small = scale * 260 < _SMALL_ROWS and shape.continuous < _SMALL_CONTINUOUS
        each *= points**pace.grid_power * (pace.small_share if is_small else 1)
    else:
        each = pace.sklearn_microseconds + _SKLEARN_SLOWDOWN * each
    return _SECONDS_PER_TASK + settings.inner_folds * float(fits @ each) / 1e6


def _distinct_paths(live: Floats, sizes: Ints, rows: int) -> Floats:
    """Searches start as one, and part sooner the more there is to choose from and the fewer rows decide."""
    parted = 0.9 * (1 - np.exp(-len(sizes) / 45)) * (sizes - 1) / sizes * min(1, 300 / rows) ** 0.08
    return np.minimum(live, 1 + (live - 1) * parted)


def _usual_size(metric: str, candidates: int, pace: Speed, point: GridPoint) -> float:
    """Every feature nudges a smooth metric, while one that counts decisions soon stalls."""
    if pace.penalty and metric in _LOSSES:
        is_timid = point.get(pace.penalty, 1) < 1
        return min(0.55 * candidates, 4 * candidates**0.5 if is_timid else 8 * candidates**0.28)
    if metric in _SMOOTH_METRICS and not pace.stalls_early:
        return min(0.42 * candidates, 3.6 * candidates**0.35)
    return min(0.33 * candidates, 4.7 * candidates**0.165) * (0.4 if metric in _ONE_SIDED_METRICS else 1)
