"""The best Gini cut of one feature in one node, from a histogram of which only occupied bins are read.

A tally packs three counts into one integer, so that one addition sums them all: bootstrap draws,
positive draws, and distinct rows drawn.
"""

from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Ints
from fsmetrics.engine.backends.compiled.integers import Indices, either, lowest_bit, signed, unsigned
from fsmetrics.jit import inlined

_COPIES = 4
"""Of each bin of a feature that has few, because additions to one place in memory wait for each other."""
_FIELD = 21
MOST_ROWS = 2**_FIELD - 1
DRAW, POSITIVE_DRAW, DISTINCT_ROW = 1, 1 << _FIELD, 1 << 2 * _FIELD


class Histogram(NamedTuple):
    """All zero between uses."""

    tallies: Ints
    occupied: Ints
    """One bit for each bin."""
    occupied_words: Ints
    """One bit for each word of `occupied`, so that a small node of a tall table is still cheap."""

    @classmethod
    def allocate(cls, bins: int) -> "Histogram":
        return cls(
            *(
                np.zeros(size, np.int64)
                for size in (max(bins, _COPIES * 64), bins // 64 + 1, bins // 64**2 + 1)
            )
        )


class Cut(NamedTuple):
    gain: float
    below: int
    above: int
    """The occupied bins on either side."""
    left: int
    """The tally of the bins up to `below`."""


NO_CUT = Cut(-1.0, 0, 0, 0)


@inlined
def draws(tally: int) -> int:
    return tally & MOST_ROWS


@inlined
def positive_draws(tally: int) -> int:
    return (tally >> _FIELD) & MOST_ROWS


@inlined
def distinct_rows(tally: int) -> int:
    return tally >> 2 * _FIELD


@inlined
def _gain(left: int, node: int) -> float:
    """The fall in Gini impurity, times a constant of the node. NaN if the left side is empty."""
    excess = float(positive_draws(left) * draws(node) - positive_draws(node) * draws(left))
    return excess * excess / (draws(left) * (draws(node) - draws(left)))


@inlined
def better(first: Cut, second: Cut) -> Cut:
    wins = second.gain > first.gain
    return Cut(
        second.gain if wins else first.gain,
        either(wins, second.below, first.below),
        either(wins, second.above, first.above),
        either(wins, second.left, first.left),
    )


@inlined
def _scan_word(
    tallies: Ints, copies: int, word: int, bits: int, node: int, last: Cut, best: Cut
) -> tuple[Cut, Cut]:
    """Try the cut below each of the word's occupied bins, and empty them. `last` carries the running sum."""
    below, left = last.below, last.left
    while bits:
        above = 64 * word + lowest_bit(bits)
        bits &= bits - 1
        best = better(best, Cut(_gain(left, node), below, above, left))
        below = above
        for copy in range(copies):
            left += tallies[unsigned(copies * above + copy)]
            tallies[unsigned(copies * above + copy)] = 0
    return Cut(0.0, below, below, left), best


@inlined
def best_cut(
    histogram: Histogram, members: Indices, tallies: Ints, bin_of: Indices, bins: int, node: int
) -> Cut:
    """`NO_CUT` if the feature is constant among the node's cells."""
    if bins <= 64:
        bits = 0
        for turn in range(len(members)):
            cell = members[turn]
            place = signed(bin_of[cell])
            histogram.tallies[unsigned(_COPIES * place + turn % _COPIES)] += tallies[cell]
            bits |= 1 << place
        return _scan_word(histogram.tallies, _COPIES, 0, bits, node, NO_CUT, NO_CUT)[1]
    for cell in members:
        place = signed(bin_of[cell])
        histogram.tallies[place] += tallies[cell]
        histogram.occupied[place >> 6] |= 1 << (place & 63)
        histogram.occupied_words[place >> 12] |= 1 << ((place >> 6) & 63)
    last = best = NO_CUT
    for group in range((bins >> 12) + 1):
        words, histogram.occupied_words[group] = histogram.occupied_words[group], 0
        while words:
            word = 64 * group + lowest_bit(words)
            words &= words - 1
            last, best = _scan_word(histogram.tallies, 1, word, histogram.occupied[word], node, last, best)
            histogram.occupied[word] = 0
    return best
