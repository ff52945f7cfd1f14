"""L2 logistic regression with an unpenalised intercept, solved to convergence."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Flags, Floats
from fsmetrics.engine.backends.compiled.exponential import expit
from fsmetrics.engine.backends.compiled.fitter import CompiledFitter
from fsmetrics.engine.backends.compiled.lanes import (
    WIDE,
    WIDTH,
    Singles,
    aligned_zeros,
    load,
    narrow,
    padded,
    store,
)
from fsmetrics.engine.backends.compiled.newton import Newton, Problem, margins_at, minimise_by_way_of
from fsmetrics.engine.backends.compiled.sampling import SampledBatch, pad, take_up, take_up_from_python
from fsmetrics.engine.classifiers import GridPoint
from fsmetrics.engine.splits import Split
from fsmetrics.jit import entry


class _Copy(NamedTuple):
    """The problem in one precision, with room to solve it."""

    targets: Floats
    weights: Floats
    work: Newton


class LogisticFitter(CompiledFitter):
    def __init__(self, grid: Sequence[GridPoint], split: Split) -> None:
        super().__init__(grid, split)
        self._penalties = np.array([1 / point["C"] for point in grid])
        self._room = lru_cache(1)(partial(_allocate, split))

    def _predict(self, batch: SampledBatch, wanted: Flags, answers: Floats) -> None:
        features, width = batch.fitted.shape
        if features <= width:
            _fit_and_predict(batch, wanted, self._penalties, *self._room(features, width), answers)
            return
        for subset, points in enumerate(wanted):
            done = np.count_nonzero(wanted[:subset])
            self._predict(_in_the_rows_span(batch, subset), points[np.newaxis], answers[done:])


def _allocate(split: Split, features: int, width: int) -> tuple[_Copy, _Copy, Singles]:
    exact, rough = (
        _Copy(
            pad(split.fitted_labels, dtype, lanes),
            pad(split.weights, dtype, lanes),
            Newton.allocate(features, padded(width, lanes), dtype),
        )
        for dtype, lanes in ((np.float64, WIDTH), (np.float32, WIDE))
    )
    return exact, rough, aligned_zeros((features, padded(width, WIDE)), np.float32)


def _in_the_rows_span(batch: SampledBatch, subset: int) -> SampledBatch:
    """The L2 solution lies in the span of the rows, so with more features than rows a rotation loses nothing."""
    take_up_from_python(batch, subset)
    rotation = np.linalg.qr(batch.fitted)[0].T
    return SampledBatch.of_one(rotation @ batch.fitted, rotation @ batch.test)


@entry
def _fit_and_predict(
    batch: SampledBatch,
    wanted: Flags,
    penalties: Floats,
    exact: _Copy,
    rough: _Copy,
    singles: Singles,
    answers: Floats,
) -> None:
    done = 0
    for subset in range(len(wanted)):
        take_up(batch, subset)
        columns = batch.fitted
        for feature in range(len(columns)):
            for row in range(0, columns.shape[1], WIDTH):
                store(singles, (feature, row), narrow(load(columns, (feature, row))))
        for point in range(len(penalties)):
            if wanted[subset, point]:
                minimise_by_way_of(
                    Problem(singles, rough.targets, rough.weights, penalties[point]),
                    rough.work,
                    Problem(columns, exact.targets, exact.weights, penalties[point]),
                    exact.work,
                )
                for row in range(0, answers.shape[1], WIDTH):
                    store(answers, (done, row), expit(margins_at(exact.work.line, batch.test, row)))
                done += 1
