"""The neighbour that each of SMOTE's draws leads to. A tree finds them for eight rows at a time.

Invariant: every search gives the row that `neighbour_the_slow_way` would, so it doesn't matter which one runs.
A subset whose first partner is `UNKNOWN` is still open, and the next search takes it.
"""

from typing import NamedTuple

import numpy as np

from fsmetrics.arrays import Floats, Ints
from fsmetrics.jit import entry, inlined, routine
from fsmetrics.kernels.simd.integers import least, unsigned
from fsmetrics.kernels.simd.lanes import choose, multiply_add, nearest_whole
from fsmetrics.kernels.simd.memory import load, narrow, spread, store
from fsmetrics.kernels.simd.vectors import WIDTH
from fsmetrics.kernels.smote.draws import EXACT_KEYS, SCALE, UNKNOWN, Draws, neighbour_the_slow_way
from fsmetrics.kernels.smote.kdtree import KdTree, Nearest, Shortlist, build_tree, fill_shortlist, insert
from fsmetrics.kernels.smote.removals import FEWEST_SIBLINGS, find_removals_partners
from fsmetrics.kernels.smote.siblings import SiblingSearch, find_siblings_partners
from fsmetrics.kernels.smote.visits import Parent
from fsmetrics.kernels.split import MOST_NEIGHBOURS


class Partners:
    def __init__(self, draws: Draws) -> None:
        self.draws, self._siblings = draws, SiblingSearch.allocate(draws)
        self._latest: tuple[bytes, Ints] = b"", np.empty(0, np.int64)

    def of(self, subsets: Ints) -> Ints:
        """Subsets by draws: positions among the minority rows."""
        if len(subsets) > 1:
            return self._find(subsets)
        if subsets.tobytes() != self._latest[0]:  # a refit asks several times over
            self._latest = subsets.tobytes(), self._find(subsets)
        return self._latest[1]

    def _find(self, subsets: Ints) -> Ints:
        rows, features = len(self.draws.depths), subsets.shape[1]
        partners = np.full((len(subsets), len(self.draws.steps)), UNKNOWN, np.int64)
        if _has_removals(subsets):
            work = np.empty(features + 1, np.int64), np.empty(self.draws.minority.shape[1])
            find_removals_partners(subsets, self.draws, self._siblings, *work, partners)
        parent = Parent.allocate(rows, features - 1)
        find_siblings_partners(subsets, self.draws, self._siblings, parent, partners)
        if (partners[:, 0] == UNKNOWN).any():
            _find_the_rest(subsets, self.draws, _TreeSearch.allocate(rows, features), partners)
        return partners


def _has_removals(subsets: Ints) -> bool:
    """A glance at the batch's ends, which spares a forward search from compiling their kernel."""
    return len(subsets) >= FEWEST_SIBLINGS and any(
        len(set(end.ravel().tolist())) == subsets.shape[1] + 1
        for end in (subsets[:FEWEST_SIBLINGS], subsets[-FEWEST_SIBLINGS:])
    )


class _TreeSearch(NamedTuple):
    tree: KdTree
    shortlist: Shortlist
    asking: Ints
    """The rows whose neighbours are needed, close ones together."""
    queries: Floats
    """Features by lanes: the eight rows being searched for."""
    own_rows: Floats
    keys: Floats
    """Ranks by places in `asking`."""
    places: Ints
    """Each row's place in `asking`."""

    @classmethod
    def allocate(cls, rows: int, features: int) -> "_TreeSearch":
        return cls(
            tree=KdTree.allocate(rows, features),
            shortlist=Shortlist.allocate(rows, features),
            asking=np.empty(rows + 1, np.int64),
            queries=np.empty((features, WIDTH)),
            own_rows=np.empty(WIDTH),
            keys=np.empty((MOST_NEIGHBOURS, rows + WIDTH)),
            places=np.empty(rows, np.int64),
        )


@inlined
def _rank_shortlist(search: _TreeSearch, length: int, block: int) -> None:
    tree, own_rows, far = search.tree, load(search.own_rows, 0), spread(np.inf)
    nearest: Nearest = (spread(-1.0), far, far, far, far, far)
    for listed in range(length):
        row, squares = tree.order[unsigned(search.shortlist.places[listed])], spread(0.0)
        for axis in range(len(search.queries)):
            gap = load(search.queries, (axis, 0)) - tree.points[unsigned(row), axis]
            squares += gap * gap
        key = multiply_add(nearest_whole(squares * SCALE), len(tree.order), row)
        nearest = insert(nearest, choose(own_rows == row, np.inf, key))
    for rank in range(MOST_NEIGHBOURS):
        store(search.keys, (rank, block), nearest[rank + 1])


@routine
def _find_neighbours(search: _TreeSearch, depths: Ints) -> None:
    """Find each row's `depths` nearest neighbours among `search.tree.points`, which the caller fills."""
    tree, shortlist, features = search.tree, search.shortlist, len(search.queries)
    build_tree(tree, features)
    count = 0
    for place in range(len(tree.order)):
        row = unsigned(tree.order[place])
        search.asking[unsigned(count)], search.places[row] = row, count
        count += depths[row] > 0
    for block in range(0, count, WIDTH):
        for lane in range(WIDTH):
            row = unsigned(search.asking[least(block + lane, count - 1)])
            search.own_rows[lane], shortlist.depths[lane] = row, depths[row]
            for axis in range(features):
                search.queries[axis, lane] = tree.points[row, axis]
        for axis in range(features):
            store(shortlist.queries, (axis, 0), narrow(load(search.queries, (axis, 0))))
        _rank_shortlist(search, fill_shortlist(tree, shortlist), block)


@entry
def _find_the_rest(subsets: Ints, draws: Draws, search: _TreeSearch, partners: Ints) -> None:
    points = search.tree.points
    for subset in range(len(subsets)):
        if partners[subset, 0] != UNKNOWN:
            continue
        for row in range(len(points)):
            for feature in range(subsets.shape[1]):
                points[row, feature] = draws.minority[unsigned(subsets[subset, feature]), row]
        _find_neighbours(search, draws.depths)
        for draw in range(len(draws.steps)):
            key = search.keys[draws.ranks[draw], search.places[draws.origins[draw]]]
            if key < EXACT_KEYS:
                partners[subset, draw] = int(key) % len(points)
            else:
                partners[subset, draw] = neighbour_the_slow_way(draws, subsets[subset], draw)
