"""Platt's sigmoid on cells: the compiled twin of `fsmetrics.engine.models.calibration`."""

import math
from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Flags, Floats
from fsmetrics.jit import inlined, routine
from fsmetrics.kernels.linear.newton import Newton, Problem, minimise
from fsmetrics.kernels.protocol import FLAT_SPREAD
from fsmetrics.kernels.simd.integers import Indices
from fsmetrics.kernels.simd.lanes import multiply_add, total
from fsmetrics.kernels.simd.memory import load, spread, store
from fsmetrics.kernels.simd.vectors import WIDTH
from fsmetrics.kernels.split import balanced_weights


class Platt(NamedTuple):
    row_targets: Floats
    row_weights: Floats
    targets: Floats
    weights: Floats
    shares: Floats
    """Each cell's share of the rows."""
    standardised: Floats
    newton: Newton

    @classmethod
    def allocate(cls, labels: Flags, balanced: bool, width: int) -> "Platt":
        positives, negatives = labels.sum(), (~labels).sum()
        return cls(
            row_targets=np.where(labels, (positives + 1) / (positives + 2), 1 / (negatives + 2)),
            row_weights=(balanced_weights(labels) if balanced else np.ones(len(labels))) / len(labels),
            targets=np.empty(width),
            weights=np.empty(width),
            shares=np.empty(width),
            standardised=np.empty((1, width)),
            newton=Newton.allocate(1, width),
        )


@inlined
def weigh_cells(platt: Platt, cell_of_row: Indices) -> None:
    for cell in range(len(platt.weights)):
        platt.targets[cell] = platt.weights[cell] = platt.shares[cell] = 0.0
    for row, cell in enumerate(cell_of_row):
        platt.targets[cell] = platt.row_targets[row]
        platt.weights[cell] += platt.row_weights[row]
        platt.shares[cell] += 1 / len(cell_of_row)


@routine
def fit_sigmoid(platt: Platt, values: Floats) -> tuple[float, float]:
    """The slope and the intercept for the cells' decision values, which are padded to whole lanes."""
    sums, squares = spread(0.0), spread(0.0)
    for cell in range(0, len(values), WIDTH):
        sums = multiply_add(load(values, cell), load(platt.shares, cell), sums)
    centre = total(sums)
    for cell in range(0, len(values), WIDTH):
        gap = load(values, cell) - centre
        squares = multiply_add(gap * gap, load(platt.shares, cell), squares)
    deviation = math.sqrt(total(squares))
    scale = 0.0 if deviation < FLAT_SPREAD else 1 / deviation
    for cell in range(0, len(values), WIDTH):
        store(platt.standardised, (0, cell), (load(values, cell) - centre) * scale)
    minimise(Problem(platt.standardised, platt.targets, platt.weights[: len(values)], 0.0), platt.newton)
    slope = platt.newton.line[0] * scale
    return slope, platt.newton.line[1] - slope * centre
