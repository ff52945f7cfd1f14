"""The cuts of many nodes of a forest's trees: those that `random_tree` would choose, found on `bitsets`.

A small node's time goes to branches that the processor can't predict. So every node tries every cut, and its
drawn features only rank them.
"""

from fsmetrics.arrays import Floats, Ints
from fsmetrics.engine.backends.compiled.bitsets import EVERY_DRAW, TREE_STRIDE, WORD_STRIDE, Bitsets, cuts_in
from fsmetrics.engine.backends.compiled.gini import draws, positive_draws
from fsmetrics.engine.backends.compiled.integers import either, least, lowest_bit, most, signed, unsigned
from fsmetrics.engine.backends.compiled.lanes import (
    WIDTH,
    Lanes,
    choose,
    greater,
    largest,
    load,
    multiply_add,
    spread,
    store,
    true_lanes,
)
from fsmetrics.engine.backends.compiled.randomness import below, derive
from fsmetrics.engine.backends.compiled.words import as_doubles, bits_of, count_bits, rotate_right
from fsmetrics.jit import inlined

_IN_ORDER = 0xFEDCBA9876543210 - 2**64
_DELAY, _TURN, _CUT = 15 << 58, 15 << 8, 255
"""The parts of a key, around the gain. The highest key is the cut that the node makes."""


@inlined
def draw_features(paths: Lanes, features: int, tries: int) -> tuple[Lanes, Lanes]:
    """Eight nodes' turns and delays, of four bits for each feature.

    The turn is when the node draws it. The delay is the same, but all its tries count as drawn at once.
    """
    undrawn, turns, delays = spread(signed(_IN_ORDER)), spread(signed(0)), spread(signed(0))
    for turn in range(features):
        place = below(derive(paths, 2 + turn), features - turn) << 2
        feature = undrawn >> place & 15
        undrawn = (undrawn ^ (feature ^ undrawn & 15) << place) >> 4
        turns, delays = turns | turn << (feature << 2), delays | most(turn, tries - 1) << (feature << 2)
    return turns, delays


@inlined
def _left_of(sets: Bitsets, start: int, members: Ints, word: int) -> Lanes:
    return count_bits(load(sets.members, start + word * WORD_STRIDE) & members[word])


@inlined
def choose_cut(
    sets: Bitsets, tree: int, words: int, members: Ints, tally: int, turns: int, delays: int, lefts: Floats
) -> int:
    """Without any, it is the set of every draw. Fills `lefts` with the draws on the left of each cut."""
    every, positives, best = float(draws(tally)), float(positive_draws(tally)), spread(signed(0))
    for cut in range(0, cuts_in(sets), WIDTH):
        start = tree * TREE_STRIDE + cut
        front, back = _left_of(sets, start, members, 0), _left_of(sets, start, members, 7)
        front, back = front + _left_of(sets, start, members, 1), back + _left_of(sets, start, members, 6)
        if words > 2:
            front, back = front + _left_of(sets, start, members, 2), back + _left_of(sets, start, members, 5)
        if words > 3:
            front, back = front + _left_of(sets, start, members, 3), back + _left_of(sets, start, members, 4)
        left = as_doubles(front + back)
        store(lefts, cut, left)
        excess, sides = multiply_add(as_doubles(front), every, left * -positives), left * (every - left)
        place = load(sets.nibble_of_cut, cut)
        order = rotate_right(rotate_right(spread(turns), 56), place) & _TURN | load(sets.numbers, cut)
        order = rotate_right(rotate_right(spread(delays), 6), place) & _DELAY | order
        key = (bits_of(excess * excess / sides) >> 5 | (_DELAY | _TURN | _CUT)) ^ order
        best = choose(sides > 0.0, greater(key, best), best)
    key = largest(best)
    return either(key > 0, ~key & _CUT, cuts_in(sets) + EVERY_DRAW)


@inlined
def threshold_of(sets: Bitsets, cut: int, lefts: Floats) -> float:
    """Midway to the next bin that the node occupies, which is the first to add to the left side."""
    end, above, run = sets.end_of_cut[unsigned(cut)], cut, WIDTH
    while (run == WIDTH) & (above < end):
        run = lowest_bit(~true_lanes(load(lefts, above) == lefts[unsigned(cut)]))
        above += run
    return sets.halves_below[unsigned(cut)] + sets.halves_above[unsigned(least(above, end) - 1)]
