"""Each group's ROC curve under many models. Permuting and resampling the students asks for thousands of them."""

from typing import Literal, NamedTuple

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.jit import entry, inlined, plain
from fsmetrics.kernels.simd.integers import Indices, unsigned
from fsmetrics.kernels.simd.lanes import magnitude, total
from fsmetrics.kernels.simd.memory import load, spread
from fsmetrics.kernels.simd.vectors import WIDTH

STRIPS = 200
"""A curve is its exact mean height in each of this many equal strips of the false positive rate: whole lanes."""
_WORD = 63
"""The bits that counts may share, which leave out the sign."""
_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")


class _Sorted(NamedTuple):
    """Each is models by rows of one class."""

    negatives: Indices
    """From the highest probability down."""
    above: Indices
    """For each positive, the number of negatives with a higher probability."""
    not_below: Indices


class _Drawn(NamedTuple):
    positives: Ints
    """In the order of their groups."""
    copies: Floats
    """Of each of those."""
    ends: Ints
    """Where each group's positives end."""
    negatives: Ints
    """Words by rows. A row's copies lie in its group's bits, so that one addition counts for several groups."""
    bits: int


class RocCurves:
    """The rows are sorted once, since neither their groups nor their weights change their order."""

    def __init__(self, labels: Flags, probabilities: Floats) -> None:
        """`probabilities` is models by rows."""
        self._positives, self._negatives = np.flatnonzero(labels), np.flatnonzero(~labels)
        models = len(probabilities)
        self._sorted = _Sorted(
            np.empty((models, len(self._negatives)), np.uint32),
            *np.empty((2, models, len(self._positives)), np.uint32),
        )
        for own, order, above, not_below in zip(-probabilities, *self._sorted, strict=True):
            negatives, positives = own[self._negatives], own[self._positives]
            order[:], in_turn = negatives.argsort(), positives.argsort()
            above[in_turn], not_below[in_turn] = (
                negatives[order].searchsorted(positives[in_turn], side) for side in _SIDES
            )

    def of(self, groups: Ints, count: int, copies: Floats) -> Floats:
        """Models by groups by strips; NaN for a group with one class. Each row counts `copies` times."""
        own, own_copies = groups[self._positives], copies[self._positives]
        others, other_copies = groups[self._negatives], copies[self._negatives].astype(np.int64)
        sizes = np.array(
            [np.bincount(own, own_copies, count), np.bincount(others, other_copies, count)], float
        )
        bits = max(int(sizes[1].max(initial=0)).bit_length(), 1)
        words, fields = np.divmod(np.arange(count), _WORD // bits)
        packed = np.zeros((words.max(initial=0) + 1, len(others)), np.int64)
        packed[words[others], np.arange(len(others))] = other_copies << (bits * fields)[others]
        places = np.flatnonzero(own_copies)
        places = places[own[places].astype(np.uint8).argsort(kind="stable")]
        drawn = _Drawn(
            places, own_copies[places], np.bincount(own[places], minlength=count).cumsum(), packed, bits
        )
        curves = np.empty((len(self._sorted.above), count, STRIPS))
        passed = np.zeros(len(others) + 1, np.int64)
        _trace(self._sorted, drawn, sizes.clip(min=1), passed, np.empty((2, STRIPS + 3)), curves)
        curves[:, sizes.min(axis=0) == 0] = np.nan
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
    rows: _Sorted, drawn: _Drawn, sizes: Floats, passed: Ints, changes: Floats, curves: Floats
) -> None:
    """A curve is a sum of steps, one for each positive. One that ties with negatives is a ramp over their width.

    Only the changes of height and of slope from strip to strip are noted, so no row needs a branch for its strip.
    """
    steps, bends, mask, in_a_word = changes[0], changes[1], (1 << drawn.bits) - 1, _WORD // drawn.bits
    for model in range(len(curves)):
        order, above, not_below, begin = rows.negatives[model], rows.above[model], rows.not_below[model], 0
        for group in range(curves.shape[1]):
            shift, width, end = group % in_a_word * drawn.bits, STRIPS / sizes[1, group], drawn.ends[group]
            if not shift:
                _count_down(order, drawn.negatives[group // in_a_word], passed)
            for strip in range(len(steps)):
                steps[strip] = bends[strip] = 0.0
            for at in range(unsigned(begin), unsigned(end)):
                place, rise = unsigned(drawn.positives[at]), drawn.copies[at]
                before, after = passed[above[place]] >> shift & mask, passed[not_below[place]] >> shift & mask
                left = before * width
                if before == after:
                    _step(steps, left, rise)
                else:
                    slope = rise / ((after - before) * width)
                    _bend(bends, left, slope)
                    _bend(bends, after * width, -slope)
            _add_up(steps, bends, 1 / sizes[0, group], curves[model, group])
            begin = end


@inlined
def _count_down(order: Indices, packed: Ints, passed: Ints) -> None:
    so_far = 0
    for place in range(len(order)):
        so_far += packed[order[place]]
        passed[place + 1] = so_far


@inlined
def _add_up(steps: Floats, bends: Floats, scale: float, curve: Floats) -> None:
    slope, height = 0.0, 0.0
    for strip in range(STRIPS):
        slope += bends[strip]
        height += slope + steps[strip]
        curve[strip] = height * scale


@inlined
def _step(steps: Floats, at: float, rise: float) -> None:
    """The strip that it falls in gets only the part to its right."""
    first = int(at)
    missed = rise * (at - first)
    steps[unsigned(first)] += rise - missed
    steps[unsigned(first + 1)] += missed


@inlined
def _bend(bends: Floats, at: float, slope: float) -> None:
    """The second differences, over the strips, of the mean height of a line that leaves zero here."""
    first = int(at)
    into = at - first
    bends[unsigned(first)] += slope * (1 - into) * (1 - into) / 2
    bends[unsigned(first + 1)] += slope * (0.5 + into * (1 - into))
    bends[unsigned(first + 2)] += slope * into * into / 2
