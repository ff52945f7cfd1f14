"""Each group's ROC curve under many models. Permuting and resampling the students asks for thousands of them."""

from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.jit import entry, inlined, plain
from fsmetrics.kernels.simd.integers import Indices, lowest_bit, signed, unsigned
from fsmetrics.kernels.simd.lanes import magnitude, total, true_lanes
from fsmetrics.kernels.simd.memory import load, load_full, spread
from fsmetrics.kernels.simd.vectors import WIDTH, Bytes, padded
from fsmetrics.kernels.simd.words import BITS

STRIPS = 200
"""A curve is its exact mean height in each of this many equal strips of the false positive rate: whole lanes."""
_NO_GROUP = 255
_EDGE = 1e-7
"""A sum of shares may just miss the edge of a strip."""


class _Pen(NamedTuple):
    x: float
    y: float
    area: float
    """Under the curve in its strip, so far."""
    edge: float
    """Where that strip ends."""


class RocCurves:
    """The rows are sorted once, since neither their groups nor their weights change their order."""

    def __init__(self, labels: Flags, probabilities: Floats) -> None:
        """`probabilities` is models by rows."""
        self.labels, self._sides = labels, np.array([~labels, labels], np.float64)
        self.order = plain(np.argsort(-probabilities, axis=1), np.uint32)
        descending = np.take_along_axis(probabilities, self.order, axis=1)
        self.ties = plain((np.diff(descending, axis=1, prepend=np.inf) != 0).cumsum(axis=1), np.uint32)

    def of(self, groups: Ints, count: int, copies: Floats) -> Floats:
        """Models by groups by strips; NaN for a group with one class. Each row counts `copies` times."""
        cells = 2 * groups + self.labels
        sizes = np.bincount(cells, copies, 2 * count).reshape(count, 2)
        is_defined = sizes.min(axis=1) > 0
        moves = self._sides * copies * (is_defined[:, None] * [STRIPS, 1] / sizes.clip(min=1)).take(cells)
        drawn = np.where(copies > 0, groups, _NO_GROUP).astype(np.uint8)
        curves = np.empty((len(self.order), count, STRIPS))
        ordered = np.full(padded(len(groups), BITS), _NO_GROUP, np.uint8)
        _trace(self.order, self.ties, drawn, moves[0], moves[1], ordered, curves)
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
    orders: Indices, ties: Indices, groups: Bytes, across: Floats, up: Floats, ordered: Bytes, curves: Floats
) -> None:
    """A pen follows each group's rows, found 64 at a time. Tied rows move it together, along a slope."""
    for model in range(len(orders)):
        order, own_ties = orders[model], ties[model]
        for place in range(len(order)):
            ordered[place] = groups[order[place]]
        for group in range(curves.shape[1]):
            pen, curve, tie, width, rise = _Pen(0.0, 0.0, 0.0, 1.0), curves[model, group], 0, 0.0, 0.0
            for first in range(0, len(order), BITS):
                members = true_lanes(load_full(ordered, first) == group)
                while members:
                    member, members = unsigned(first + lowest_bit(members)), members & (members - 1)
                    if signed(own_ties[member]) != tie:
                        pen, tie, width, rise = (
                            _moved(pen, width, rise, curve),
                            signed(own_ties[member]),
                            0.0,
                            0.0,
                        )
                    width, rise = width + across[order[member]], rise + up[order[member]]
            _moved(pen, width, rise, curve)


@inlined
def _moved(pen: _Pen, width: float, rise: float, curve: Floats) -> _Pen:
    """Fills the strips that it leaves."""
    x, y, area, edge = pen
    end, top = x + width, y + rise
    while end > edge - _EDGE and edge <= STRIPS:
        height = y + rise / width * (edge - x)
        curve[unsigned(int(edge) - 1)] = area + (edge - x) * (y + height) / 2
        x, y, area, edge = edge, height, 0.0, edge + 1
    return _Pen(end, top, area + (end - x) * (y + top) / 2, edge)
