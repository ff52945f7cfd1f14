"""L2 logistic regression with an unpenalised intercept, solved to convergence."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.jit import entry, inlined
from fsmetrics.kernels.base import CompiledFitter
from fsmetrics.kernels.linear.newton import Newton, Problem, margins_at, minimise, minimise_by_way_of
from fsmetrics.kernels.protocol import GridPoint
from fsmetrics.kernels.simd.integers import unsigned
from fsmetrics.kernels.simd.lanes import expit
from fsmetrics.kernels.simd.memory import load, narrow, store
from fsmetrics.kernels.simd.vectors import WIDE, WIDTH, Singles, aligned_zeros, padded
from fsmetrics.kernels.smote.sampling import SampledBatch, pad, take_up, take_up_from_python
from fsmetrics.kernels.split import Split


class _Copy(NamedTuple):
    """The problem in one precision, with room to solve it."""

    targets: Floats
    weights: Floats
    work: Newton


class _Guide(NamedTuple):
    """The model of all the split's columns, at each grid point. Subsets start from their nearest to it."""

    pulls: Floats
    """Its Hessian times its coefficients."""
    hessians: Floats


_NO_GUIDE = _Guide(np.empty((0, 0)), np.empty((0, 0, 0)))
_FEWEST_GUIDED_FEATURES, _MOST_GUIDE_COLUMNS = 16, 400
_TALL_ROWS, _ROWS_PER_COLUMN, _FEWEST_IF_TALL = 1000, 8, 4
"""In a tall table the guide is not overfitted, so it serves small subsets too."""


class LogisticFitter(CompiledFitter):
    def __init__(self, grid: Sequence[GridPoint], split: Split) -> None:
        super().__init__(grid, split)
        self._penalties = np.array([1 / point["C"] for point in grid])
        exact, rough = (
            _Copy(
                pad(split.fitted_labels, dtype, lanes),
                pad(split.weights, dtype, lanes),
                Newton.allocate(0, padded(len(split.weights), lanes), dtype),
            )
            for dtype, lanes in ((np.float64, WIDTH), (np.float32, WIDE))
        )
        self._room, self._guide = lru_cache(1)(partial(_allocate, (exact, rough))), _NO_GUIDE

    def _predict(self, batch: SampledBatch, wanted: Flags, answers: Floats) -> None:
        features, width = batch.fitted.shape
        if features <= width:
            guide = self._guide_for(batch)
            (exact, rough, singles), unsolved = self._room(features, width), wanted.copy()
            _fit_and_predict(batch, unsolved, self._penalties, guide, exact, rough, singles, answers)
            if unsolved.any():
                _fit_in_double_precision(batch, wanted, unsolved, self._penalties, exact, answers)
            return
        for subset, points in enumerate(wanted):
            done = np.count_nonzero(wanted[:subset])
            self._predict(_in_the_rows_span(batch, subset), points[np.newaxis], answers[done:])

    def _guide_for(self, batch: SampledBatch) -> _Guide:
        """Whether there is one depends on the subsets' size and the split alone."""
        (features, width), columns = batch.fitted.shape, self.split.train.shape[1]
        is_tall = width >= max(_TALL_ROWS, _ROWS_PER_COLUMN * columns)
        fewest = _FEWEST_IF_TALL if is_tall else max(_FEWEST_GUIDED_FEATURES, columns / 2)
        if not (fewest <= features < columns <= min(width, _MOST_GUIDE_COLUMNS) and len(batch.subsets)):
            return _NO_GUIDE
        if self._guide is _NO_GUIDE:
            pulls, hessians = zip(*map(self._whole_model, range(len(self.grid))), strict=True)
            self._guide = _Guide(np.array(pulls), np.array(hessians))
        return self._guide

    def _whole_model(self, point: int) -> tuple[Floats, Floats]:
        batch, wanted, answers = self._alone(np.arange(self.split.train.shape[1]), point)
        self._predict(batch, wanted, answers)
        exact = self._room(*batch.fitted.shape)[0]
        rows, line = np.vstack([batch.fitted, np.ones(len(exact.weights))]), exact.work.line.copy()
        curvatures = exact.weights * (1 - np.tanh(line @ rows / 2) ** 2) / 4
        penalties = np.append(np.full(len(batch.fitted), self._penalties[point]), 0)
        rows *= np.sqrt(curvatures)
        hessian = rows @ rows.T + np.diag(penalties)
        return hessian @ line, hessian


def _allocate(copies: tuple[_Copy, _Copy], features: int, width: int) -> tuple[_Copy, _Copy, Singles]:
    exact, rough = (own._replace(work=own.work.for_features(features)) for own in copies)
    return exact, rough, aligned_zeros((features, padded(width, WIDE)), np.float32)


def _in_the_rows_span(batch: SampledBatch, subset: int) -> SampledBatch:
    """The L2 solution lies in the span of the rows, so with more features than rows a rotation loses nothing."""
    take_up_from_python(batch, subset)
    rotation = np.linalg.qr(batch.fitted)[0].T
    return SampledBatch.of_one(rotation @ batch.fitted, rotation @ batch.test)


@inlined
def _follow(guide: _Guide, point: int, subset: Ints, work: Newton) -> None:
    pulls, hessian, last = guide.pulls[point], guide.hessians[point], len(subset)
    for feature in range(last):
        column = unsigned(subset[feature])
        work.step[feature], work.hessian[last, feature] = -pulls[column], hessian[-1, column]
        for other in range(feature + 1):
            work.hessian[feature, other] = hessian[column, unsigned(subset[other])]
    work.step[last], work.hessian[last, last] = -pulls[-1], hessian[-1, -1]


@inlined
def _answer(line: Floats, test: Floats, answer: Floats) -> None:
    for row in range(0, len(answer), WIDTH):
        store(answer, row, expit(margins_at(line, test, row)))


@entry
def _fit_and_predict(
    batch: SampledBatch,
    wanted: Flags,
    penalties: Floats,
    guide: _Guide,
    exact: _Copy,
    rough: _Copy,
    singles: Singles,
    answers: Floats,
) -> None:
    """Clears `wanted` for each fit that it solves."""
    done, real_rows = 0, batch.train_columns.shape[1] & -WIDTH
    for subset in range(len(wanted)):
        take_up(batch, subset)
        columns = batch.fitted
        for feature in range(len(columns)):
            is_held = subset > 0 and batch.subsets[subset, feature] == batch.subsets[subset - 1, feature]
            for row in range(real_rows * is_held, columns.shape[1], WIDTH):
                store(singles, (feature, row), narrow(load(columns, (feature, row))))
        for point in range(len(penalties)):
            if wanted[subset, point]:
                if len(guide.pulls):
                    _follow(guide, point, batch.held, rough.work)
                wanted[subset, point] = not minimise_by_way_of(
                    Problem(singles, rough.targets, rough.weights, penalties[point]),
                    rough.work,
                    Problem(columns, exact.targets, exact.weights, penalties[point]),
                    exact.work,
                    len(guide.pulls) > 0,
                )
                _answer(exact.work.line, batch.test, answers[done])
                done += 1


@entry
def _fit_in_double_precision(
    batch: SampledBatch, wanted: Flags, unsolved: Flags, penalties: Floats, exact: _Copy, answers: Floats
) -> None:
    """An entry of its own, since few tables need it and so few wait for it to compile."""
    done = 0
    for subset in range(len(wanted)):
        for point in range(len(penalties)):
            if unsolved[subset, point]:
                take_up(batch, subset)
                minimise(Problem(batch.fitted, exact.targets, exact.weights, penalties[point]), exact.work)
                _answer(exact.work.line, batch.test, answers[done])
            done += wanted[subset, point]
