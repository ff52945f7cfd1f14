"""The rows that each row's aggregate sees, laid out once and shared by every calculator."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.discovery.calculators import Calculator
from fsmetrics.discovery.deferred import kernel


@dataclass(frozen=True)
class Windows:
    """Rows sorted by group and time, and spans of them that each begin where a group begins."""

    rows: Ints
    starts: Ints
    begins: Ints
    ends: Ints

    def narrowed(self, keep: Flags) -> "Windows":
        """The same windows over fewer rows; `keep` follows the order of `rows`."""
        if keep.all():
            return self
        return Windows(*_narrowed(keep, self.rows, self.starts, self.begins, self.ends))

    def reduce(self, calculator: Calculator, values: Floats, empty: float) -> Floats:
        """One value per window, from values in the order of `rows`."""
        return _last_of_each(calculator.running(values, self.starts), self.begins, self.ends, empty)


class KeyedRows:
    """A window for each group or, in past-only mode, for each moment of each group.

    The last window is empty. It serves the rows that lack a key or a needed time.
    With `looks_from`, a row sees only what came before that time, which is at most its own.
    """

    def __init__(
        self,
        codes: Ints,
        times: Floats | None,
        in_time_order: Ints,
        past_only: bool,
        outcome_of_row: Ints,
        looks_from: Floats | None = None,
    ) -> None:
        timed = times if times is not None else np.zeros(len(codes))
        rows = _by_code(in_time_order, np.where(past_only & np.isnan(timed), -1, codes))
        opens_group = np.diff(codes[rows], prepend=-1) != 0
        opens_window = opens_group | (past_only & (np.diff(timed[rows], prepend=np.nan) != 0))
        starts = np.append(np.flatnonzero(opens_group), len(rows))
        edges = np.append(np.flatnonzero(opens_window), len(rows))
        begins = np.append(starts[np.cumsum(opens_group)[opens_window] - 1], 0)

        self.including_own_moment = Windows(rows, starts, begins, np.append(edges[1:], 0))
        before_own_moment = Windows(rows, starts, begins, np.append(edges[:-1], 0))
        self.windows = before_own_moment if past_only else self.including_own_moment
        self.first_rows = rows[edges[:-1]]
        self.window_of_row = np.full(len(codes), len(begins) - 1)
        self.window_of_row[rows] = np.cumsum(opens_window) - 1
        if past_only and looks_from is not None:
            # Ranks make one sortable number of a group and a time.
            moments = np.unique(timed[rows])
            opened = codes[self.first_rows] * len(moments) + moments.searchsorted(timed[self.first_rows])
            wanted = codes[rows] * len(moments) + moments.searchsorted(looks_from[rows])
            self.window_of_row[rows] = opened.searchsorted(wanted)
        self._outcome_of_row = outcome_of_row

    @cached_property
    def averager(self) -> "Averager":
        return Averager(self._outcome_of_row, self.window_of_row)


class Averager:
    """Takes the mean, within each outcome row, of values that the log's rows hold by position."""

    def __init__(self, outcome_of_row: Ints, positions: Ints) -> None:
        rows = _by_code(np.arange(len(outcome_of_row)), outcome_of_row)
        self._starts, self._positions, self._counts = _counted(rows, outcome_of_row, positions)

    def __call__(self, values: Floats) -> Floats:
        if len(self._positions) == len(self._starts) - 1:
            return taken(values, self._positions)
        return _weighted_means(values, self._starts, self._positions, self._counts)


@kernel()
def _counted(rows: Ints, outcome_of_row: Ints, positions: Ints) -> tuple[Ints, Ints, Floats]:
    """Where each outcome row's entries start, their positions, and the rows that have each. None lacks a row."""
    starts, entry_of = np.zeros(outcome_of_row.max() + 2, np.int64), np.full(positions.max() + 1, -1)
    distinct, counts, entries = np.empty(len(rows), np.int64), np.zeros(len(rows)), 0
    for row in rows:
        outcome, position = outcome_of_row[row], positions[row]
        if entry_of[position] < starts[outcome]:
            entry_of[position], distinct[entries] = entries, position
            entries += 1
        counts[entry_of[position]] += 1
        starts[outcome + 1] = entries
    return starts, distinct[:entries].copy(), counts[:entries].copy()


@kernel()
def _by_code(rows: Ints, codes: Ints) -> Ints:
    """The rows that have a code, in its order and then in their own."""
    next_place, result = np.zeros(len(codes) + 1, np.int64), np.empty(len(rows), np.int64)
    for code in codes:
        next_place[code + 1] += code >= 0
    for code in range(len(codes)):
        next_place[code + 1] += next_place[code]
    for row in rows:
        if codes[row] >= 0:
            result[next_place[codes[row]]] = row
            next_place[codes[row]] += 1
    return result[: next_place[-1]]


@kernel()
def _narrowed(
    keep: Flags, rows: Ints, starts: Ints, begins: Ints, ends: Ints
) -> tuple[Ints, Ints, Ints, Ints]:
    kept, kept_before, count = np.empty(len(keep) + 1, np.int64), np.empty(len(keep) + 1, np.int64), 0
    for at in range(len(keep)):
        kept[np.uint64(count)], kept_before[at] = rows[at], count
        count += keep[at]
    kept_before[len(keep)] = count
    return kept[:count], taken(kept_before, starts), taken(kept_before, begins), taken(kept_before, ends)


@kernel()
def taken(values: NDArray[Any], places: Ints) -> NDArray[Any]:
    """`values[places]` without its checks, for places that are known to lie within them."""
    result = np.empty(len(places), values.dtype)
    for at in range(len(places)):
        result[at] = values[np.uint64(places[at])]
    return result


@kernel()
def _last_of_each(running: Floats, begins: Ints, ends: Ints, empty: float) -> Floats:
    result = np.empty(len(ends))
    for window in range(len(ends)):
        result[window] = running[np.uint64(ends[window] - 1)] if ends[window] > begins[window] else empty
    return result


@kernel()
def _weighted_means(values: Floats, starts: Ints, positions: Ints, weights: Floats) -> Floats:
    result = np.empty(len(starts) - 1)
    for row in range(len(result)):
        total, weight = 0.0, 0.0
        for at in range(starts[row], starts[row + 1]):
            value = values[positions[at]]
            if not np.isnan(value):
                total += weights[at] * value
                weight += weights[at]
        result[row] = total / weight
    return result
