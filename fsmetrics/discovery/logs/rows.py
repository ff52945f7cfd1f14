"""A log's columns as arrays, with a stand-in row at the end for each outcome row that has no log row.

A stand-in has its outcome row's keys and nothing else. It gets its groups' values, but no group sees it.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from threading import Lock
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.discovery.logs.columns import (
    SECONDS_PER_DAY,
    combined_codes,
    is_date,
    level_codes,
    numbers,
    stacked_codes,
)
from fsmetrics.discovery.logs.joined import Joined

Value = TypeVar("Value")
_CODES_KEPT, _FEWEST_KEPT = 4_000_000, 4


class Recent:
    """The latest results, for any thread. Unlike `lru_cache` on a method, it makes no cycle that keeps arrays alive."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = max(size, 1), Lock()
        self._results: dict[Hashable, Any] = {}

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        result = self._results.get(key)
        if result is None:
            result = make()
        with self._lock:
            self._results.pop(key, None)
            self._results[key] = result
            if len(self._results) > self._size:
                del self._results[next(iter(self._results))]
        return result


class LogRows:
    def __init__(self, data: Joined, time: str | None, attempt: Sequence[str] = ()) -> None:
        self.data, self.time, self.attempt = data, time, tuple(attempt)
        self._stand_ins = data.roster.iloc[data.inactive]
        self.outcome_of_row = np.append(data.outcome_of_row, data.inactive)
        self.times = self.numbers(time) if time else None
        self._levels = Recent(len(data.log.columns) + 1)
        self._codes = Recent(max(_CODES_KEPT // max(1, len(self)), _FEWEST_KEPT))

    def __len__(self) -> int:
        return len(self.outcome_of_row)

    def numbers(self, column: str) -> Floats:
        return np.append(numbers(self.data.log[column]), np.full(len(self._stand_ins), np.nan))

    def day_length(self, column: str | None) -> float:
        """What to divide a span of this column by: dates then count in days, and numbers as they are."""
        return SECONDS_PER_DAY if column and is_date(self.data.log[column]) else 1.0

    def levels(self, column: str) -> tuple[Ints, pd.Index]:
        def make() -> tuple[Ints, pd.Index]:
            if column in self._stand_ins and len(self._stand_ins):
                return stacked_codes(self.data.log[column], self._stand_ins[column])
            codes, texts = level_codes(self.data.log[column])
            return np.append(codes, np.full(len(self._stand_ins), -1)), texts

        return self._levels.get(column, make)

    def codes(self, keys: Sequence[str]) -> Ints:
        return self._codes.get(tuple(keys), lambda: combined_codes([self.levels(key)[0] for key in keys]))

    def has_level(self, column: str, levels: tuple[str, ...]) -> Flags:
        codes, texts = self.levels(column)
        return np.append(texts.isin(levels), False)[codes]

    def counted_levels(self, column: str) -> Floats:
        """Codes for counting distinct values. Dates count by the day."""
        if is_date(self.data.log[column]):
            codes = pd.factorize(np.floor(self.numbers(column) / SECONDS_PER_DAY))[0]
        else:
            codes = self.levels(column)[0]
        return np.where(codes >= 0, codes, np.nan)

    @cached_property
    def in_time_order(self) -> Ints:
        return np.arange(len(self)) if self.times is None else self.times.argsort(kind="stable")

    @cached_property
    def looks_from(self) -> Floats | None:
        """In past-only mode, the time before which each row may see: when its attempt began."""
        if self.times is None or not self.attempt:
            return self.times
        attempts = self.codes([self.data.student, *self.attempt])
        began = pd.Series(self.times).groupby(attempts).transform("min").to_numpy()
        return np.where(attempts >= 0, np.minimum(began, self.times), self.times)

    def now(self, past_only: bool) -> Floats:
        """The moment of prediction for each row; missing when there is none."""
        if past_only and self.looks_from is not None:
            return self.looks_from
        data = self.data
        if data.time is None:
            return np.full(len(self), np.nan)
        return data.timing.moments(data.log[data.time], data.outcomes)[self.outcome_of_row]
