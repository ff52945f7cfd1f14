"""SMOTE's neighbours for many subsets at once, where each is the same parent with one column removed.

A backward step is made of these. Their distances are the parent's less one term, and each has a lane.
Invariant: `reach` stays just above the distance of the furthest neighbour needed, and a row is skipped only if it is
beyond that in every lane. `cancelled` bounds the error of the subtraction, so that doubtful ranks are searched again.
"""

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.jit import entry, inlined, routine
from fsmetrics.kernels.simd.integers import least
from fsmetrics.kernels.simd.lanes import greater, magnitude, multiply_add, nearest_whole, true_lanes
from fsmetrics.kernels.simd.memory import load, spread, store
from fsmetrics.kernels.simd.vectors import WIDTH
from fsmetrics.kernels.smote.draws import SCALE, Draws
from fsmetrics.kernels.smote.kdtree import Nearest, insert
from fsmetrics.kernels.smote.siblings import (
    RANKS,
    SiblingSearch,
    added_column,
    cycles_by_tree,
    fill_own_values,
    take_partners,
)

FEWEST_SIBLINGS = 3
"""Any two are also one subset with a column added, and are searched as such."""
_MARGIN = 1e-9


@routine
def find_removals(subsets: Ints, parent: Ints, removed: Ints) -> int:
    """As `find_family`, for subsets that each lack one of the parent's columns. There may be none."""
    first, second, size = subsets[0], subsets[1], subsets.shape[1]
    place = 0
    while place < size - 1 and first[place] == second[place]:
        place += 1
    # Where the two first differ, the lower column is the one that the other subset lacks.
    lacking, column = subsets[int(first[place] < second[place])], least(first[place], second[place])
    for own in range(size):
        parent[own + (own >= place)] = lacking[own]
    parent[place] = column
    room = least(len(subsets), len(removed))
    for count in range(room):
        removed[count] = added_column(parent, subsets[count])
        if removed[count] < 0 or first[place] == second[place]:
            return count
    return room


@inlined
def _measure(minority: Floats, parent: Ints, row: int, squares: Floats) -> None:
    for block in range(0, len(squares), WIDTH):
        store(squares, block, spread(0.0))
    for column in parent:
        own = minority[column, row]
        for block in range(0, len(squares), WIDTH):
            gap = load(minority, (column, block)) - own
            store(squares, block, multiply_add(gap, gap, load(squares, block)))
    squares[row] = np.inf


@inlined
def _rank(search: SiblingSearch, squares: Floats, row: int, depth: int, block: int) -> None:
    own, room, far = load(search.own_values, (row, block)), float(search.row_room), spread(np.inf)
    nearest: Nearest = (far, far, far, far, far, far)
    reach, closest_call, cancelled = far, spread(0.0), spread(0.0)
    for other in range(len(search.own_values)):
        gap = load(search.own_values, (other, block)) - own
        term = gap * gap
        if true_lanes(squares[other] * (1 - _MARGIN) - term < reach):
            scaled = greater(squares[other] - term, 0.0) * SCALE
            whole = nearest_whole(scaled)
            closest_call = greater(magnitude(scaled - whole), closest_call)
            cancelled = greater(term, cancelled)
            nearest = insert(nearest, multiply_add(whole, room, other))
            reach = multiply_add(nearest[depth - 1], 1 / (SCALE * room), 8 / SCALE)
    for rank in range(RANKS):
        store(search.keys, (rank, block), nearest[rank])
    store(search.closest_calls, block, closest_call)
    store(search.cancelled, block, cancelled * SCALE)


@entry
def find_removals_partners(
    subsets: Ints, draws: Draws, search: SiblingSearch, parent: Ints, squares: Floats, partners: Ints
) -> None:
    """Fill the rows of `partners` that belong to such families. `parent` and `squares` are for work."""
    start, rows, features = 0, len(draws.depths), subsets.shape[1]
    while start + FEWEST_SIBLINGS <= len(subsets):
        siblings = find_removals(subsets[start:], parent, search.own_columns)
        if siblings < FEWEST_SIBLINGS:
            start += 1
            continue
        end = start + siblings
        if rows * (features + siblings) / 2 < siblings * cycles_by_tree(rows, features):
            fill_own_values(search, draws, siblings)
            for row in search.asking:
                _measure(draws.minority, parent, row, squares)
                for block in range(0, siblings, WIDTH):
                    _rank(search, squares, row, draws.depths[row], block)
                take_partners(subsets[start:end], draws, search, row, partners[start:end])
        start = end
