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
_SIDES: tuple[Literal["left", "right"], ...] = ("left", "right")


class _Sorted(NamedTuple):
    """Each is models by rows of one class."""

    negatives: Indices
    """From the highest probability down."""
    above: Indices
    """For each positive, the number of negatives with a higher probability."""
    not_below: Indices


class _Positives(NamedTuple):
    """Those that were drawn."""

    places: Ints
    groups: Ints
    rises: Floats
    """How far each lifts its group's curve."""
    widths: Floats
    """How many strips a negative of its group is wide."""
    words: Ints
    shifts: Ints
    """Where its group's count of negatives lies. Several counts share a word, so that one addition serves them all."""


class RocCurves:
    """The rows are sorted once, since neither their groups nor their weights change their order."""

    def __init__(self, labels: Flags, probabilities: Floats) -> None:
        """`probabilities` is models by rows."""
        self._positives, self._negatives = np.flatnonzero(labels), np.flatnonzero(~labels)
        shapes = [(len(probabilities), len(rows)) for rows in (self._negatives, *[self._positives] * 2)]
        self._sorted = _Sorted(*(np.empty(shape, np.uint32) for shape in shapes))
        for own, order, above, not_below in zip(-probabilities, *self._sorted, strict=True):
            negatives, positives = own[self._negatives], own[self._positives]
            order[:], in_turn = negatives.argsort(), positives.argsort()
            above[in_turn], not_below[in_turn] = (
                negatives[order].searchsorted(positives[in_turn], side) for side in _SIDES
            )

    def of(self, groups: Ints, count: int, copies: Floats) -> Floats:
        """Models by groups by strips; NaN for a group with one class. Each row counts `copies` times."""
        groups, places = plain(groups, np.int64), np.flatnonzero(copies[self._positives])
        own, drawn = groups[self._positives[places]], copies[self._positives[places]]
        others, others_drawn = groups[self._negatives], copies[self._negatives]
        positives, negatives = np.bincount(own, drawn, count), np.bincount(others, others_drawn, count)
        bits = max(int(negatives.max(initial=0)).bit_length(), 1)
        words, fields = np.divmod(np.arange(count), 63 // bits)
        additions = np.zeros((words.max(initial=0) + 1, len(others)), np.int64)
        additions[words[others], np.arange(len(others))] = (
            others_drawn.astype(np.int64) << (bits * fields)[others]
        )
        widths = STRIPS / negatives.clip(min=1)
        each = _Positives(places, own, drawn / positives[own], widths[own], words[own], (bits * fields)[own])
        curves = np.empty((len(self._sorted.above), count, STRIPS))
        passed = np.zeros((len(additions), len(others) + 1), np.int64)
        ends, changes = np.empty((2, len(own))), np.empty((2, count, STRIPS + 3))
        _trace(self._sorted, each, additions, 2**bits - 1, passed, ends, changes, curves)
        curves[:, np.minimum(positives, negatives) == 0] = np.nan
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
    rows: _Sorted,
    positives: _Positives,
    additions: Ints,
    mask: int,
    passed: Ints,
    ends: Floats,
    changes: Floats,
    curves: Floats,
) -> None:
    """A curve is a sum of steps, one for each positive. One that ties with negatives is a ramp over their width.

    Only the changes of height and of slope from strip to strip are noted, so no row needs a branch for its strip.
    """
    steps, bends, lefts, rights = changes[0], changes[1], ends[0], ends[1]
    for model in range(len(curves)):
        order, above, not_below = rows.negatives[model], rows.above[model], rows.not_below[model]
        for word in range(len(passed)):
            counts, added, so_far = passed[word, 1:], additions[word], 0
            for place in range(len(order)):
                so_far += added[order[place]]
                counts[place] = so_far
        for at in range(len(lefts)):
            place, word, shift = (
                unsigned(positives.places[at]),
                unsigned(positives.words[at]),
                positives.shifts[at],
            )
            lefts[at] = (passed[word, above[place]] >> shift & mask) * positives.widths[at]
            rights[at] = (passed[word, not_below[place]] >> shift & mask) * positives.widths[at]
        for group in range(len(steps)):
            for strip in range(steps.shape[1]):
                steps[group, strip] = bends[group, strip] = 0.0
        for at in range(len(lefts)):
            own, rise, left, right = (
                unsigned(positives.groups[at]),
                positives.rises[at],
                lefts[at],
                rights[at],
            )
            if left == right:
                first = int(left)
                missed = rise * (left - first)
                steps[own, unsigned(first)] += rise - missed
                steps[own, unsigned(first + 1)] += missed
            else:
                _bend(bends[own], left, rise / (right - left))
                _bend(bends[own], right, -rise / (right - left))
        for group in range(len(steps)):
            slope, height = 0.0, 0.0
            for strip in range(STRIPS):
                slope += bends[group, strip]
                height += slope + steps[group, strip]
                curves[model, group, strip] = height


@inlined
def _bend(bends: Floats, at: float, slope: float) -> None:
    """The second differences, over the strips, of the mean height of a line that leaves zero here."""
    first = int(at)
    into = at - first
    bends[unsigned(first)] += slope * (1 - into) * (1 - into) / 2
    bends[unsigned(first + 1)] += slope * (0.5 + into * (1 - into))
    bends[unsigned(first + 2)] += slope * into * into / 2
