"""Two back ends behind one protocol."""

from collections.abc import Sequence

from fsmetrics.engine.classifiers import Classifier, is_built_in
from fsmetrics.kernels.protocol import Fitter, GridPoint
from fsmetrics.kernels.split import Split
from fsmetrics.scoring.predictions import Predictions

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
