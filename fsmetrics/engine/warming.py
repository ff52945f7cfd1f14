"""Import and compile what a task needs before it starts, so that the study's clock doesn't count it."""

from contextlib import suppress
from functools import cache
from importlib import import_module

import numpy as np

from fsmetrics.engine.backends import make_fitter, mark_criteria, predictions_type
from fsmetrics.engine.baselines import OF_REFERENCES, registered
from fsmetrics.engine.classifiers import REGRESSORS
from fsmetrics.engine.cv.inner import TrainingSet
from fsmetrics.engine.references import ReferenceFits
from fsmetrics.engine.search.protocol import SearchSpace
from fsmetrics.engine.settings import Settings
from fsmetrics.kernels.split import FEW_ROWS, Split
from fsmetrics.scoring.decision_rule import decide
from fsmetrics.scoring.of_numbers import MARK_METRICS

_BOTH_COLUMNS, _ONE_FIT = np.array([[0, 1]]), np.ones((1, 1), dtype=bool)


def get_ready(name: str, settings: Settings, is_tall: bool = False) -> None:
    """`is_tall` says that the rarer class has enough rows for SMOTE's tree."""
    is_compiled, has_smote = settings.backend == "compiled", settings.imbalance.startswith("smote")
    if name == OF_REFERENCES.name and not (is_compiled and settings.outcome.is_binary):
        import_module("sklearn.tree")
    elif not settings.outcome.is_binary:
        _warm_up_regressor(name, settings.backend)
    else:
        if is_compiled and name in Settings().fitted:
            _compile_ahead(name)
        warm_up(name, settings.backend, has_smote * (FEW_ROWS + 1 if is_tall else 4))
        if is_compiled and has_smote and settings.search != "forward":
            _warm_up_removals()


@cache
def _compile_ahead(name: str) -> None:
    """Rather than wait for another worker's kernels, compile those that a default run needs next."""
    from fsmetrics.jit.store import BeingCompiled, without_waiting

    for other in dict.fromkeys((name, *Settings().fitted)):
        with suppress(BeingCompiled), without_waiting():
            warm_up(other, "compiled", 0)
            if other == name:
                return


@cache
def warm_up(name: str, backend: str, smote_rows: int) -> None:
    """With SMOTE, if it is to draw from any rows."""
    numbers = np.arange(3 * (smote_rows or 8))
    rows, labels = np.random.default_rng(0).normal(size=(len(numbers), 2)), numbers < len(numbers) // 3
    if name == OF_REFERENCES.name:
        fits = ReferenceFits.of(
            TrainingSet(rows, labels, numbers % 2, SearchSpace(((0,), (1,))), 0), Settings(), 1
        )
        list(map(fits.model, ("forest", "lasso")))
        return
    split = Split.prepare(rows, labels, rows, "smote" if smote_rows else "none", seed=0)
    fitter = make_fitter(backend, registered(name), registered(name).quick_grid, split)
    fitted = fitter.probabilities(_BOTH_COLUMNS, _ONE_FIT)
    predictions_type(backend)(split.labels, fitted, decide(fitted, 0.5)).positives_lead()
    if registered(name).needs_sigmoid:
        fitter.decision_values(_BOTH_COLUMNS[0], 0)


@cache
def _warm_up_regressor(name: str, backend: str) -> None:
    regressor, rows = REGRESSORS[name], np.random.default_rng(0).normal(size=(12, 2))
    fitter = make_fitter(
        backend, regressor, regressor.quick_grid, Split.prepare(rows, rows[:, 0], rows, "none", 0)
    )
    fitted = fitter.probabilities(_BOTH_COLUMNS, _ONE_FIT)
    if compiled := mark_criteria(backend, [rows[:, 0]], [(MARK_METRICS["rmse"], "macro")]):
        compiled.scores([fitted], _ONE_FIT)


@cache
def _warm_up_removals() -> None:
    """SMOTE has a kernel of its own for a step that removes features."""
    from fsmetrics.kernels.smote.sampling import Sampler

    rows = np.random.default_rng(0).normal(size=(12, 3))
    split = Split.prepare(rows, np.arange(12) < 4, rows, "smote", seed=0)
    Sampler(split).batch(np.array([[0, 1], [0, 2], [1, 2]]))
