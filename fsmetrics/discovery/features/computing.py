"""Compute definitions on joined data."""

from collections.abc import Mapping, Sequence
from copy import copy

import numpy as np
import pandas as pd

from fsmetrics.arrays import Floats, Ints
from fsmetrics.discovery.calculators import CALCULATORS
from fsmetrics.discovery.deferred import kernel
from fsmetrics.discovery.features.definitions import Aggregate, Column, Definition, Difference, Relative
from fsmetrics.discovery.features.groups import Averager, KeyedRows, Windows, taken
from fsmetrics.discovery.features.look_ups import LookUp
from fsmetrics.discovery.logs.columns import first_rows
from fsmetrics.discovery.logs.joined import Joined
from fsmetrics.discovery.logs.rows import LogRows, Recent

# Sorted groups cost about 40 bytes a row, and a column 8.
_GROUPED_ROWS_KEPT = 4_000_000
_COLUMN_CELLS_KEPT = 20_000_000
_FEWEST_KEPT = 4


class Computer:
    """Values of definitions. Those that share keys, a filter and a source are cheapest one after another."""

    def __init__(
        self,
        data: Joined,
        time: str | None,
        look_ups: Mapping[Aggregate, LookUp] | None = None,
        attempt: Sequence[str] = (),
    ) -> None:
        self.data, self.time, self.rows = data, time, LogRows(data, time, attempt)
        self._look_ups = look_ups or {}
        self._row_averager = Averager(self.rows.outcome_of_row, np.arange(len(self.rows)))
        self._groups = Recent(max(_GROUPED_ROWS_KEPT // len(self.rows), _FEWEST_KEPT))
        self._columns = Recent(max(_COLUMN_CELLS_KEPT // len(self.rows), 4 * _FEWEST_KEPT))
        self._peers = Recent(_FEWEST_KEPT)
        self._filtered, self._selected = Recent(1), Recent(1)

    def for_a_thread(self) -> "Computer":
        """A twin that shares the sorted groups and the columns, but has its own work in hand."""
        twin = copy(self)
        twin._filtered, twin._selected = Recent(1), Recent(1)
        return twin

    def per_outcome(self, definition: Definition) -> Floats:
        """The mean within each outcome row; missing where it has no value."""
        if isinstance(definition, Relative) and self._compares_groups(definition):
            averager, values = self._among_groups(definition)[1:]
            return averager(values)
        if not isinstance(definition, Aggregate):
            return self._row_averager(self.per_row(definition))
        if definition in self._look_ups or CALCULATORS[definition.calculator].from_now:
            return self._row_averager(self._per_row(definition))
        return self.groups(definition).averager(self._per_window(definition))

    def per_row(self, definition: Definition) -> Floats:
        """The value on each log row, and then on each stand-in."""
        return self._columns.get(definition, lambda: self._per_row(definition))

    def look_up(self, aggregate: Aggregate) -> LookUp:
        """The aggregate's values here, for use on other rows."""
        groups, times = self.groups(aggregate), self.rows.times
        windows, values = self._with_values(self._filter(groups.including_own_moment, aggregate), aggregate)
        levels = {key: self.rows.levels(key) for key in aggregate.keys}
        return LookUp(
            pd.DataFrame({key: texts[codes[groups.first_rows]] for key, (codes, texts) in levels.items()}),
            times[groups.first_rows] if aggregate.past_only and times is not None else None,
            windows.reduce(CALCULATORS[aggregate.calculator], values, aggregate.empty)[:-1],
        )

    def rows_seen(self, aggregate: Aggregate, row: int) -> Ints:
        """The log rows that one row's value is calculated from, in time order."""
        windows, _ = self._select(aggregate)
        window = self.groups(aggregate).window_of_row[row]
        return windows.rows[windows.begins[window] : windows.ends[window]]

    def groups(self, aggregate: Aggregate) -> KeyedRows:
        keys, past_only, rows = aggregate.keys, aggregate.past_only, self.rows
        looks_from = rows.looks_from if past_only and rows.attempt else None
        return self._groups.get(
            (keys, past_only),
            lambda: KeyedRows(
                rows.codes(keys), rows.times, rows.in_time_order, past_only, rows.outcome_of_row, looks_from
            ),
        )

    def _per_row(self, definition: Definition) -> Floats:
        rows = self.rows
        if isinstance(definition, Column):
            if not definition.levels:
                return rows.numbers(definition.column)
            known = rows.levels(definition.column)[0] >= 0
            return np.where(known, rows.has_level(definition.column, definition.levels), np.nan)
        if isinstance(definition, Difference):
            return (rows.numbers(definition.column) - rows.numbers(definition.minus)) / rows.day_length(
                definition.column
            )
        if isinstance(definition, Relative):
            return self._among_peers(definition)
        if definition in self._look_ups:
            levels = {key: rows.levels(key) for key in definition.keys}
            keys = pd.DataFrame({key: pd.Categorical.from_codes(*found) for key, found in levels.items()})
            return self._look_ups[definition].find(
                keys, rows.looks_from if definition.past_only else None, definition.empty
            )
        values = taken(self._per_window(definition), self.groups(definition).window_of_row)
        if CALCULATORS[definition.calculator].from_now:
            return (rows.now(definition.past_only) - values) / rows.day_length(self.time)
        return values

    def _among_peers(self, relative: Relative) -> Floats:
        if self._compares_groups(relative):
            group_of_row, _, values = self._among_groups(relative)
            return values[group_of_row]
        values = self.per_row(relative.source)
        if not relative.past_only:
            return _compared(values, self.rows.codes(relative.keys), relative.measure)
        earlier = Aggregate("mean", relative.source, relative.keys, past_only=True)
        return _distance(values, self._per_window(earlier)[self.groups(earlier).window_of_row])

    @staticmethod
    def _compares_groups(relative: Relative) -> bool:
        return isinstance(relative.source, Aggregate) and not relative.past_only

    def _among_groups(self, relative: Relative) -> tuple[Ints, Averager, Floats]:
        """Each row's group, their averager and each group's value. A group is one peer, however many rows it has."""
        source = relative.source
        assert isinstance(source, Aggregate)

        def lay_out() -> tuple[Ints, Ints, Ints, Averager]:
            codes = self.rows.codes([*source.keys, *relative.keys])
            firsts = first_rows(codes)
            codes = np.where(codes >= 0, codes, len(firsts))
            return (
                codes,
                firsts,
                self.rows.codes(relative.keys)[firsts],
                Averager(self.rows.outcome_of_row, codes),
            )

        codes, firsts, peers, averager = self._peers.get((source.keys, relative.keys), lay_out)
        if source in self._look_ups or CALCULATORS[source.calculator].from_now:
            values = self.per_row(source)[firsts]
        else:
            values = self._per_window(source)[self.groups(source).window_of_row[firsts]]
        return codes, averager, np.append(_compared(values, peers, relative.measure), np.nan)

    def _per_window(self, aggregate: Aggregate) -> Floats:
        windows, values = self._select(aggregate)
        return windows.reduce(CALCULATORS[aggregate.calculator], values, aggregate.empty)

    def _select(self, aggregate: Aggregate) -> tuple[Windows, Floats]:
        predicate = (aggregate.keys, aggregate.past_only, aggregate.filter)
        windows = self._filtered.get(
            predicate, lambda: self._filter(self.groups(aggregate).windows, aggregate)
        )
        reads = CALCULATORS[aggregate.calculator].reads
        form = reads if reads in ("levels", "timed values") else None
        return self._selected.get(
            (predicate, aggregate.source, form), lambda: self._with_values(windows, aggregate)
        )

    def _filter(self, windows: Windows, aggregate: Aggregate) -> Windows:
        seen = windows.rows < len(self.data.log)
        if aggregate.filter is not None:
            column, level = aggregate.filter
            has_level = self._columns.get(aggregate.filter, lambda: self.rows.has_level(column, (level,)))
            seen &= taken(has_level, windows.rows)
        return windows.narrowed(seen)

    def _with_values(self, windows: Windows, aggregate: Aggregate) -> tuple[Windows, Floats]:
        source, reads, rows = aggregate.source, CALCULATORS[aggregate.calculator].reads, self.rows
        if source is None:
            return windows, np.ones(len(windows.rows))
        if reads == "levels" and isinstance(source, Column):
            values = self._columns.get((reads, source), lambda: rows.counted_levels(source.column))
        else:
            values = self.per_row(source)
        values = taken(values, windows.rows)
        present = ~np.isnan(values)
        if reads == "timed values" and rows.times is not None:
            times = rows.times[windows.rows] / rows.day_length(self.time)
            present &= ~np.isnan(times)
            return windows.narrowed(present), np.column_stack([times[present], values[present]])
        return windows.narrowed(present), values if present.all() else _known(values)


def _compared(values: Floats, peers: Ints, measure: str) -> Floats:
    """Each value against those with its code, itself included. Tied values share their middle percentile."""
    usable = (peers >= 0) & ~np.isnan(values)
    result, values, peers = np.full(len(values), np.nan), values[usable], peers[usable]
    counts = np.bincount(peers)
    if measure == "distance":
        with np.errstate(invalid="ignore"):  # a code may have no value
            result[usable] = _distance(values, (np.bincount(peers, values) / counts)[peers])
    else:
        result[usable] = _percentiles(values, values.argsort(), peers, counts)
    return result


@kernel()
def _percentiles(values: Floats, ascending: Ints, peers: Ints, counts: Ints) -> Floats:
    result, seen, start = np.zeros(len(values)), np.zeros(len(counts)), 0
    while start < len(values):
        end = start + 1
        while end < len(values) and values[ascending[end]] == values[ascending[start]]:
            end += 1
        for row in ascending[start:end]:
            result[row] = seen[peers[row]]
        for row in ascending[start:end]:
            seen[peers[row]] += 1
        for row in ascending[start:end]:
            result[row] = 100 * ((result[row] + seen[peers[row]]) / 2) / counts[peers[row]]
        start = end
    return result


def _distance(values: Floats, means: Floats) -> Floats:
    # The mean of equal values can miss them by a rounding error, which would pass for a feature.
    distances = values - means
    return np.where(np.abs(distances) <= 1e-11 * np.abs(values), 0.0, distances)


def median_of(values: Floats) -> float:
    """Of those that aren't missing; 0 when all are."""
    known, median = _known(values), 0.0
    if len(known):  # `np.median` partitions at three places, which is several times slower than at one
        known.partition(middle := len(known) // 2)
        median = float(known[middle] if len(known) % 2 else (known[:middle].max() + known[middle]) / 2)
    return median


@kernel()
def _known(values: Floats) -> Floats:
    known, count = np.empty(len(values) + 1), 0
    for value in values:
        known[np.uint64(count)] = value
        count += value == value
    return known[:count]
