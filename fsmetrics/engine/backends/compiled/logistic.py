"""L2 logistic regression with an unpenalised intercept, solved to convergence."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.engine.backends.compiled.exponential import expit
from fsmetrics.engine.backends.compiled.fitter import CompiledFitter
from fsmetrics.engine.backends.compiled.lanes import WIDTH, Singles, aligned_zeros, load, narrow, store
from fsmetrics.engine.backends.compiled.newton import Newton, Problem, margins_at, minimise_by_way_of
from fsmetrics.engine.backends.compiled.sampling import Samples, pad
from fsmetrics.engine.classifiers import GridPoint
from fsmetrics.engine.splits import Split
from fsmetrics.jit import entry, plain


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

    def _predict(self, subsets: Ints, samples: Samples, wanted: Flags, answers: Floats) -> None:
        if subsets.shape[1] > samples.fitted.shape[2]:
            samples = _in_the_rows_span(samples)
        _fit_and_predict(samples, wanted, self._penalties, *self._room(*samples.fitted.shape[1:]), answers)


def _allocate(split: Split, features: int, width: int) -> tuple[_Copy, _Copy, Singles]:
    exact, rough = (
        _Copy(
            pad(split.fitted_labels, dtype),
            pad(split.weights, dtype),
            Newton.allocate(features, width, dtype),
        )
        for dtype in (np.float64, np.float32)
    )
    return exact, rough, aligned_zeros((features, width), np.float32)


def _in_the_rows_span(samples: Samples) -> Samples:
    """The L2 solution lies in the span of the rows, so with more features than rows a rotation loses nothing."""
    rotation = np.linalg.qr(samples.fitted)[0].swapaxes(1, 2)
    return Samples(*(plain(rotation @ rows, np.float64) for rows in samples))


@entry
def _fit_and_predict(
    samples: Samples,
    wanted: Flags,
    penalties: Floats,
    exact: _Copy,
    rough: _Copy,
    singles: Singles,
    answers: Floats,
) -> None:
    done = 0
    for subset in range(len(wanted)):
        columns = samples.fitted[subset]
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
                    store(answers, (done, row), expit(margins_at(exact.work.line, samples.test[subset], row)))
                done += 1
