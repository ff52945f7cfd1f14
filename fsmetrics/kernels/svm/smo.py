"""Sequential minimal optimisation of the SVM's dual, with libsvm's choice of pairs and stopping rule.

A cell's coefficient is its label's sign times its alpha. Its score is the intercept that would put it
exactly on the margin. At the optimum no coefficient that may rise scores above one that may fall.
Invariant: the coefficients stay within their limits and add up to 0, as a step gives to one what it takes from another.
"""

from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.jit import inlined, routine
from fsmetrics.kernels.simd.integers import least, most
from fsmetrics.kernels.simd.lanes import choose, greater, halves, largest, lesser, multiply_add, smallest
from fsmetrics.kernels.simd.memory import load_wide, spread_wide, store
from fsmetrics.kernels.simd.vectors import WIDE, Lanes, Singles, aligned_zeros, padded
from fsmetrics.kernels.svm.rbf import Kernel, add_rows, slot_of

TOLERANCE = 1e-3
"""As in scikit-learn's `SVC`."""
_LEAST_CURVATURE = 1e-12
_AT_BOUND = 1e-11
"""A coefficient within this share of its range from a bound is on it; the rest is rounding."""
_MOST_STEPS = 10_000_000


class Dual(NamedTuple):
    limits: Floats
    """Each coefficient lies between 0 and its limit, which has the label's sign."""
    coefficients: Floats
    unsummed: Floats
    """The part of each coefficient that `sums` doesn't hold yet."""
    sums: Floats
    """The kernel's rows times the coefficients: decision values without the intercept."""
    scores: Singles
    rise_bars: Singles
    """0 where the coefficient may rise, else minus infinity: adding it bars a cell without a branch."""
    fall_bars: Singles
    """0 where the coefficient may fall, else infinity."""
    numbers: Singles

    @classmethod
    def allocate(cls, width: int) -> "Dual":
        width = padded(width + WIDE, WIDE)
        limits, coefficients, unsummed, sums = aligned_zeros((4, width))
        scores, rise_bars, fall_bars, numbers = aligned_zeros((4, width), np.float32)
        numbers[:] = np.arange(width)
        return cls(limits, coefficients, unsummed, sums, scores, rise_bars, fall_bars, numbers)


@inlined
def _room_to_rise(dual: Dual, cell: int) -> float:
    return most(dual.limits[cell], 0.0) - dual.coefficients[cell]


@inlined
def _room_to_fall(dual: Dual, cell: int) -> float:
    return dual.coefficients[cell] - least(dual.limits[cell], 0.0)


@inlined
def _set_bars(dual: Dual, cell: int) -> None:
    rounding = _AT_BOUND * abs(dual.limits[cell])
    dual.rise_bars[cell] = 0.0 if _room_to_rise(dual, cell) > rounding else -np.inf
    dual.fall_bars[cell] = 0.0 if _room_to_fall(dual, cell) > rounding else np.inf


@inlined
def _exact_score(dual: Dual, cell: int) -> float:
    return (1.0 if dual.limits[cell] > 0 else -1.0) - dual.sums[cell]


@inlined
def _winner(best: Lanes, numbers: Lanes) -> int:
    """Of equal cells, the first in each place of eight, and then the last of those. Predictions depend on this rule."""
    low, high = halves(choose(best == largest(best), numbers, np.inf))
    return int(largest(choose(lesser(low, high) < np.inf, lesser(low, high), 0.0)))


@inlined
def _shift_scores(dual: Dual, cells: int, step: float, rose: Singles, fell: Singles) -> tuple[int, float]:
    """Apply a step. Returns the best cell to raise next, and how far the optimum's condition is broken."""
    highest, lowest = spread_wide(np.float32(-np.inf)), spread_wide(np.float32(np.inf))
    numbers = spread_wide(np.float32(0))
    for cell in range(0, cells, WIDE):
        scores = multiply_add(
            load_wide(fell, cell) - load_wide(rose, cell), step, load_wide(dual.scores, cell)
        )
        store(dual.scores, cell, scores)
        rising = scores + load_wide(dual.rise_bars, cell)
        numbers = greater(numbers, choose(rising > highest, load_wide(dual.numbers, cell), 0.0))
        highest = greater(highest, rising)
        lowest = lesser(lowest, scores + load_wide(dual.fall_bars, cell))
    return _winner(highest, numbers), largest(highest) - smallest(lowest)


@inlined
def _best_partner(dual: Dual, cells: int, score: float, row: Singles) -> int:
    """The cell whose fall, with the rise of a cell of this score and kernel row, gains the most."""
    best, numbers = spread_wide(np.float32(0)), spread_wide(np.float32(0))
    for cell in range(0, cells, WIDE):
        gap = greater(score - (load_wide(dual.scores, cell) + load_wide(dual.fall_bars, cell)), 0.0)
        gain = gap * gap / greater(1.0 - load_wide(row, cell), _LEAST_CURVATURE)
        numbers = greater(numbers, choose(gain > best, load_wide(dual.numbers, cell), 0.0))
        best = greater(best, gain)
    return _winner(best, numbers)


@inlined
def _descend(dual: Dual, kernel: Kernel, cells: int, most_steps: int) -> int:
    """Step until the single-precision scores meet the tolerance. Returns the number of steps."""
    rose = fell = dual.numbers  # any finite row will do for a first step of 0
    step = 0.0
    for steps in range(most_steps):
        rising, violation = _shift_scores(dual, cells, step, rose, fell)
        if not violation >= TOLERANCE:
            return steps
        rose = kernel.cache.rows[slot_of(kernel, rising, rising)]
        falling = _best_partner(dual, cells, dual.scores[rising], rose)
        fell = kernel.cache.rows[slot_of(kernel, falling, rising)]
        step = (dual.scores[rising] - dual.scores[falling]) / most(2 - 2 * rose[falling], _LEAST_CURVATURE)
        step = least(least(step, _room_to_rise(dual, rising)), _room_to_fall(dual, falling))
        for cell, change in ((rising, step), (falling, -step)):
            dual.coefficients[cell] += change
            dual.unsummed[cell] += change
            _set_bars(dual, cell)
    return most_steps


@inlined
def _intercept(dual: Dual, cells: int) -> float:
    """The free cells' mean score or, if there is none, the middle of the range that the others allow."""
    free, free_sum, at_least, at_most = 0, 0.0, -np.inf, np.inf
    for cell in range(cells):
        score = _exact_score(dual, cell)
        is_free = dual.rise_bars[cell] == dual.fall_bars[cell]
        free += is_free
        free_sum += is_free * score
        at_least = most(at_least, score + dual.rise_bars[cell])
        at_most = least(at_most, score + dual.fall_bars[cell])
    return free_sum / free if free else (at_least + at_most) / 2


@routine
def solve(dual: Dual, kernel: Kernel, cells: int) -> float:
    """Go from feasible `coefficients` and their `sums` to the optimum's. Returns the intercept."""
    for cell in range(cells, cells + WIDE):
        dual.rise_bars[cell], dual.fall_bars[cell], dual.scores[cell] = -np.inf, np.inf, 0.0
    for cell in range(cells):
        _set_bars(dual, cell)
    steps_left = most(_MOST_STEPS, 100 * cells)
    # Rounding builds up in the scores, so the tolerance must hold for freshly summed ones too.
    while True:
        for cell in range(cells):
            dual.scores[cell], dual.unsummed[cell] = _exact_score(dual, cell), 0.0
        steps = _descend(dual, kernel, cells, steps_left)
        if steps == 0:
            return _intercept(dual, cells)
        steps_left -= steps
        add_rows(kernel, dual.unsummed[:cells], dual.sums)
