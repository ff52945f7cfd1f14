"""The sets of keys that are worth grouping by."""

from collections.abc import Sequence
from itertools import combinations
from math import comb

import numpy as np

from fsmetrics.discovery.columns import is_steady
from fsmetrics.discovery.rows import LogRows
from fsmetrics.discovery.settings import DiscoverySettings

Keys = tuple[str, ...]


class KeySets:
    def __init__(self, rows: LogRows, settings: DiscoverySettings) -> None:
        self._rows, self._settings, data = rows, settings, rows.data
        self._found: dict[Keys, list[Keys]] = {}
        self._steady: dict[tuple[Keys, Keys], bool] = {}
        self._shapes: dict[Keys, tuple[int, int]] = {}
        self.own: Keys = tuple(dict.fromkeys([settings.student, *data.outcome_keys]))
        """The keys of an outcome row's own log rows or, without an outcome table, a student's."""
        # A student's other courses run on other clocks, and next year's has none of this year's look-ups.
        self._stays_within = bool(data.outcome_keys) and data.timing.as_of is not None

    def among(self, keys: Keys) -> list[Keys]:
        if keys not in self._found:
            most = self._settings.max_keys
            if self._stays_within:
                others = [key for key in keys if key not in self.own]
                sets = [(*self.own, *chosen) for size in range(most) for chosen in combinations(others, size)]
            else:
                sets = [
                    chosen
                    for size in range(1, min(most, len(keys)) + 1)
                    for chosen in combinations(keys, size)
                ]
                if self._settings.student in keys:
                    sets = [self.own, *(chosen for chosen in sets if set(chosen) != set(self.own))]
            self._found[keys] = list(
                filter(self._is_useful, dict.fromkeys(map(self._with_implied_student, sets)))
            )
        return self._found[keys]

    def most_among(self, keys: Keys) -> int:
        """An upper bound that needs no look at the data."""
        return 1 + sum(
            comb(len(keys), size) for size in range(1, min(self._settings.max_keys, len(keys)) + 1)
        )

    def peer_sets(self) -> list[Keys]:
        """The peer keys that are also the outcome's make up the course. Each other one is tried within it."""
        peers = [key for key in self._settings.peers or () if key != self._settings.student]
        course = tuple(key for key in peers if key in self.own)
        return [*((*course, key) for key in peers if key not in course), *([course] if course else [])]

    def is_steady_within(self, columns: Sequence[str], keys: Sequence[str]) -> bool:
        question = (tuple(columns), tuple(keys))
        if question not in self._steady:
            codes = self._rows.codes(columns)
            self._steady[question] = is_steady(codes, np.where(codes >= 0, self._rows.codes(keys), -1))
        return self._steady[question]

    def _with_implied_student(self, keys: Keys) -> Keys:
        """Groups that never span students, such as logins, can't be looked up for a new student."""
        student = self._settings.student
        return (student, *keys) if student not in keys and self.is_steady_within([student], keys) else keys

    def _is_useful(self, keys: Keys) -> bool:
        """Whether some group has several rows, and every key but the student's own splits the groups further."""
        student, data = self._settings.student, self._rows.data
        if self._settings.own_rows_only and student not in keys:
            return False
        if keys == self.own and (data.outcome_keys or self._settings.past_only):
            return True
        groups, rows = self._shape(keys)
        if set(keys) < set(self.own) and student in keys and self._shape(self.own) == (groups, rows):
            return False
        fixed = self.own if set(self.own) <= set(keys) else (student,)
        fewer = [tuple(key for key in keys if key != dropped) for dropped in keys if dropped not in fixed]
        return groups < rows and all(self._shape(rest) != (groups, rows) for rest in fewer if rest)

    def _shape(self, keys: Keys) -> tuple[int, int]:
        """The number of groups, and of log rows in them."""
        if keys not in self._shapes:
            codes = self._rows.codes(keys)[: len(self._rows.data.log)]
            self._shapes[keys] = int(codes.max(initial=-1)) + 1, int((codes >= 0).sum())
        return self._shapes[keys]
