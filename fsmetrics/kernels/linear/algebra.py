"""Small linear algebra in either precision, where a call to BLAS would cost more than the arithmetic."""

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.jit import inlined
from fsmetrics.kernels.simd.integers import least, most, unsigned
from fsmetrics.kernels.simd.lanes import (
    full_width,
    load_full,
    multiply_add,
    store,
    totals,
    zeros_for,
)

_ONE, _LEAST_PIVOT = np.float32(1), np.float32(1e-14)
"""Singles, so that they leave the precision of either kind of matrix as it is."""


@inlined
def _six_sums(
    upper: Floats, lower: Floats, columns: Floats, one: int, two: int, three: int
) -> tuple[float, ...]:
    """The dot products of two vectors with three columns. So many at once keep the processor busy."""
    a = b = c = d = e = f = zeros_for(columns)
    for row in range(0, len(upper), full_width(columns)):
        above, below = load_full(upper, row), load_full(lower, row)
        values = load_full(columns, (one, row))
        a, d = multiply_add(values, above, a), multiply_add(values, below, d)
        values = load_full(columns, (two, row))
        b, e = multiply_add(values, above, b), multiply_add(values, below, e)
        values = load_full(columns, (three, row))
        c, f = multiply_add(values, above, c), multiply_add(values, below, f)
    return totals((a, b, c, d, e, f))


@inlined
def project_two(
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
                store(
                    matrix,
                    (row, block),
                    multiply_add(load_full(matrix, (pivot, block)), factor, load_full(matrix, (row, block))),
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
