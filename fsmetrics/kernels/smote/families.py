"""Tell which subsets of a batch are siblings: the same parent with one column more, or fewer, each."""

from fsmetrics.arrays import Ints
from fsmetrics.jit import inlined, routine
from fsmetrics.kernels.simd.integers import least


@inlined
def _added_column(subset: Ints, parent: Ints) -> int:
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
    if shared < len(parent) or _added_column(first, parent) < 0:
        for place in range(len(parent)):
            parent[place] = first[place]
    room = least(len(subsets), len(added))
    for count in range(room):
        added[count] = _added_column(subsets[count], parent)
        if added[count] < 0:
            return count
    return room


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
        removed[count] = _added_column(parent, subsets[count])
        if removed[count] < 0 or first[place] == second[place]:
            return count
    return room
