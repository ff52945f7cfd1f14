"""SMOTE's neighbours for many subsets at once, where each adds one column to the same parent.

A search step is made of such siblings. Their distances are the parent's plus one term, so the rows are
visited in the parent's order, until the parent's distance alone is too far. Each sibling has a lane.
Invariant: down to the rank needed, a sibling's keys are the smallest among the rows visited. A column can only add to
a distance, so no row that is left can displace one. A rank that rounding leaves in doubt goes to the plain search.
"""

from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.jit import entry, inlined, routine
from fsmetrics.kernels.simd.integers import least, unsigned
from fsmetrics.kernels.simd.lanes import (
    greater,
    largest,
    lesser,
    magnitude,
    multiply_add,
    nearest_whole,
    true_lanes,
)
from fsmetrics.kernels.simd.memory import load, spread, store
from fsmetrics.kernels.simd.vectors import WIDE, WIDTH, Lanes, Singles, aligned_zeros, padded
from fsmetrics.kernels.smote.draws import EXACT_KEYS, SCALE, UNKNOWN, Draws, neighbour_the_slow_way
from fsmetrics.kernels.smote.kdtree import insert
from fsmetrics.kernels.smote.visits import (
    ROWS_AT_ONCE,
    VISITS_AT_ONCE,
    Parent,
    Visits,
    fill_parent,
    first_reach,
    measure_roughly,
    plan_visits,
)
from fsmetrics.kernels.split import FEW_ROWS

MOST_SIBLINGS = 64
RANKS = 6
"""SMOTE's five neighbours, and the next to show whether the fifth is in doubt."""
_EPSILON = 2.0**-52
_MARGIN = 1e-6
_LIKELY_NEIGHBOURS = 32
"""Later visits so rarely find one that it pays to look before ranking them."""


class SiblingSearch(NamedTuple):
    row_room: int
    """A key is its whole distance times this power of two, plus its row number."""
    asking: Ints
    """The rows that draws start from. The last is repeated, to make whole groups."""
    draw_order: Ints
    draw_starts: Ints
    """Each row's draws are a stretch of `draw_order`."""
    own_columns: Ints
    own_values: Floats
    """Rows by siblings: the values in each one's own column."""
    squares: Singles
    """In the parent's columns, from the rows being searched for to all."""
    visits: Visits
    keys: Floats
    """For the row being searched: ranks by siblings."""
    closest_calls: Floats
    """For each sibling, the furthest that rounding moved any distance: up to a half."""
    cancelled: Floats
    """For each sibling, the largest term that was taken off a distance, and left its error behind."""

    @classmethod
    def allocate(cls, draws: Draws) -> "SiblingSearch":
        rows, asking = len(draws.depths), np.flatnonzero(draws.depths)
        return cls(
            row_room=max(256, 1 << rows.bit_length()),
            asking=np.append(asking, np.full(-len(asking) % ROWS_AT_ONCE, asking[-1])),
            draw_order=draws.origins.argsort(),
            draw_starts=np.append(0, np.bincount(draws.origins, minlength=rows).cumsum()),
            own_columns=np.empty(MOST_SIBLINGS, np.int64),
            own_values=aligned_zeros((rows, MOST_SIBLINGS)),
            squares=aligned_zeros((ROWS_AT_ONCE, padded(rows, WIDE)), np.float32),
            visits=Visits.allocate(rows),
            keys=aligned_zeros((RANKS, MOST_SIBLINGS)),
            closest_calls=aligned_zeros((MOST_SIBLINGS,)),
            cancelled=aligned_zeros((MOST_SIBLINGS,)),
        )


@inlined
def added_column(subset: Ints, parent: Ints) -> int:
    """-1 unless the subset is the parent and one more column."""
    place = 0
    while place < len(parent) and subset[place] == parent[place]:
        place += 1
    for later in range(place, len(parent)):
        if subset[later + 1] != parent[later]:
            return -1
    return subset[place]


@routine
def find_family(subsets: Ints, parent: Ints, added: Ints) -> int:
    """How many of the first subsets are siblings, from 1 to `len(added)`. Fills in their parent and their columns."""
    first, second, shared = subsets[0], subsets[least(1, len(subsets) - 1)], 0
    for own in range(len(first)):
        for other in range(len(second)):
            if shared < len(parent) and first[own] == second[other]:
                parent[shared] = first[own]
                shared += 1
    if shared < len(parent) or added_column(first, parent) < 0:
        for place in range(len(parent)):
            parent[place] = first[place]
    room = least(len(subsets), len(added))
    for count in range(room):
        added[count] = added_column(subsets[count], parent)
        if added[count] < 0:
            return count
    return room


@inlined
def _squares_to(search: SiblingSearch, block: int, place: int, own: Lanes) -> Lanes:
    gap = load(search.own_values, (search.visits.rows[unsigned(place)], block)) - own
    return multiply_add(gap, gap, search.visits.squares[unsigned(place)])


@inlined
def _has_neighbour(search: SiblingSearch, block: int, done: int, own: Lanes, last_key: Lanes) -> bool:
    """Whether any of the next rows to visit may be near enough."""
    nearest = spread(np.inf)
    for offset in range(VISITS_AT_ONCE):
        nearest = lesser(_squares_to(search, block, done + offset, own), nearest)
    scale = SCALE * search.row_room
    return true_lanes(multiply_add(nearest, (1 - _MARGIN) * scale, -_MARGIN * scale) < last_key) != 0


@inlined
def _visit(search: SiblingSearch, block: int, row: int, depth: int, count: int, disorder: float) -> int:
    """Go on ranking for eight siblings, among the listed rows. Returns how many of those it took."""
    keys, visits, own = search.keys, search.visits, load(search.own_values, (row, block))
    nearest = (
        load(keys, (0, block)),
        load(keys, (1, block)),
        load(keys, (2, block)),
        load(keys, (3, block)),
        load(keys, (4, block)),
        load(keys, (5, block)),
    )
    closest_call, room, done = load(search.closest_calls, block), float(search.row_room), 0
    while done < count:
        nearest_left = visits.squares[unsigned(done)] * (1 - _MARGIN) - disorder - _MARGIN
        if not true_lanes(nearest[depth - 1] > nearest_left * (SCALE * room)):
            break
        if done < _LIKELY_NEIGHBOURS or _has_neighbour(search, block, done, own, nearest[depth - 1]):
            for offset in range(VISITS_AT_ONCE):
                scaled = _squares_to(search, block, done + offset, own) * SCALE
                whole = nearest_whole(scaled)
                closest_call = greater(magnitude(scaled - whole), closest_call)
                nearest = insert(nearest, multiply_add(whole, room, visits.rows[unsigned(done + offset)]))
        done += VISITS_AT_ONCE
    for rank in range(RANKS):
        store(keys, (rank, block), nearest[rank])
    store(search.closest_calls, block, closest_call)
    return done


@inlined
def _rank(
    search: SiblingSearch, parent: Parent, squares: Singles, row: int, depth: int, siblings: int
) -> int:
    """Fill `search.keys` for one row. Returns the processor cycles that this took, roughly."""
    for block in range(0, siblings, WIDTH):
        store(search.closest_calls, block, spread(0.0))
        store(search.cancelled, block, spread(0.0))
        for rank in range(RANKS):
            store(search.keys, (rank, block), spread(np.inf))
    reached, reach, cycles = 0.0, first_reach(squares) + _MARGIN, 0
    while reached < reach:
        count, disorder = plan_visits(parent, row, squares, reach, search.visits)
        cycles += 150 + len(squares) // 4 + 30 * count
        furthest = spread(0.0)
        for block in range(0, siblings, WIDTH):
            cycles += 20 * _visit(search, block, row, depth, count, disorder)
            furthest = greater(furthest, load(search.keys, (depth - 1, block)))
        reached, reach = reach, largest(furthest) / (SCALE * search.row_room) * (1 + _MARGIN) + _MARGIN
    return cycles


@inlined
def _is_certain(search: SiblingSearch, rank: int, sibling: int, features: int) -> bool:
    """A sibling's own column comes last, not in column order, which can tip a rounding and so a near tie."""
    key, room = search.keys[unsigned(rank), sibling], search.row_room
    error = (key * (_EPSILON / room) + (search.cancelled[sibling] + 4) * _EPSILON) * (features + 4)
    if not (key < EXACT_KEYS - 4 * room and error < 0.25):
        return False
    if search.closest_calls[sibling] + error < 0.5:
        return True
    return search.keys[rank + 1, sibling] > key + 4 * room and (
        rank == 0 or search.keys[rank - 1, sibling] < key - 4 * room
    )


@inlined
def fill_own_values(search: SiblingSearch, draws: Draws, siblings: int) -> None:
    """The last sibling is repeated, to make whole lanes."""
    for sibling in range(siblings, (siblings + WIDTH - 1) & -WIDTH):
        search.own_columns[sibling] = search.own_columns[siblings - 1]
    for block in range(0, siblings, WIDTH):
        for row in range(len(search.own_values)):
            for sibling in range(block, block + WIDTH):
                column = unsigned(search.own_columns[unsigned(sibling)])
                search.own_values[row, unsigned(sibling)] = draws.minority[column, row]


@inlined
def take_partners(subsets: Ints, draws: Draws, search: SiblingSearch, row: int, partners: Ints) -> None:
    """For the draws that start from the row whose keys have been found."""
    for position in range(search.draw_starts[row], search.draw_starts[row + 1]):
        draw = unsigned(search.draw_order[position])
        rank = draws.ranks[draw]
        for sibling in range(len(subsets)):
            if _is_certain(search, rank, sibling, subsets.shape[1]):
                partners[sibling, draw] = int(search.keys[unsigned(rank), sibling]) & (search.row_room - 1)
            else:
                partners[sibling, draw] = neighbour_the_slow_way(draws, subsets[sibling], draw)


@inlined
def cycles_by_tree(rows: int, features: int) -> float:
    """For one row of one subset. The guess decides only which search runs, as both find the same rows."""
    if rows <= FEW_ROWS:
        return np.inf
    return 500 + least(110 * (features - 1) * (features - 1), 0.3 * rows * features)


@routine
def _search_family(
    subsets: Ints, draws: Draws, search: SiblingSearch, parent: Parent, partners: Ints
) -> bool:
    """False if it gave up, because a tree for each subset is faster."""
    rows, siblings = len(search.own_values), len(subsets)
    allowance = siblings * cycles_by_tree(rows, subsets.shape[1]) - rows * len(parent.columns) / 10
    if allowance < 1000 + rows / 4:
        return False
    fill_own_values(search, draws, siblings)
    fill_parent(parent, draws.minority)
    credit = 8 * allowance
    for first in range(0, len(search.asking), ROWS_AT_ONCE):
        measure_roughly(parent, search.asking[first:], search.squares)
        for place in range(ROWS_AT_ONCE):
            row = search.asking[first + place]
            credit += allowance - _rank(
                search, parent, search.squares[place], row, draws.depths[row], siblings
            )
            take_partners(subsets, draws, search, row, partners)
        if credit < 0:
            return False
    return True


@entry
def find_siblings_partners(
    subsets: Ints, draws: Draws, search: SiblingSearch, parent: Parent, partners: Ints
) -> None:
    """Fill the rows of `partners` that start with `UNKNOWN`, but for those left to the tree. `parent` is for work."""
    start = 0
    while start < len(subsets):
        if partners[start, 0] != UNKNOWN:
            start += 1
            continue
        end = start + find_family(subsets[start:], parent.columns, search.own_columns)
        if not _search_family(subsets[start:end], draws, search, parent, partners[start:end]):
            for subset in range(start, end):
                partners[subset, 0] = UNKNOWN
        start = end
