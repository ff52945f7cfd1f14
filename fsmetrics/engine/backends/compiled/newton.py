"""Newton's method for a penalised logistic model: logistic regression itself, and Platt's sigmoid."""

from typing import Any, NamedTuple

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.engine.backends.compiled.algebra import eliminate, project, substitute
from fsmetrics.engine.backends.compiled.exponential import expit
from fsmetrics.engine.backends.compiled.integers import most
from fsmetrics.engine.backends.compiled.lanes import (
    WIDTH,
    Lanes,
    aligned_zeros,
    choose,
    greater,
    largest,
    load,
    magnitude,
    multiply_add,
    padded,
    spread,
    store,
    total,
    zeros_for,
)
from fsmetrics.jit import inlined, routine


class _Effort(NamedTuple):
    """Drift is how far any margin has moved since the Hessian was found, and bounds its relative error."""

    tolerance: float
    """For the error left in a margin: about the last move times the drift."""
    most_drift: float
    most_steps: int


_EXACT = _Effort(1e-10, 0.01, 200)
_ROUGH = _Effort(2e-5, 0.1, 15)
"""This usually leaves one step to take in double precision."""
_LARGEST_ROUGH_TERM = 1e3
_SAFE_MOVE = 1.0
"""A step that moves no margin further than this lowers the loss: curvature changes by at most e."""


class Newton(NamedTuple):
    line: Floats
    """The coefficients, then the intercept."""
    step: Floats
    border: Floats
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
        size = features + 1
        hessian = aligned_zeros((size, padded(size)), dtype)
        line, step, border = np.empty((3, size), dtype)
        return cls(line, step, border, hessian, *aligned_zeros((6, width), dtype))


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
    margins = spread(line[len(columns)])
    for feature in range(len(columns)):
        margins = multiply_add(load(columns, (feature, row)), line[feature], margins)
    return margins


@inlined
def find_gradient(problem: Problem, work: Newton) -> None:
    """Put it in `work.step`. The Hessian's row for the intercept comes along, in `work.border`."""
    columns, last, rows = problem.columns, len(problem.columns), len(problem.weights)
    project(work.residuals[:rows], work.curvatures, columns, last, work.step, work.border)
    for feature in range(last):
        work.step[feature] += problem.penalty * work.line[feature]
    slope = square = zeros_for(columns)
    for row in range(0, rows, WIDTH):
        slope += load(work.residuals, row)
        square += load(work.curvatures, row)
    work.step[last], work.border[last] = total(slope), total(square)


@inlined
def find_hessian(problem: Problem, work: Newton) -> None:
    """Its lower triangle."""
    columns, last, rows = problem.columns, len(problem.columns), len(problem.weights)
    for upper in range(-(last % 2), last, 2):
        lower, upper = upper + 1, most(upper, 0)
        for row in range(0, rows, WIDTH):
            curvatures = load(work.curvatures, row)
            store(work.scaled_upper, row, load(columns, (upper, row)) * curvatures)
            store(work.scaled_lower, row, load(columns, (lower, row)) * curvatures)
        project(
            work.scaled_upper[:rows],
            work.scaled_lower,
            columns,
            lower + 1,
            work.hessian[upper],
            work.hessian[lower],
        )
    for feature in range(last):
        work.hessian[feature, feature] += problem.penalty
        work.hessian[last, feature] = work.border[feature]
    work.hessian[last, last] = work.border[last]


@inlined
def plan_moves(problem: Problem, work: Newton) -> float:
    furthest = zeros_for(work.moves)
    for row in range(0, len(problem.weights), WIDTH):
        moves = choose(load(problem.weights, row) > 0.0, margins_at(work.step, problem.columns, row), 0.0)
        store(work.moves, row, moves)
        furthest = greater(furthest, magnitude(moves))
    return largest(furthest)


@inlined
def _advance(problem: Problem, work: Newton, share: float) -> float:
    """Take a share of the step, and say how fast the loss is still falling along it."""
    falling = zeros_for(work.moves)
    for row in range(0, len(problem.weights), WIDTH):
        moves, weights = load(work.moves, row), load(problem.weights, row)
        margins = multiply_add(moves, -share, load(work.margins, row))
        fitted = expit(margins)
        residuals = weights * (fitted - load(problem.targets, row))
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
    for row in range(0, len(problem.weights), WIDTH):
        weights = load(problem.weights, row)
        store(work.margins, row, zeros_for(work.margins))
        store(work.residuals, row, weights * (0.5 - load(problem.targets, row)))
        store(work.curvatures, row, weights * 0.25)


@routine
def _descend(problem: Problem, work: Newton, effort: _Effort) -> bool:
    """Whether it converged."""
    drift = np.inf
    for _ in range(effort.most_steps):
        find_gradient(problem, work)
        if drift > effort.most_drift:
            find_hessian(problem, work)
            eliminate(work.hessian)
            drift = 0.0
        substitute(work.hessian, work.step)
        furthest = plan_moves(problem, work)
        drift += furthest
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
    _descend(problem, work, _EXACT)


@inlined
def minimise_by_way_of(rough: Problem, rough_work: Newton, problem: Problem, work: Newton) -> None:
    """As `minimise`, but the early steps are taken on a copy in single precision, which is quicker."""
    _start_at_zero(rough, rough_work)
    is_sound = _descend(rough, rough_work, _ROUGH)
    _start_at_zero(problem, work)
    for term in range(len(work.line)):
        work.step[term] = -rough_work.line[term]
        is_sound &= abs(work.step[term]) < _LARGEST_ROUGH_TERM
    if is_sound:
        plan_moves(problem, work)
        _advance(problem, work, 1.0)
    _descend(problem, work, _EXACT)
