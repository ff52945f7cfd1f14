"""The cuts of many nodes of a forest's trees: those that `random_tree` would choose, found from `bitset_counts`.

A node's cuts are a set of bits. Those that may be best are found 64 at a time, and its drawn features then leave a
handful to try. In a list of such sets, each word has a stretch of `room` nodes.
Invariant: a drawn feature's cut is passed over only if it leaves a side empty, or if one that is tried gains as much.
"""

from fsmetrics.arrays import Ints
from fsmetrics.jit import inlined
from fsmetrics.kernels.simd.integers import from_on, highest_bit, lowest_bit, most, signed, unsigned
from fsmetrics.kernels.simd.lanes import choose, true_lanes
from fsmetrics.kernels.simd.memory import load, load_full, spread, store, zeros_for
from fsmetrics.kernels.simd.vectors import Bytes, Lanes
from fsmetrics.kernels.simd.words import BITS, bits_of
from fsmetrics.kernels.trees.bitsets import UNCUT, Bitsets
from fsmetrics.kernels.trees.gini import draws, positive_draws
from fsmetrics.kernels.trees.random_tree import below, derive

_IN_ORDER = 0xFEDCBA9876543210 - 2**64
_TURN, _CUT = 15 << 8, 255
"""The parts of a key, below the gain. The highest key is the cut that the node makes."""


@inlined
def list_bins(sets: Bitsets, words: int, counts: Bytes, tally: int, lacking: Ints, room: int) -> None:
    """For each class, the cuts with none of its draws in the bin above. Then the cuts with nothing on their left."""
    wholes = positive_draws(tally), draws(tally) - positive_draws(tally)
    for word in range(words):
        highest, left = sets.highest_cuts[word], zeros_for(counts)
        for label, whole in enumerate(wholes):
            cut = (label * words + word) * BITS
            own, following = load_full(counts, cut), load_full(counts, cut + 1)
            lacking[unsigned((3 * word + label) * room)] = (
                true_lanes(own == following) & ~highest | true_lanes(own == whole) & highest
            )
            left = left | own
        lacking[unsigned((3 * word + 2) * room)] = true_lanes(left == 0)


@inlined
def _worth_trying(lacking: Ints, room: int, highest: int) -> Lanes:
    """The cuts below occupied bins, but not between two that hold the same class alone.

    Along such bins the gain is strictly convex, so one of their ends is better.
    """
    no_positives, no_negatives = load(lacking, 0), load(lacking, room)
    empty = no_positives & no_negatives
    useless = empty | load(lacking, 2 * room)
    for pure in (no_positives ^ empty, no_negatives ^ empty):
        # The sum carries each pure bin's bit across the empty ones, to the next occupied bin of its feature.
        useless = useless | pure & (empty & ~highest) + ((pure & ~highest) << 1)
    return useless ^ -1


@inlined
def _draw_features(paths: Lanes, varying: Lanes, features: int, tries: int) -> tuple[Lanes, Lanes]:
    """The features that are tried, and the turn in which each is drawn. Both give a feature four bits.

    As in scikit-learn, a constant feature uses up a try, but drawing goes on until one isn't constant.
    """
    undrawn, tried, turns = spread(signed(_IN_ORDER)), spread(signed(0)), spread(signed(0))
    for turn in range(features):
        found = tried & choose(varying == 0, -1, varying) & -signed(turn >= tries)
        if not true_lanes(found == 0):
            break
        place = below(derive(paths, 2 + turn), features - turn) << 2
        feature = undrawn >> place & 15
        undrawn = (undrawn ^ (feature ^ undrawn & 15) << place) >> 4
        tried = choose(found == 0, tried | 1 << (feature << 2), tried)
        turns = turns | turn << (feature << 2)
    return tried, turns


@inlined
def keep_drawn_cuts(sets: Bitsets, words: int, paths: Lanes, tries: int, cuts: Ints, room: int) -> Lanes:
    """From eight nodes' bins to the cuts that they try. Returns their features' turns."""
    features, varying = len(sets.starts) - 1, spread(signed(0))
    for word in range(words):
        listed = _worth_trying(from_on(cuts, 3 * word * room), room, sets.highest_cuts[word])
        store(cuts, word * room, listed)
        for feature in range(features):
            is_constant = listed & sets.cuts_of_feature[word, feature] == 0
            varying = choose(is_constant, varying, varying | 1 << 4 * feature)
    tried, turns = _draw_features(paths, varying, features, tries)
    for word in range(words):
        kept = spread(signed(0))
        for feature in range(features):
            kept = choose(tried & 1 << 4 * feature == 0, kept, kept | sets.cuts_of_feature[word, feature])
        store(cuts, word * room, load(cuts, word * room) & kept)
    return turns


@inlined
def choose_cut(
    sets: Bitsets, words: int, counts: Bytes, tally: int, turns: int, cuts: Ints, room: int
) -> int:
    positives, negatives = positive_draws(tally), draws(tally) - positive_draws(tally)
    negative_counts, best = from_on(counts, words * BITS), signed(_CUT ^ UNCUT)
    for word in range(words):
        left = cuts[unsigned(word * room)]
        while left:
            cut, left = unsigned(word * BITS + lowest_bit(left)), left & (left - 1)
            hits, misses = signed(counts[cut]), signed(negative_counts[cut])
            excess, size = hits * negatives - misses * positives, hits + misses
            gain = float(excess * excess) / float(size * (draws(tally) - size))
            order = (turns >> sets.nibble_of_cut[cut] & 15) << 8 | signed(cut)
            best = most(best, (bits_of(gain) | (_TURN | _CUT)) ^ order)
    return ~best & _CUT


@inlined
def threshold_of(sets: Bitsets, words: int, counts: Bytes, cut: int) -> float:
    """Midway from the last bin before it that the node occupies, which is the last to add to the left side."""
    start, below = sets.start_of_cut[unsigned(cut)], cut
    positives, negatives = counts[unsigned(cut)], counts[unsigned(words * BITS + cut)]
    while True:
        same = true_lanes(load_full(counts, below - BITS) == positives)
        same &= true_lanes(load_full(counts, below + (words - 1) * BITS) == negatives)
        run = BITS - 1 - highest_bit(~same | 1)
        below -= run
        if (run < BITS - 1) | (below <= start):
            return sets.halves_below[unsigned(most(below, start))] + sets.halves_above[unsigned(cut)]
