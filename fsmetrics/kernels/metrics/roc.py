"""Each group's ROC curve under many models. Permuting and resampling the students asks for thousands of them."""

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.jit import entry, inlined, plain
from fsmetrics.kernels.simd.integers import unsigned
from fsmetrics.kernels.simd.lanes import magnitude, total
from fsmetrics.kernels.simd.memory import load, spread
from fsmetrics.kernels.simd.vectors import WIDTH

STRIPS = 200
"""A curve is its exact mean height in each of this many equal strips of the false positive rate: whole lanes."""
_X, _Y, _WAITING_X, _WAITING_Y, _AREA = range(5)
_EDGE = 1e-7
"""A sum of shares may just miss the edge of a strip."""


class RocCurves:
    """The rows are sorted once, since neither their groups nor their weights change their order."""

    def __init__(self, labels: Flags, probabilities: Floats) -> None:
        """`probabilities` is models by rows."""
        self.labels = labels
        self.order = plain(np.argsort(-probabilities, axis=1), np.int32)
        descending = np.take_along_axis(probabilities, self.order, axis=1)
        self.ends_tie = plain(np.diff(descending, axis=1, append=-1) != 0, np.bool_)

    def of(self, groups: Ints, count: int, copies: Floats) -> Floats:
        """Models by groups by strips; NaN for a group with one class. Each row counts `copies` times."""
        positives = np.bincount(groups, copies * self.labels, count)
        negatives = np.bincount(groups, copies * ~self.labels, count)
        is_defined = positives * negatives > 0
        shares = copies * is_defined[groups]
        up = shares * self.labels / positives.clip(min=1)[groups]
        across = shares * ~self.labels * STRIPS / negatives.clip(min=1)[groups]
        curves = np.empty((len(self.order), count, STRIPS))
        _trace(self.order, self.ends_tie, plain(groups, np.int64), across, up, np.empty((count, 5)), curves)
        curves[:, ~is_defined] = np.nan
        return curves


def areas_between(curves: Floats) -> Floats:
    """Models by pairs of groups, in the order of `itertools.combinations`."""
    models, count, _ = curves.shape
    areas = np.empty((models, count * (count - 1) // 2))
    _sum_areas(plain(curves, np.float64), areas)
    return areas


@entry
def _sum_areas(curves: Floats, areas: Floats) -> None:
    for model in range(len(curves)):
        pair = 0
        for first in range(curves.shape[1]):
            for second in range(first + 1, curves.shape[1]):
                gaps = spread(0.0)
                for strip in range(0, STRIPS, WIDTH):
                    gaps += magnitude(
                        load(curves, (model, first, strip)) - load(curves, (model, second, strip))
                    )
                areas[model, pair] = total(gaps) / STRIPS
                pair += 1


@entry
def _trace(
    order: Ints, ends_tie: Flags, groups: Ints, across: Floats, up: Floats, pens: Floats, curves: Floats
) -> None:
    """One pen for each group. Tied rows move it together, along a slope.

    Invariant: the strips left of a pen are final, and `_AREA` is the area under the curve in its own strip so far.
    """
    for model in range(len(order)):
        for group in range(len(pens)):
            for part in range(pens.shape[1]):
                pens[group, part] = 0
        start = 0
        for place in range(order.shape[1]):
            row = unsigned(order[model, place])
            pens[unsigned(groups[row]), _WAITING_X] += across[row]
            pens[unsigned(groups[row]), _WAITING_Y] += up[row]
            if ends_tie[model, place]:
                for tied in range(start, place + 1):
                    moved = unsigned(groups[unsigned(order[model, unsigned(tied)])])
                    _move(pens, moved, curves, model)
                start = place + 1


@inlined
def _move(pens: Floats, group: int, curves: Floats, model: int) -> None:
    """Fill the strips that the pen crosses, and keep the area so far of the one where it stops."""
    x, y, width, rise = pens[group, _X], pens[group, _Y], pens[group, _WAITING_X], pens[group, _WAITING_Y]
    if width > 0:
        end, slope, area, left = x + width, rise / width, pens[group, _AREA], x
        for strip in range(int(x + _EDGE), min(int(end + _EDGE), STRIPS)):
            right = strip + 1.0
            curves[model, group, unsigned(strip)] = area + (right - left) * (
                y + slope * ((left + right) / 2 - x)
            )
            area, left = 0.0, right
        pens[group, _X], pens[group, _AREA] = end, area + (end - left) * (y + slope * ((left + end) / 2 - x))
    pens[group, _Y], pens[group, _WAITING_X], pens[group, _WAITING_Y] = y + rise, 0, 0
