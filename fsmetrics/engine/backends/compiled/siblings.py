"""SMOTE's neighbours for eight subsets at once, where each adds one column to the same parent.

A search step is made of such siblings. Their distances are the parent's plus one term, so the rows are
visited in the parent's order, until the parent's distance alone is too far.
"""

from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.engine.backends.compiled.declare import entry, inlined
from fsmetrics.engine.backends.compiled.draws import EXACT_KEYS, SCALE, Draws, neighbour_the_slow_way
from fsmetrics.engine.backends.compiled.integers import unsigned
from fsmetrics.engine.backends.compiled.lanes import (
    WIDTH,
    aligned_zeros,
    greater,
    load,
    magnitude,
    multiply_add,
    nearest_whole,
    padded,
    spread,
    store,
    true_lanes,
)
from fsmetrics.engine.backends.compiled.shortlist import Nearest, insert
from fsmetrics.engine.oversampling import MOST_NEIGHBOURS

MOST_ROWS = 256
"""Of the rarer class. Every pair is compared, and a power of two makes a key quick to take apart."""
_FEWEST_SIBLINGS = 3
_BANDS = 32
_VISITS_PER_CHECK = 4
_EPSILON = 2.0**-52


class SiblingSearch(NamedTuple):
    squares: Floats
    """From one row to the others, in the parent's columns."""
    bands: Ints
    band_starts: Ints
    visits: Ints
    """For each row, all rows in rough order of the parent's distance: by bands of equal width."""
    visited_squares: Floats
    added: Floats
    """Rows by lanes: each sibling's own column."""
    keys: Floats
    """Rows by ranks by lanes."""
    closest_calls: Floats
    """Rows by lanes: the furthest that rounding moved any of the row's distances, up to a half."""

    @classmethod
    def allocate(cls, rows: int) -> "SiblingSearch":
        return cls(
            squares=aligned_zeros((padded(rows),)),
            bands=np.empty(rows, np.int64),
            band_starts=np.empty(_BANDS + 1, np.int64),
            visits=np.zeros((rows, rows + _VISITS_PER_CHECK), np.int64),
            visited_squares=np.full((rows, rows + _VISITS_PER_CHECK), np.inf),
            added=aligned_zeros((rows, WIDTH)),
            keys=aligned_zeros((rows, MOST_NEIGHBOURS, WIDTH)),
            closest_calls=aligned_zeros((rows, WIDTH)),
        )


@inlined
def _added_column(subsets: Ints, number: int, parent: Ints) -> int:
    """-1 unless the subset is the parent and one more column."""
    place = 0
    while place < len(parent) and subsets[number, place] == parent[place]:
        place += 1
    for later in range(place, len(parent)):
        if subsets[number, later + 1] != parent[later]:
            return -1
    return subsets[number, place]


@inlined
def _end_of_siblings(subsets: Ints, start: int, parent: Ints) -> int:
    """Take what this subset shares with the next for their parent, and say how far its children go on."""
    shared = 0
    for own in range(subsets.shape[1]):
        for other in range(subsets.shape[1]):
            if shared < len(parent) and subsets[start, own] == subsets[start + 1, other]:
                parent[shared] = subsets[start, own]
                shared += 1
    end = start
    while shared == len(parent) and end < len(subsets) and _added_column(subsets, end, parent) >= 0:
        end += 1
    return end


@inlined
def _band_width(parent: Ints) -> float:
    """A standardised column adds 2 to the mean squared distance. Rows beyond that are rarely reached."""
    return (2 * len(parent) + 2) / _BANDS


@inlined
def _plan_visits(search: SiblingSearch, draws: Draws, parent: Ints, row: int) -> None:
    for block in range(0, len(search.squares), WIDTH):
        sums = spread(0.0)
        for axis in range(len(parent)):
            column = unsigned(parent[axis])
            gap = load(draws.minority, (column, block)) - draws.minority[column, unsigned(row)]
            sums = multiply_add(gap, gap, sums)
        store(search.squares, block, sums)
    search.squares[row] = np.inf
    starts, bands_per_unit = search.band_starts, 1 / _band_width(parent)
    for band in range(len(starts)):
        starts[band] = 0
    for other in range(len(search.bands)):
        search.bands[other] = band = int(min(search.squares[other] * bands_per_unit, _BANDS - 1))
        starts[unsigned(band + 1)] += 1
    for band in range(1, len(starts)):
        starts[band] += starts[band - 1]
    visits, visited_squares = search.visits[row], search.visited_squares[row]
    for other in range(len(search.bands)):
        place = unsigned(starts[unsigned(search.bands[other])])
        visits[place], visited_squares[place] = other, search.squares[other]
        starts[unsigned(search.bands[other])] += 1


@inlined
def _rank_rows(search: SiblingSearch, row: int, depth: int, band_width: float) -> None:
    visits, visited_squares = search.visits[row], search.visited_squares[row]
    own, far, closest_call = load(search.added, (row, 0)), spread(np.inf), spread(0.0)
    nearest: Nearest = (far, far, far, far, far, far)
    for first in range(0, len(search.added), _VISITS_PER_CHECK):
        nearest_left = min(visited_squares[unsigned(first)], (_BANDS - 1) * band_width) - 1.01 * band_width
        if not true_lanes(nearest[depth - 1] > nearest_left * (SCALE * MOST_ROWS)):
            break
        for offset in range(_VISITS_PER_CHECK):
            other = visits[unsigned(first + offset)]
            gap = load(search.added, (other, 0)) - own
            scaled = multiply_add(gap, gap, visited_squares[unsigned(first + offset)]) * SCALE
            whole = nearest_whole(scaled)
            closest_call = greater(magnitude(scaled - whole), closest_call)
            nearest = insert(nearest, multiply_add(whole, MOST_ROWS, other))
    for rank in range(MOST_NEIGHBOURS):
        store(search.keys, (row, rank, 0), nearest[rank])
    store(search.closest_calls, (row, 0), closest_call)


@inlined
def _read_off(search: SiblingSearch, lane: int, draws: Draws, subset: Ints, partners: Ints) -> None:
    # The added column is summed last, not in column order. Where that could tip a rounding, it isn't trusted.
    error_per_key = (len(subset) + 4) * _EPSILON / MOST_ROWS
    for draw in range(len(partners)):
        row = unsigned(draws.origins[draw])
        key = search.keys[row, unsigned(draws.ranks[draw]), unsigned(lane)]
        error = (key + 2 * MOST_ROWS) * error_per_key
        if key < EXACT_KEYS and search.closest_calls[row, unsigned(lane)] + error < 0.5:
            partners[draw] = int(key) & (MOST_ROWS - 1)
        else:
            partners[draw] = neighbour_the_slow_way(draws, subset, draw)


@entry
def find_siblings_partners(
    subsets: Ints, draws: Draws, search: SiblingSearch, parent: Ints, partners: Ints
) -> None:
    """Fill the rows of `partners` (subsets by draws) for siblings that stand together. `parent` is for work."""
    start = 0
    while start + _FEWEST_SIBLINGS <= len(subsets):
        end = _end_of_siblings(subsets, start, parent)
        if end - start < _FEWEST_SIBLINGS:
            start += 1
            continue
        for row in range(len(search.added)):
            if draws.depths[row]:
                _plan_visits(search, draws, parent, row)
        for first in range(start, end, WIDTH):
            lanes = min(WIDTH, end - first)
            for lane in range(lanes):
                column = unsigned(_added_column(subsets, first + lane, parent))
                for row in range(len(search.added)):
                    search.added[row, lane] = draws.minority[column, row]
            for row in range(len(search.added)):
                if draws.depths[row]:
                    _rank_rows(search, row, draws.depths[row], _band_width(parent))
            for lane in range(lanes):
                _read_off(search, lane, draws, subsets[first + lane], partners[first + lane])
        start = end
