"""Newton's method for a penalised logistic model: logistic regression itself, and Platt's sigmoid.

Its linear algebra is written out, in either precision, as a call to BLAS would cost more than the arithmetic.
"""

from typing import Any, NamedTuple

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.jit import inlined, routine
from fsmetrics.kernels.simd.integers import least, most, unsigned
from fsmetrics.kernels.simd.lanes import (
    choose,
    expit,
    greater,
    largest,
    magnitude,
    multiply_add,
    total,
    totals,
)
from fsmetrics.kernels.simd.memory import full_width, load_full, narrow, store, zeros_for
from fsmetrics.kernels.simd.vectors import WIDE, WIDTH, Lanes, aligned_zeros, padded

_ROWS_AT_ONCE = 512
"""The Hessian reads them many times over, so they must stay in the processor's cache."""
_ONE, _LEAST_PIVOT = np.float32(1), np.float32(1e-14)
"""Singles, so that they leave the precision of either kind of matrix as it is."""


@inlined
def _six_sums(
    upper: Floats, lower: Floats, columns: Floats, start: int, one: int, two: int, three: int
) -> tuple[float, ...]:
    """The dot products of two vectors with three columns. So many at once keep the processor busy."""
    a = b = c = d = e = f = zeros_for(columns)
    for row in range(0, len(upper), full_width(columns)):
        above, below = load_full(upper, row), load_full(lower, row)
        values = load_full(columns, (one, unsigned(start + row)))
        a, d = multiply_add(values, above, a), multiply_add(values, below, d)
        values = load_full(columns, (two, unsigned(start + row)))
        b, e = multiply_add(values, above, b), multiply_add(values, below, e)
        values = load_full(columns, (three, unsigned(start + row)))
        c, f = multiply_add(values, above, c), multiply_add(values, below, f)
    return totals((a, b, c, d, e, f))


@inlined
def _project_two(
    upper: Floats, lower: Floats, columns: Floats, start: int, count: int, uppers: Floats, lowers: Floats
) -> None:
    """Add two vectors' dot products with the first `count` columns, from this row of theirs on."""
    for first in range(0, count, 3):
        one, two = unsigned(first), unsigned(least(first + 1, count - 1))
        three = unsigned(least(first + 2, count - 1))
        a, b, c, d, e, f = _six_sums(upper, lower, columns, start, one, two, three)
        # A place may be named twice, so all are read before any is written.
        sums = (
            uppers[one] + a,
            uppers[two] + b,
            uppers[three] + c,
            lowers[one] + d,
            lowers[two] + e,
            lowers[three] + f,
        )
        uppers[one], uppers[two], uppers[three], lowers[one], lowers[two], lowers[three] = sums


@inlined
def project(vector: Floats, columns: Floats, products: Floats) -> None:
    """One vector's dot product with each column."""
    last = len(columns) - 1
    for first in range(0, len(columns), 4):
        one, two = unsigned(first), unsigned(least(first + 1, last))
        three, four = unsigned(least(first + 2, last)), unsigned(least(first + 3, last))
        a = b = c = d = zeros_for(columns)
        for row in range(0, len(vector), full_width(columns)):
            values = load_full(vector, row)
            a = multiply_add(load_full(columns, (one, row)), values, a)
            b = multiply_add(load_full(columns, (two, row)), values, b)
            c = multiply_add(load_full(columns, (three, row)), values, c)
            d = multiply_add(load_full(columns, (four, row)), values, d)
        products[one], products[two], products[three], products[four] = totals((a, b, c, d))


@inlined
def eliminate(matrix: Floats) -> None:
    """Gaussian elimination in place, on the lower triangle of a positive definite matrix with padded rows."""
    for pivot in range(len(matrix) - 1, -1, -1):
        inverse = matrix[pivot, pivot] = _ONE / most(matrix[pivot, pivot], _LEAST_PIVOT)
        for row in range(pivot):
            factor = -matrix[pivot, row] * inverse
            for block in range(0, row + 1, full_width(matrix)):
                values = multiply_add(
                    load_full(matrix, (pivot, block)), factor, load_full(matrix, (row, block))
                )
                store(matrix, (row, block), values)


@inlined
def substitute(matrix: Floats, vector: Floats) -> None:
    """Solve in place, with an eliminated matrix."""
    for pivot in range(len(vector) - 1, 0, -1):
        factor = vector[pivot] * matrix[pivot, pivot]
        for row in range(pivot):
            vector[row] -= factor * matrix[pivot, row]
    for row in range(len(vector)):
        rest = vector[row]
        for column in range(row):
            rest -= matrix[row, column] * vector[column]
        vector[row] = rest * matrix[row, row]


class _Effort(NamedTuple):
    """Drift is how far any margin has moved since the Hessian was found, and bounds its relative error."""

    tolerance: float
    """For the error left in a margin: about the last move times the drift."""
    most_drift: float
    most_steps: int


_EXACT = _Effort(1e-10, 0.01, 200)
_ROUGH = _Effort(2e-5, 0.7, 25)
"""This usually leaves one step to take in double precision."""
_GUIDED, _GUIDES_DRIFT = _Effort(4e-5, 4.0, 25), 0.2
"""Its first steps mostly make up for the columns that are gone, which changes little."""
_SLOW = 0.4
"""A step of over this share of the one before calls for a new Hessian."""
_LARGEST_ROUGH_TERM = 1e3
_ROUGH_ERROR = 3e-7
"""Of an entry of the Hessian in single precision."""
_MOST_POLISHING = 5
_SAFE_MOVE = 1.0
"""A step that moves no margin further than this lowers the loss: curvature changes by at most e."""


class Newton(NamedTuple):
    """Invariant: before each step the margins, residuals and curvatures are those of `line`.

    The Hessian may be older. A curvature changes by a factor of at most e to the power of its margin's move.
    """

    line: Floats
    """The coefficients, then the intercept."""
    step: Floats
    diagonal: Floats
    """The Hessian's, before it was eliminated."""
    hessian: Floats
    margins: Floats
    moves: Floats
    """What the step takes off each margin."""
    residuals: Floats
    curvatures: Floats
    scaled_upper: Floats
    scaled_lower: Floats

    @classmethod
    def allocate(cls, features: int, width: int, dtype: Any = np.float64) -> "Newton":
        return cls(*_of_terms(features + 1, dtype), *aligned_zeros((6, width), dtype))

    def for_features(self, features: int) -> "Newton":
        """It shares the rows' arrays with this one."""
        return Newton(*_of_terms(features + 1, self.line.dtype), *self[4:])


def _of_terms(size: int, dtype: Any) -> tuple[Floats, Floats, Floats, Floats]:
    hessian = aligned_zeros((size, padded(size, WIDE)), dtype)
    return np.empty(size, dtype), np.empty(size, dtype), np.empty(size, dtype), hessian


class Problem(NamedTuple):
    """Minimise the weighted cross-entropy plus `penalty` / 2 times the squared coefficients."""

    columns: Any
    """Features by rows, in the precision of the rest."""
    targets: Floats
    weights: Floats
    """Its length is the padded number of rows. Padding weighs 0."""
    penalty: float


@inlined
def margins_at(line: Floats, columns: Floats, row: int) -> Lanes:
    margins = zeros_for(columns) + line[len(columns)]
    for feature in range(len(columns)):
        margins = multiply_add(load_full(columns, (feature, row)), line[feature], margins)
    return margins


@inlined
def _sum(values: Floats) -> float:
    sums = zeros_for(values)
    for row in range(0, len(values), full_width(values)):
        sums += load_full(values, row)
    return total(sums)


@routine
def find_gradient(problem: Problem, work: Newton) -> None:
    """Put it in `work.step`."""
    residuals, last = work.residuals[: len(problem.weights)], len(problem.columns)
    project(residuals, problem.columns, work.step)
    for feature in range(last):
        work.step[feature] += problem.penalty * work.line[feature]
    work.step[last] = _sum(residuals)


@routine
def find_hessian(problem: Problem, work: Newton) -> None:
    """Its lower triangle, two rows at a time."""
    columns, last, rows, hessian = problem.columns, len(problem.columns), len(problem.weights), work.hessian
    for term in range(last + 1):
        for block in range(0, hessian.shape[1], full_width(hessian)):
            store(hessian, (term, block), zeros_for(hessian))
    for start in range(0, rows, _ROWS_AT_ONCE):
        some = least(_ROWS_AT_ONCE, rows - start)
        for lower in range(last, -1, -2):
            upper = most(lower - 1, 0)
            for row in range(0, some, full_width(columns)):
                place = unsigned(start + row)
                curvatures = load_full(work.curvatures, place)
                store(work.scaled_upper, row, load_full(columns, (upper, place)) * curvatures)
                if lower < last:
                    curvatures = load_full(columns, (lower, place)) * curvatures
                store(work.scaled_lower, row, curvatures)
            scaled, count = work.scaled_upper[:some], least(lower + 1, last)
            _project_two(scaled, work.scaled_lower, columns, start, count, hessian[upper], hessian[lower])
    for feature in range(last):
        hessian[feature, feature] += problem.penalty
    hessian[last, last] = _sum(work.curvatures[:rows])


@routine
def _factorise(problem: Problem, work: Newton) -> float:
    """Find and eliminate the Hessian. Returns how many times over that magnified its rounding errors."""
    find_hessian(problem, work)
    for term in range(len(work.line)):
        work.diagonal[term] = work.hessian[term, term]
    eliminate(work.hessian)
    magnified = 1.0
    for term in range(len(work.line)):
        magnified = most(magnified, work.diagonal[term] * work.hessian[term, term])
    return magnified


@inlined
def plan_moves(problem: Problem, work: Newton) -> float:
    furthest = zeros_for(work.moves)
    for row in range(0, len(problem.weights), full_width(problem.weights)):
        moves = choose(
            load_full(problem.weights, row) > 0.0, margins_at(work.step, problem.columns, row), 0.0
        )
        store(work.moves, row, moves)
        furthest = greater(furthest, magnitude(moves))
    return largest(furthest)


@inlined
def _advance(problem: Problem, work: Newton, share: float) -> float:
    """Take a share of the step, and say how fast the loss is still falling along it."""
    falling = zeros_for(work.moves)
    for row in range(0, len(problem.weights), full_width(problem.weights)):
        moves, weights = load_full(work.moves, row), load_full(problem.weights, row)
        margins = multiply_add(moves, -share, load_full(work.margins, row))
        fitted = expit(margins)
        residuals = weights * (fitted - load_full(problem.targets, row))
        store(work.margins, row, margins)
        store(work.residuals, row, residuals)
        store(work.curvatures, row, weights * fitted * (1.0 - fitted))
        falling = multiply_add(residuals, moves, falling)
    rate = total(falling)
    for term in range(len(work.line)):
        work.line[term] -= share * work.step[term]
    for feature in range(len(problem.columns)):
        rate += problem.penalty * work.line[feature] * work.step[feature]
    return rate


@inlined
def _start_at_zero(problem: Problem, work: Newton) -> None:
    for term in range(len(work.line)):
        work.line[term] = 0.0
    for row in range(0, len(problem.weights), full_width(problem.weights)):
        weights = load_full(problem.weights, row)
        store(work.margins, row, zeros_for(work.margins))
        store(work.residuals, row, weights * (0.5 - load_full(problem.targets, row)))
        store(work.curvatures, row, weights * 0.25)


@routine
def _descend(problem: Problem, work: Newton, effort: _Effort, drift: float) -> bool:
    """Whether it converged. The drift is infinite unless `work` holds an eliminated Hessian."""
    furthest, is_slow = np.inf, False
    for _ in range(effort.most_steps):
        find_gradient(problem, work)
        if drift > effort.most_drift or is_slow:
            _factorise(problem, work)
            drift = 0.0
        substitute(work.hessian, work.step)
        before, furthest = furthest, plan_moves(problem, work)
        drift, is_slow = drift + furthest, furthest > _SLOW * before
        if furthest * drift < effort.tolerance:
            for term in range(len(work.line)):
                work.line[term] -= work.step[term]
            return True
        # The loss is convex, so wherever it is still falling it is lower than at the start.
        taken = change = 1.0
        while _advance(problem, work, change) < 0 and taken * furthest > _SAFE_MOVE:
            taken /= 2
            change = -taken
    return False


@inlined
def minimise(problem: Problem, work: Newton) -> None:
    """Leave the solution in `work.line`. It starts from 0, so earlier fits can't show in it."""
    _start_at_zero(problem, work)
    _descend(problem, work, _EXACT, np.inf)


@inlined
def _start_at_line(problem: Problem, work: Newton, rough_curvatures: Floats) -> None:
    for row in range(0, len(problem.weights), WIDTH):
        store(work.margins, row, margins_at(work.line, problem.columns, row))
    for row in range(0, len(problem.weights), WIDTH):
        fitted, weights = expit(load_full(work.margins, row)), load_full(problem.weights, row)
        store(work.residuals, row, weights * (fitted - load_full(problem.targets, row)))
        store(rough_curvatures, row, narrow(weights * fitted * (1.0 - fitted)))


@inlined
def _polish(rough: Problem, rough_work: Newton, problem: Problem, work: Newton) -> bool:
    """Exact gradients with a rough Hessian, whose error counts as drift. Whether it converged."""
    drift = 0.0
    for turn in range(_MOST_POLISHING):
        _start_at_line(problem, work, rough_work.curvatures)
        find_gradient(problem, work)
        if turn == 0:
            drift = _ROUGH_ERROR * _factorise(rough, rough_work)
        for term in range(len(work.line)):
            rough_work.step[term] = work.step[term]
        substitute(rough_work.hessian, rough_work.step)
        furthest = plan_moves(rough, rough_work)
        drift += furthest
        if not drift < _EXACT.most_drift:
            return False
        for term in range(len(work.line)):
            work.line[term] -= rough_work.step[term]
        if furthest * drift < _EXACT.tolerance:
            return True
    return False


@inlined
def minimise_by_way_of(
    rough: Problem, rough_work: Newton, problem: Problem, work: Newton, is_guided: bool
) -> bool:
    """As `minimise`, but mostly on a copy in single precision, which is quicker. False if that is too coarse.

    A guided start is a like model's: `rough_work` holds its Hessian, and its gradient at 0 by that Hessian.
    """
    _start_at_zero(rough, rough_work)
    if is_guided:
        eliminate(rough_work.hessian)
        substitute(rough_work.hessian, rough_work.step)
        plan_moves(rough, rough_work)
        _advance(rough, rough_work, 1.0)
    effort, drift = (_GUIDED, _GUIDES_DRIFT) if is_guided else (_ROUGH, np.inf)
    is_sound = _descend(rough, rough_work, effort, drift)
    for term in range(len(work.line)):
        work.line[term] = rough_work.line[term]
        is_sound &= abs(work.line[term]) < _LARGEST_ROUGH_TERM
    return is_sound and _polish(rough, rough_work, problem, work)
