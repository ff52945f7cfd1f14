"""Two back ends behind one protocol."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.engine.classifiers import Classifier, is_built_in
from fsmetrics.kernels.protocol import Fitter, GridPoint
from fsmetrics.kernels.split import Split
from fsmetrics.scoring.calibration import CalOfMany
from fsmetrics.scoring.metrics import Metric
from fsmetrics.scoring.of_numbers import MARK_METRICS
from fsmetrics.scoring.predictions import Predictions
from fsmetrics.scoring.resampled import Resampled

BACKENDS = {"compiled": "Compiled (fast)", "sklearn": "scikit-learn (slow reference)"}


def has_kernels(classifier: Classifier, grid: Sequence[GridPoint]) -> bool:
    """Kernels know the hyperparameters of the built-in grids, with numbers of the same kinds or the same words."""

    def kinds(points: Sequence[GridPoint]) -> set[tuple[str, object]]:
        return {
            (name, type(v) if type(v) in (int, float) else repr(v)) for p in points for name, v in p.items()
        }

    return (
        is_built_in(classifier)
        and classifier.speed.is_compiled
        and kinds(grid) <= kinds(classifier.paper_grid + classifier.quick_grid)
    )


def make_fitter(backend: str, classifier: Classifier, grid: Sequence[GridPoint], split: Split) -> Fitter:
    """A classifier without kernels of its own runs on scikit-learn, whichever back end is asked for."""
    # Each back end is slow to import, and a process rarely needs both.
    if backend == "compiled" and has_kernels(classifier, grid):
        from fsmetrics.kernels.registry import FITTERS

        return FITTERS[classifier.name](grid, split)
    from fsmetrics.engine.sklearn_fitter import ReferenceFitter

    return ReferenceFitter(classifier, grid, split)


def predictions_type(backend: str) -> type[Predictions]:
    """Both give the same tallies."""
    if backend != "compiled":
        return Predictions
    from fsmetrics.kernels.metrics.tallies import CompiledPredictions

    return CompiledPredictions


def mark_criteria(backend: str, labels: Sequence[Floats], criteria: Sequence[tuple[Metric, str]]) -> Any:
    """The kernel that scores by these criteria. None unless they are all the built-in ones of marks, and defined."""
    are_built_in = all(MARK_METRICS.get(metric.name) is metric for metric, _ in criteria)
    if backend != "compiled" or not (criteria and are_built_in and all(map(np.ptp, labels))):
        return None
    from fsmetrics.kernels.metrics.marks import MarkCriteria

    return MarkCriteria(labels, [(metric.name, averaging) for metric, averaging in criteria])


def resampling_types(backend: str) -> tuple[type[Resampled], type[CalOfMany]]:
    """Both give the same figures."""
    if backend != "compiled":
        return Resampled, CalOfMany
    from fsmetrics.kernels.metrics.resampled import CompiledCal, CompiledResampled

    return CompiledResampled, CompiledCal
