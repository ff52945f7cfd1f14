"""Each group's ROC curve under many models. Permuting and resampling the students asks for thousands of them."""

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.jit import entry, plain

STRIPS = 200
"""A curve is its exact mean height in each of this many equal strips of the false-alarm rate."""
_X, _Y, _WAITING_X, _WAITING_Y, _AREA, _EDGE = range(6)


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
        _trace(self.order, self.ends_tie, plain(groups, np.int64), across, up, np.empty((count, 6)), curves)
        curves[:, ~is_defined] = np.nan
        return curves


@entry
def _trace(
    order: Ints, ends_tie: Flags, groups: Ints, across: Floats, up: Floats, pens: Floats, curves: Floats
) -> None:
    """One pen for each group. Tied rows move it together, along a slope."""
    for model in range(len(order)):
        for group in range(len(pens)):
            for part in range(6):
                pens[group, part] = 0
        start = 0
        for place in range(order.shape[1]):
            row = order[model, place]
            pens[groups[row], _WAITING_X] += across[row]
            pens[groups[row], _WAITING_Y] += up[row]
            if not ends_tie[model, place]:
                continue
            for tied in range(start, place + 1):
                group = groups[order[model, tied]]
                x, y, area = pens[group, _X], pens[group, _Y], pens[group, _AREA]
                width, rise = pens[group, _WAITING_X], pens[group, _WAITING_Y]
                end, top, strip = x + width, y + rise, int(pens[group, _EDGE])
                # The margin closes the last strip, whose edge a sum of shares may just miss.
                while width > 0 and strip < STRIPS and strip + 1 <= end + 1e-7:
                    height = y + rise * (strip + 1 - x) / width
                    curves[model, group, strip] = area + (strip + 1 - x) * (y + height) / 2
                    rise, width = top - height, max(end - strip - 1, 0.0)
                    x, y, area, strip = strip + 1.0, height, 0.0, strip + 1
                pens[group, _X], pens[group, _Y], pens[group, _EDGE] = end, top, strip
                pens[group, _AREA] = area + width * (y + top) / 2
                pens[group, _WAITING_X] = pens[group, _WAITING_Y] = 0
            start = place + 1
