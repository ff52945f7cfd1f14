"""What a search has to work with: sets of keys, values on a row, and filters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from math import comb

import numpy as np

from fsmetrics.discovery.features.definitions import Column, Difference, Filter
from fsmetrics.discovery.logs.columns import is_steady
from fsmetrics.discovery.logs.rows import LogRows
from fsmetrics.discovery.search.scoring import positive_levels
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.errors import counted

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


@dataclass(frozen=True)
class Pool:
    """Columns that are searched together: one bucket, or all of them."""

    keys: tuple[str, ...]
    columns: tuple[Column | Difference, ...]
    filters: tuple[Filter, ...]


def whole_pool(rows: LogRows, key_sets: KeySets, settings: DiscoverySettings) -> tuple[Pool, list[str]]:
    """Everything that the settings' roles name, and notes on what was left out."""
    notes, filters = [], []
    columns: list[Column | Difference] = [
        Column(name) for name in settings.values or () if name != settings.outcome
    ]
    columns += [Difference(*pair) for pair in settings.differences or ()]
    if settings.outcome in (settings.values or ()):
        if why := _why_the_outcome_has_no_past(rows, key_sets, settings):
            notes.append(f"'{settings.outcome}' was not aggregated: {why}.")
        else:
            columns.append(Column(settings.outcome, positive_levels(rows.data.outcome, settings)))
    for name in settings.filters or ():
        codes, levels = rows.levels(name)
        ranked = sorted(zip(-np.bincount(codes[codes >= 0], minlength=len(levels)), levels, strict=True))
        filters += [Filter(name, level) for _, level in ranked[: settings.max_levels]]
        if len(levels) > settings.max_levels:
            tried = f"the commonest {settings.max_levels} were tried as filters"
            notes.append(f"'{name}' has {counted(len(levels), 'level')}; {tried}.")
    return Pool(tuple(settings.keys or ()), tuple(columns), tuple(filters)), notes


def split_into_buckets(whole: Pool, settings: DiscoverySettings) -> list[Pool]:
    named = [set(names) for names in settings.buckets.values()]
    if not named:
        return [whole]
    used = {*whole.keys, *(column.column for column in whole.columns), *(settings.filters or ())}
    pools = [
        Pool(
            tuple(key for key in whole.keys if key in names),
            tuple(column for column in whole.columns if column.column in names),
            tuple(found for found in whole.filters if found.column in names),
        )
        for names in [*named, used.difference(*named)]
        if names & used
    ]
    return [pool if pool.keys else replace(pool, keys=(settings.student,)) for pool in pools]


def _why_the_outcome_has_no_past(rows: LogRows, key_sets: KeySets, settings: DiscoverySettings) -> str | None:
    """Earlier outcomes must really be earlier, and not one result copied onto several rows."""
    if rows.data.outcome_keys:
        return "its table doesn't say when it became known"
    results = rows.levels(settings.outcome)[0]
    if settings.attempt:
        # The rows of one attempt never see each other, so only its first counts here.
        attempts = rows.codes([settings.student, *settings.attempt])
        is_first = np.isin(np.arange(len(attempts)), np.unique(attempts, return_index=True)[1])
        results = np.where(is_first | (attempts < 0), results, -1)
    for chosen in key_sets.among(tuple(settings.keys or ())):
        groups = np.where(results >= 0, rows.codes(chosen), -1)
        repeats = (groups >= 0).sum() - len(np.unique(groups[groups >= 0]))
        if (
            settings.student in chosen
            and repeats >= 0.1 * (results >= 0).sum()
            and is_steady(results, groups)
        ):
            return f"it never changes within one {' and '.join(chosen)}, so earlier rows would give it away"
    return None
