"""SMOTE's neighbours for many subsets at once, where each adds one column to the same parent.

A search step is made of such siblings. Their distances are the parent's plus one term, so the rows are
visited in the parent's order, until the parent's distance alone is too far. Each sibling has a lane.
"""

from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.engine.backends.compiled.draws import EXACT_KEYS, SCALE, UNKNOWN, Draws, neighbour_the_slow_way
from fsmetrics.engine.backends.compiled.families import find_family
from fsmetrics.engine.backends.compiled.integers import least, unsigned
from fsmetrics.engine.backends.compiled.lanes import (
    WIDTH,
    Singles,
    aligned_zeros,
    greater,
    largest,
    load,
    magnitude,
    multiply_add,
    nearest_whole,
    padded,
    spread,
    store,
    true_lanes,
)
from fsmetrics.engine.backends.compiled.shortlist import insert
from fsmetrics.engine.backends.compiled.visits import (
    ROWS_AT_ONCE,
    VISITS_AT_ONCE,
    Parent,
    Visits,
    fill_parent,
    first_reach,
    measure_roughly,
    plan_visits,
)
from fsmetrics.engine.oversampling import FEW_ROWS
from fsmetrics.jit import entry, inlined, routine

MOST_SIBLINGS = 64
_RANKS = 6
"""SMOTE's five neighbours, and the next to show whether the fifth is in doubt."""
_EPSILON = 2.0**-52
_MARGIN = 1e-6


class SiblingSearch(NamedTuple):
    row_room: int
    """A key is its whole distance times this power of two, plus its row number."""
    asking: Ints
    """The rows that draws start from. The last is repeated, to make whole groups."""
    draw_order: Ints
    draw_starts: Ints
    """Each row's draws are a stretch of `draw_order`."""
    added_columns: Ints
    added: Floats
    """Rows by siblings: the values in each one's own column."""
    squares: Singles
    """In the parent's columns, from the rows being searched for to all."""
    visits: Visits
    keys: Floats
    """For the row being searched: ranks by siblings."""
    closest_calls: Floats
    """For each sibling, the furthest that rounding moved any distance: up to a half."""

    @classmethod
    def allocate(cls, draws: Draws) -> "SiblingSearch":
        rows, asking = len(draws.depths), np.flatnonzero(draws.depths)
        return cls(
            row_room=max(256, 1 << rows.bit_length()),
            asking=np.append(asking, np.full(-len(asking) % ROWS_AT_ONCE, asking[-1])),
            draw_order=draws.origins.argsort(),
            draw_starts=np.append(0, np.bincount(draws.origins, minlength=rows).cumsum()),
            added_columns=np.empty(MOST_SIBLINGS, np.int64),
            added=aligned_zeros((rows, MOST_SIBLINGS)),
            squares=aligned_zeros((ROWS_AT_ONCE, padded(rows)), np.float32),
            visits=Visits.allocate(rows),
            keys=aligned_zeros((_RANKS, MOST_SIBLINGS)),
            closest_calls=aligned_zeros((MOST_SIBLINGS,)),
        )


@inlined
def _visit(search: SiblingSearch, block: int, row: int, depth: int, count: int, disorder: float) -> int:
    """Go on ranking for eight siblings, among the listed rows. Returns how many of those it took."""
    keys, visits, own = search.keys, search.visits, load(search.added, (row, block))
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
        for offset in range(VISITS_AT_ONCE):
            other, squares = visits.rows[unsigned(done + offset)], visits.squares[unsigned(done + offset)]

            gap = load(search.added, (other, block)) - own
            scaled = multiply_add(gap, gap, squares) * SCALE
            whole = nearest_whole(scaled)
            closest_call = greater(magnitude(scaled - whole), closest_call)
            nearest = insert(nearest, multiply_add(whole, room, other))
        done += VISITS_AT_ONCE
    for rank in range(_RANKS):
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
        for rank in range(_RANKS):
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
    """The added column is summed last, not in column order, which can tip a rounding and so a near tie."""
    key, room = search.keys[unsigned(rank), sibling], search.row_room
    error = (key * (_EPSILON / room) + 4 * _EPSILON) * (features + 4)
    if not (key < EXACT_KEYS - 4 * room and error < 0.25):
        return False
    if search.closest_calls[sibling] + error < 0.5:
        return True
    return search.keys[rank + 1, sibling] > key + 4 * room and (
        rank == 0 or search.keys[rank - 1, sibling] < key - 4 * room
    )


@inlined
def _cycles_by_tree(rows: int, features: int) -> float:
    """For one row of one subset. The guess decides only which search runs, as both find the same rows."""
    if rows <= FEW_ROWS:
        return np.inf
    return 500 + least(110 * (features - 1) * (features - 1), 0.3 * rows * features)


@routine
def _search_family(
    subsets: Ints, draws: Draws, search: SiblingSearch, parent: Parent, partners: Ints
) -> bool:
    """False if it gave up, because a tree for each subset is faster."""
    rows, siblings = len(search.added), len(subsets)
    allowance = siblings * _cycles_by_tree(rows, subsets.shape[1]) - rows * len(parent.columns) / 10
    if allowance < 1000 + rows / 4:
        return False
    for sibling in range(siblings + -siblings % WIDTH):
        values = draws.minority[search.added_columns[least(sibling, siblings - 1)]]
        for row in range(rows):
            search.added[row, sibling] = values[row]
    fill_parent(parent, draws.minority)
    credit = 8 * allowance
    for first in range(0, len(search.asking), ROWS_AT_ONCE):
        measure_roughly(parent, search.asking[first:], search.squares)
        for place in range(ROWS_AT_ONCE):
            row = search.asking[first + place]
            credit += allowance - _rank(
                search, parent, search.squares[place], row, draws.depths[row], siblings
            )
            for position in range(search.draw_starts[row], search.draw_starts[row + 1]):
                draw = unsigned(search.draw_order[position])
                rank = draws.ranks[draw]
                for sibling in range(siblings):
                    if _is_certain(search, rank, sibling, subsets.shape[1]):
                        partners[sibling, draw] = int(search.keys[unsigned(rank), sibling]) & (
                            search.row_room - 1
                        )
                    else:
                        partners[sibling, draw] = neighbour_the_slow_way(draws, subsets[sibling], draw)
        if credit < 0:
            return False
    return True


@entry
def find_siblings_partners(
    subsets: Ints, draws: Draws, search: SiblingSearch, parent: Parent, partners: Ints
) -> None:
    """Fill `partners`, subsets by draws. A subset that is left to the tree starts with `UNKNOWN`.

    `parent` is for work.
    """
    start = 0
    while start < len(subsets):
        end = start + find_family(subsets[start:], parent.columns, search.added_columns)
        if not _search_family(subsets[start:end], draws, search, parent, partners[start:end]):
            for subset in range(start, end):
                partners[subset, 0] = UNKNOWN
        start = end
