"""Small linear algebra in either precision, where a call to BLAS would cost more than the arithmetic."""

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.engine.backends.compiled.integers import least, most, unsigned
from fsmetrics.engine.backends.compiled.lanes import WIDTH, load, multiply_add, store, total, zeros_for
from fsmetrics.jit import inlined

_ONE, _LEAST_PIVOT = np.float32(1), np.float32(1e-14)
"""Singles, so that they leave the precision of either kind of matrix as it is."""


@inlined
def _six_sums(
    upper: Floats, lower: Floats, columns: Floats, one: int, two: int, three: int
) -> tuple[float, ...]:
    """The dot products of two vectors with three columns. So many at once keep the processor busy."""
    a = b = c = d = e = f = zeros_for(columns)
    for row in range(0, len(upper), WIDTH):
        above, below = load(upper, row), load(lower, row)
        values = load(columns, (one, row))
        a, d = multiply_add(values, above, a), multiply_add(values, below, d)
        values = load(columns, (two, row))
        b, e = multiply_add(values, above, b), multiply_add(values, below, e)
        values = load(columns, (three, row))
        c, f = multiply_add(values, above, c), multiply_add(values, below, f)
    return total(a), total(b), total(c), total(d), total(e), total(f)


@inlined
def project(
    upper: Floats, lower: Floats, columns: Floats, count: int, uppers: Floats, lowers: Floats
) -> None:
    """Two vectors' dot products with the first `count` columns."""
    for first in range(0, count, 3):
        one, two, three = (
            unsigned(first),
            unsigned(least(first + 1, count - 1)),
            unsigned(least(first + 2, count - 1)),
        )
        sums = _six_sums(upper, lower, columns, one, two, three)
        uppers[one], uppers[two], uppers[three], lowers[one], lowers[two], lowers[three] = sums


@inlined
def eliminate(matrix: Floats) -> None:
    """Gaussian elimination in place, on the lower triangle of a positive definite matrix with padded rows."""
    for pivot in range(len(matrix) - 1, -1, -1):
        inverse = matrix[pivot, pivot] = _ONE / most(matrix[pivot, pivot], _LEAST_PIVOT)
        for row in range(pivot):
            factor = -matrix[pivot, row] * inverse
            for block in range(0, row + 1, WIDTH):
                store(
                    matrix,
                    (row, block),
                    multiply_add(load(matrix, (pivot, block)), factor, load(matrix, (row, block))),
                )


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
