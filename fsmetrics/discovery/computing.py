"""Compute definitions on joined data."""

from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.discovery.calculators import CALCULATORS
from fsmetrics.discovery.columns import combined_codes, level_codes, numbers
from fsmetrics.discovery.definitions import Aggregate, Column, Definition
from fsmetrics.discovery.groups import Averager, KeyedRows, Windows
from fsmetrics.discovery.joining import Joined
from fsmetrics.discovery.look_ups import LookUp

Value = TypeVar("Value")

# Sorted groups cost about 40 bytes a row, and a column 8.
_GROUPED_ROWS_KEPT = 4_000_000
_COLUMN_CELLS_KEPT = 40_000_000


class _Recent:
    """The latest results. Unlike `lru_cache` on a method, it makes no cycle that keeps arrays alive."""

    def __init__(self, size: int) -> None:
        self._size = max(size, 1)
        self._results: dict[Hashable, Any] = {}

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        result = self._results.pop(key) if key in self._results else make()
        self._results[key] = result
        if len(self._results) > self._size:
            del self._results[next(iter(self._results))]
        return result


class Computer:
    """Values of definitions. Those that share keys, a filter and a source are cheapest one after another."""

    def __init__(
        self, data: Joined, time: str | None, look_ups: Mapping[Aggregate, LookUp] | None = None
    ) -> None:
        self.data, self.time = data, time
        self.times = numbers(data.log[time]) if time else None
        self._look_ups = look_ups or {}
        self._levels = _Recent(len(data.log.columns))
        self._groups = _Recent(_GROUPED_ROWS_KEPT // len(data.log))
        self._columns = _Recent(_COLUMN_CELLS_KEPT // len(data.log))
        self._filtered = _Recent(1)
        self._selected = _Recent(1)

    def per_outcome(self, definition: Definition) -> Floats:
        """The mean within each outcome row; missing where it has no value."""
        if isinstance(definition, Column) or definition in self._look_ups:
            return self._row_averager(self.per_row(definition))
        return self.groups(definition).averager(self._per_window(definition))

    def per_row(self, definition: Definition) -> Floats:
        """The value on each log row."""
        return self._columns.get(definition, lambda: self._per_row(definition))

    def look_up(self, aggregate: Aggregate) -> LookUp:
        """The aggregate's values here, for use on other rows."""
        groups = self.groups(aggregate)
        windows, values = self._with_values(self._filter(groups.including_own_moment, aggregate), aggregate)
        levels = {key: self.levels(key) for key in aggregate.keys}
        return LookUp(
            pd.DataFrame({key: texts[codes[groups.first_rows]] for key, (codes, texts) in levels.items()}),
            self.times[groups.first_rows] if aggregate.past_only and self.times is not None else None,
            windows.reduce(CALCULATORS[aggregate.calculator], values)[:-1],
        )

    def rows_seen(self, aggregate: Aggregate, row: int) -> Ints:
        """The log rows that one row's value is calculated from, in time order."""
        windows, _ = self._select(aggregate)
        window = self.groups(aggregate).window_of_row[row]
        return windows.rows[windows.begins[window] : windows.ends[window]]

    def levels(self, column: str) -> tuple[Ints, pd.Index]:
        return self._levels.get(column, lambda: level_codes(self.data.log[column]))

    def codes(self, keys: tuple[str, ...]) -> Ints:
        return combined_codes([self.levels(key)[0] for key in keys])

    def groups(self, aggregate: Aggregate) -> KeyedRows:
        keys, past_only = aggregate.keys, aggregate.past_only
        return self._groups.get(
            (keys, past_only),
            lambda: KeyedRows(self.codes(keys), self.times, past_only, self.data.outcome_of_row),
        )

    @cached_property
    def _row_averager(self) -> Averager:
        return Averager(self.data.outcome_of_row, np.arange(len(self.data.log)))

    def _per_row(self, definition: Definition) -> Floats:
        if isinstance(definition, Column):
            if not definition.levels:
                return numbers(self.data.log[definition.column])
            known = self.levels(definition.column)[0] >= 0
            return np.where(known, self._has_level(definition.column, definition.levels), np.nan)
        if definition in self._look_ups:
            unseen = CALCULATORS[definition.calculator].empty
            return self._look_ups[definition].find(self.data.log, self.times, unseen)
        return self._per_window(definition)[self.groups(definition).window_of_row]

    def _per_window(self, aggregate: Aggregate) -> Floats:
        windows, values = self._select(aggregate)
        return windows.reduce(CALCULATORS[aggregate.calculator], values)

    def _select(self, aggregate: Aggregate) -> tuple[Windows, Floats]:
        predicate = (aggregate.keys, aggregate.past_only, aggregate.filter)
        windows = self._filtered.get(
            predicate, lambda: self._filter(self.groups(aggregate).windows, aggregate)
        )
        return self._selected.get(
            (predicate, aggregate.source), lambda: self._with_values(windows, aggregate)
        )

    def _filter(self, windows: Windows, aggregate: Aggregate) -> Windows:
        if aggregate.filter is None:
            return windows
        column, level = aggregate.filter
        return windows.narrowed(self._has_level(column, (level,))[windows.rows])

    def _with_values(self, windows: Windows, aggregate: Aggregate) -> tuple[Windows, Floats]:
        if aggregate.source is None:
            return windows, np.ones(len(windows.rows))
        values = self.per_row(aggregate.source)[windows.rows]
        present = ~np.isnan(values)
        return (windows, values) if present.all() else (windows.narrowed(present), values[present])

    def _has_level(self, column: str, levels: tuple[str, ...]) -> Flags:
        codes, texts = self.levels(column)
        return np.append(texts.isin(levels), False)[codes]


def filled(values: Floats) -> tuple[Floats, float]:
    """The values with their median in place of missing ones, and that median."""
    missing = np.isnan(values)
    median = 0.0 if missing.all() else float(np.median(values[~missing]))
    return np.where(missing, median, values), median
