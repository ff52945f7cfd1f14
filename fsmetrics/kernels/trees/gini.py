"""Tallies of rows, and what a cut gains.

A tally packs three counts into one integer, so that one addition sums them all: draws, positive draws, and
distinct rows drawn. Without a bootstrap, each row is drawn once.
"""

from typing import NamedTuple

from fsmetrics.jit import inlined
from fsmetrics.kernels.simd.integers import either

FIELD = 21
MOST_ROWS = 2**FIELD - 1
POSITIVE_DRAW, DISTINCT_ROW = 1 << FIELD, 1 << 2 * FIELD
NEW_DRAW = 1 + DISTINCT_ROW


class Rule(NamedTuple):
    """What a tree adds to Gini's criterion. A searched forest passes None, and the compiler leaves all this out."""

    negative_weight: float
    positive_weight: float
    """Whole numbers, so that equal gains come out equal."""
    least_in_leaf: int


class Cut(NamedTuple):
    gain: float
    feature: int
    below: int
    above: int
    """The occupied bins on either side."""
    left: int
    """The tally of the bins up to `below`."""


NO_CUT = Cut(-1.0, 0, 0, 0, 0)
_TOO_SMALL = -0.5
"""A feature with only such cuts is no constant."""


@inlined
def draws(tally: int) -> int:
    return tally & MOST_ROWS


@inlined
def positive_draws(tally: int) -> int:
    return (tally >> FIELD) & MOST_ROWS


@inlined
def distinct_rows(tally: int) -> int:
    return tally >> 2 * FIELD


@inlined
def weight_of(tally: int, rule: Rule) -> float:
    positives = positive_draws(tally)
    return (draws(tally) - positives) * rule.negative_weight + positives * rule.positive_weight


@inlined
def gain_of(left: int, node: int, rule: Rule | None) -> float:
    """The fall in Gini impurity, times a constant of the node. NaN or below 0 if a side is too small."""
    excess = float(positive_draws(left) * draws(node) - positive_draws(node) * draws(left))
    if rule is None:
        return excess * excess / (draws(left) * (draws(node) - draws(left)))
    gain = excess * excess / (weight_of(left, rule) * weight_of(node - left, rule))
    fits = rule.least_in_leaf <= distinct_rows(left) <= distinct_rows(node) - rule.least_in_leaf
    return gain if fits else either(left == 0, NO_CUT.gain, _TOO_SMALL)


@inlined
def better(first: Cut, second: Cut) -> Cut:
    """The first wins a tie."""
    wins = second.gain > first.gain
    return Cut(
        second.gain if wins else first.gain,
        either(wins, second.feature, first.feature),
        either(wins, second.below, first.below),
        either(wins, second.above, first.above),
        either(wins, second.left, first.left),
    )
