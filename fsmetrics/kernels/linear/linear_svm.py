"""The linear support vector machine of scikit-learn's `LinearSVC`: squared hinge loss, and a penalised intercept.

Given the rows inside the margin the loss is quadratic, so Newton's method ends when a step leaves them the same.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.jit import entry, inlined, routine
from fsmetrics.kernels.base import CompiledFitter
from fsmetrics.kernels.linear.newton import (
    Newton,
    Problem,
    eliminate,
    find_gradient,
    find_hessian,
    margins_at,
    plan_moves,
    substitute,
)
from fsmetrics.kernels.linear.platt import Platt, fit_sigmoid, weigh_cells
from fsmetrics.kernels.protocol import GridPoint
from fsmetrics.kernels.simd.integers import Indices
from fsmetrics.kernels.simd.lanes import choose, expit, magnitude, multiply_add, total
from fsmetrics.kernels.simd.memory import load, spread, store
from fsmetrics.kernels.simd.vectors import WIDTH
from fsmetrics.kernels.smote.sampling import SampledBatch, pad, take_up
from fsmetrics.kernels.split import Split

_MOST_STEPS = 500
_LEAST_MOVE = 1e-10
"""Of any decision value. Rows that lie on the margin can cross it for ever by rounding."""


class _Setting(NamedTuple):
    signs: Floats
    weights: Floats
    penalties: Floats
    platt: Platt
    rows: Indices
    """Their numbers: to the sigmoid, each is a cell of its own."""


class LinearSvmFitter(CompiledFitter):
    def __init__(self, grid: Sequence[GridPoint], split: Split) -> None:
        super().__init__(grid, split)
        labels, weights = split.fitted_labels, pad(split.weights)
        self._setting = _Setting(
            signs=pad(np.where(labels, 1.0, -1.0)),
            weights=weights,
            penalties=np.array([1 / (2 * point["C"]) for point in grid]),
            platt=Platt.allocate(labels, split.balances_sigmoid, len(weights)),
            rows=np.arange(len(labels), dtype=np.uint32),
        )

    def decision_values(self, subset: Ints, point: int) -> tuple[Floats, Floats]:
        batch, wanted, answers = self._alone(subset, point)
        work = Newton.allocate(*batch.fitted.shape)
        _fit_and_predict(batch, wanted, self._setting, work, answers)
        fitted, test = (work.line[:-1] @ rows + work.line[-1] for rows in (batch.fitted, batch.test))
        return fitted[: len(self.split.fitted_labels)], test[: len(self.split.test)]

    def _predict(self, batch: SampledBatch, wanted: Flags, answers: Floats) -> None:
        _fit_and_predict(batch, wanted, self._setting, Newton.allocate(*batch.fitted.shape), answers)


@inlined
def _advance(problem: Problem, work: Newton, share: float) -> tuple[float, bool]:
    """Take a share of the step. Returns twice the loss, and whether any row crossed the margin."""
    losses = crossings = spread(0.0)
    for row in range(0, len(problem.weights), WIDTH):
        margins = multiply_add(load(work.moves, row), -share, load(work.margins, row))
        signs = load(problem.targets, row)
        curvatures = choose(margins * signs < 1.0, load(problem.weights, row), 0.0)
        residuals = curvatures * (margins - signs)
        losses = multiply_add(residuals, margins - signs, losses)
        crossings += magnitude(curvatures - load(work.curvatures, row))
        store(work.margins, row, margins)
        store(work.residuals, row, residuals)
        store(work.curvatures, row, curvatures)
    loss = total(losses)
    for term in range(len(work.line)):
        work.line[term] -= share * work.step[term]
        loss += problem.penalty * work.line[term] * work.line[term]
    return loss, total(crossings) > 0


@routine
def _minimise(problem: Problem, work: Newton) -> None:
    last = len(problem.columns)
    for term in range(last + 1):
        work.line[term] = work.step[term] = 0.0
    for row in range(0, len(problem.weights), WIDTH):
        store(work.margins, row, spread(0.0))
    loss = np.inf  # the first step is of length 0, and finds the loss
    for _ in range(_MOST_STEPS):
        before, share, furthest = loss, 1.0, plan_moves(problem, work)
        loss, crossed = _advance(problem, work, share)
        if before < np.inf and (not crossed or furthest < _LEAST_MOVE):
            return
        while loss >= before and share * furthest > _LEAST_MOVE:
            share /= 2
            loss = _advance(problem, work, -share)[0]
        if loss >= before:
            return
        find_gradient(problem, work)
        find_hessian(problem, work)
        work.step[last] += problem.penalty * work.line[last]
        work.hessian[last, last] += problem.penalty
        eliminate(work.hessian)
        substitute(work.hessian, work.step)


@entry
def _fit_and_predict(
    batch: SampledBatch, wanted: Flags, setting: _Setting, work: Newton, answers: Floats
) -> None:
    done = 0
    weigh_cells(setting.platt, setting.rows)
    for subset in range(len(wanted)):
        take_up(batch, subset)
        fitted, test = batch.fitted, batch.test
        for point in range(len(setting.penalties)):
            if wanted[subset, point]:
                _minimise(Problem(fitted, setting.signs, setting.weights, setting.penalties[point]), work)
                slope, intercept = fit_sigmoid(setting.platt, work.margins)
                for row in range(0, answers.shape[1], WIDTH):
                    values = margins_at(work.line, test, row)
                    store(answers, (done, row), expit(multiply_add(values, slope, intercept)))
                done += 1
