"""The RBF support vector machine. Equal rows of a class are one variable with their bounds added up."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.jit import entry, inlined
from fsmetrics.kernels.base import CompiledFitter, count_true
from fsmetrics.kernels.cells import Cells, group_rows
from fsmetrics.kernels.linear.platt import Platt, fit_sigmoid, weigh_cells
from fsmetrics.kernels.protocol import GridPoint
from fsmetrics.kernels.simd.integers import Indices
from fsmetrics.kernels.simd.lanes import expit, multiply_add
from fsmetrics.kernels.simd.memory import load, store
from fsmetrics.kernels.simd.vectors import WIDTH, padded
from fsmetrics.kernels.smote.sampling import SampledBatch, take_up
from fsmetrics.kernels.split import Split
from fsmetrics.kernels.svm.rbf import Kernel, RowCache, add_rows, compute_all_rows, forget_rows
from fsmetrics.kernels.svm.smo import Dual, solve


class _Setting(NamedTuple):
    labels: Indices
    signed_weights: Floats
    start: float
    """1 to start with every alpha at its bound, which is feasible if the classes weigh the same; else 0."""
    gammas: Floats
    costs: Floats
    by_gamma: Ints
    """The grid points, with those that share a kernel together."""


class _Work(NamedTuple):
    cells: Cells
    cache: RowCache
    dual: Dual
    platt: Platt
    unit_limits: Floats
    """The cells' limits at C = 1."""
    unit_sums: Floats
    """The start's sums at C = 1."""
    intercept: Floats
    """One number: the latest fit's."""


class SvmFitter(CompiledFitter):
    def __init__(self, grid: Sequence[GridPoint], split: Split) -> None:
        super().__init__(grid, split)
        labels, weights = split.fitted_labels, split.weights
        gammas = np.array([point["gamma"] for point in grid], np.float64)
        self._setting = _Setting(
            labels=labels.astype(np.uint32),
            signed_weights=np.where(labels, weights, -weights),
            start=float(math.isclose(weights[labels].sum(), weights[~labels].sum(), rel_tol=1e-12)),
            gammas=gammas,
            costs=np.array([point["C"] for point in grid], np.float64),
            by_gamma=np.argsort(gammas).astype(np.int64),
        )

    def decision_values(self, subset: Ints, point: int) -> tuple[Floats, Floats]:
        (batch, wanted, answers), work = self._alone(subset, point), self._allocate(len(subset))
        _fit_and_predict(batch, wanted, self._setting, work, answers)
        values = work.dual.sums + work.intercept[0]
        first_test = padded(int(work.cells.of_row.max()) + 1)
        return values[work.cells.of_row], values[first_test : first_test + len(self.split.test)]

    def _predict(self, batch: SampledBatch, wanted: Flags, answers: Floats) -> None:
        _fit_and_predict(batch, wanted, self._setting, self._allocate(len(batch.fitted)), answers)

    def _allocate(self, features: int) -> _Work:
        labels = self.split.fitted_labels
        width = padded(len(labels)) + padded(len(self.split.test))
        return _Work(
            cells=Cells.allocate(len(labels), features),
            cache=RowCache.allocate(features, len(labels), width),
            dual=Dual.allocate(width),
            platt=Platt.allocate(labels, self.split.balances_sigmoid, padded(len(labels))),
            unit_limits=np.empty(len(labels)),
            unit_sums=np.empty(width),
            intercept=np.empty(1),
        )


@inlined
def _lay_out(fitted: Floats, test: Floats, setting: _Setting, work: _Work) -> tuple[int, int]:
    """Take up a subset. Returns the number of cells, and where the test rows start in a kernel row."""
    cells = group_rows(fitted, setting.labels, work.cells)
    first_test = (cells + WIDTH - 1) // WIDTH * WIDTH
    for feature in range(len(fitted)):
        for cell in range(cells):
            work.cache.points[feature, cell] = fitted[feature, work.cells.first_rows[cell]]
        for row in range(test.shape[1]):
            work.cache.points[feature, first_test + row] = test[feature, row]
    for cell in range(cells):
        work.unit_limits[cell] = 0.0
    for row, cell in enumerate(work.cells.of_row):
        work.unit_limits[cell] += setting.signed_weights[row]
    weigh_cells(work.platt, work.cells.of_row)
    return cells, first_test


@inlined
def _take_up_kernel(kernel: Kernel, cells: int, setting: _Setting, work: _Work) -> None:
    forget_rows(work.cache)
    for place in range(kernel.width):
        work.unit_sums[place] = 0.0
    if setting.start:
        compute_all_rows(kernel, cells)
        add_rows(kernel, work.unit_limits[:cells], work.unit_sums)


@inlined
def _fit(kernel: Kernel, cells: int, cost: float, setting: _Setting, work: _Work) -> None:
    dual = work.dual
    for cell in range(cells):
        dual.limits[cell] = cost * work.unit_limits[cell]
        dual.coefficients[cell] = setting.start * dual.limits[cell]
    for place in range(0, kernel.width, WIDTH):
        store(dual.sums, place, load(work.unit_sums, place) * cost)
    work.intercept[0] = solve(dual, kernel, cells)


@inlined
def _answer(work: _Work, first_test: int, answer: Floats) -> None:
    # The sigmoid's own intercept absorbs the model's.
    slope, intercept = fit_sigmoid(work.platt, work.dual.sums[:first_test])
    for row in range(0, len(answer), WIDTH):
        store(answer, row, expit(multiply_add(load(work.dual.sums, first_test + row), slope, intercept)))


@entry
def _fit_and_predict(
    batch: SampledBatch, wanted: Flags, setting: _Setting, work: _Work, answers: Floats
) -> None:
    done = 0
    for subset in range(len(wanted)):
        take_up(batch, subset)
        cells, first_test = _lay_out(batch.fitted, batch.test, setting, work)
        gamma = np.nan
        for point in setting.by_gamma:
            if not wanted[subset, point]:
                continue
            kernel = Kernel(work.cache, setting.gammas[point], first_test + answers.shape[1])
            if kernel.gamma != gamma:
                _take_up_kernel(kernel, cells, setting, work)
                gamma = kernel.gamma
            _fit(kernel, cells, setting.costs[point], setting, work)
            _answer(work, first_test, answers[done + count_true(wanted[subset, :point])])
        done += count_true(wanted[subset])
