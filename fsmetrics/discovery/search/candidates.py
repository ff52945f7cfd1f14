"""The candidates of each round."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import Literal, TypeAlias

from fsmetrics.arrays import Ints
from fsmetrics.discovery.calculators import CALCULATORS
from fsmetrics.discovery.features.definitions import (
    Aggregate,
    Column,
    Definition,
    Filter,
    Relative,
    base_column,
    columns_in,
)
from fsmetrics.discovery.logs.columns import first_rows, is_number
from fsmetrics.discovery.logs.rows import LogRows
from fsmetrics.discovery.search.guessing import is_counter
from fsmetrics.discovery.search.pools import Keys, KeySets, Pool, split_into_buckets, whole_pool
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.errors import listed

Calculation: TypeAlias = tuple[str, Definition | None]

_MOST_KEY_SETS_COUNTED = 300
_ADDING = ("count", "sum", "mean")
_MEASURES: tuple[Literal["distance", "percentile"], ...] = ("distance", "percentile")


class Space:
    """What there is to search, given settings whose roles are filled in."""

    def __init__(self, rows: LogRows, settings: DiscoverySettings) -> None:
        self._rows, self._settings, self._key_sets = rows, settings, KeySets(rows, settings)
        self.whole, self.notes = whole_pool(rows, self._key_sets, settings)
        self.buckets = split_into_buckets(self.whole, settings)
        own, peer_sets = self._key_sets.own, self._key_sets.peer_sets()
        # A whole student is compared within a class, and a single row within an assessment.
        self._classes = [keys for keys in peer_sets if self._key_sets.is_steady_within(keys, own)]
        self._occasions = [keys for keys in peer_sets if keys not in self._classes]
        self._measures = _MEASURES[:1] if settings.past_only else _MEASURES
        unknown = [name for name in settings.values or () if name not in (*settings.known, settings.outcome)]
        if settings.past_only and unknown:
            self.notes.append(
                f"A row's own {listed(unknown, 5)} may be a result of that row, so only earlier rows' values were "
                "used. Name any column that is known beforehand."
            )

    def candidates(self, pool: Pool, winners: Sequence[Aggregate] = ()) -> Iterator[Definition]:
        """Values on a row, then aggregates of them and of the winners, in the order that computes fastest."""
        own, relatives = self._key_sets.own, self._relatives(pool)
        yield from self._on_the_row([*pool.columns, *relatives])
        for keys in self._key_sets.among(pool.keys):
            calculations = self._calculations(pool, keys)
            filters = [found for found in pool.filters if found.column not in keys]
            if self._is_averaged(keys):
                # A further mean over the outcome row's log rows is hard enough to read without more.
                filters, personal = [], self._settings.student in keys
                calculations = [
                    pair for pair in calculations if pair[0] in (_ADDING if personal else ("mean",))
                ]
            for only in [None, *filters]:
                for name, source in calculations:
                    found = self._aggregate(name, source, keys, only)
                    yield found
                    if keys == own and name != "none" and not found.past_only:
                        yield from (
                            Relative(how, found, peers) for peers, how in product(self._classes, _MEASURES)
                        )
                if keys == own:
                    summaries = [pair for pair in self._of_values(relatives) if pair[0] not in ("sum", "std")]
                    yield from (self._aggregate(*pair, keys, only) for pair in summaries)
            if keys == own:
                yield from (self._aggregate(*pair, keys, None) for pair in self._of_categories(pool))
            for inner in (inner for inner in winners if self._nests(inner, keys)):
                yield from (self._aggregate(name, inner, keys, None) for name in self._outer_calculators)

    def most_candidates(self) -> int:
        """An upper bound that needs no search."""
        settings, whole = self._settings, self.whole
        key_sets = self._key_sets.most_among(whole.keys)
        if key_sets > _MOST_KEY_SETS_COUNTED:
            flat = key_sets * (1 + len(whole.filters)) * len(self._calculations(whole, self._key_sets.own))
        else:
            key_sets = len(self._key_sets.among(whole.keys))
            pools = self.buckets if settings.rounds == 1 else [whole]
            flat = sum(1 for pool in pools for _ in self.candidates(pool))
        nestable = 2 * settings.keep * (len(self.buckets) + settings.rounds - 2) if settings.rounds > 1 else 0
        return flat + nestable * len(self._outer_calculators) * key_sets

    def courses(self) -> Ints | None:
        """The course of each outcome row, if the outcome table has several."""
        course = [keys for keys in self._classes if set(keys) <= set(self._key_sets.own)]
        if not course:
            return None
        return self._rows.codes(course[0])[first_rows(self._rows.outcome_of_row)] + 1

    def _aggregate(self, name: str, source: Definition | None, keys: Keys, only: Filter | None) -> Aggregate:
        # Where doing nothing counts, a total of nothing is 0 and not a typical student's total.
        zero_if_empty = name == "sum" and self._rows.data.timing.keep_inactive
        return Aggregate(name, source, keys, only, self._settings.past_only, zero_if_empty)

    def _on_the_row(self, values: Sequence[Definition]) -> list[Definition]:
        settings, data = self._settings, self._rows.data
        if not settings.past_only:
            times = (
                [settings.time] if settings.time and self._time_is_a_value and not data.outcome_keys else []
            )
            return [*values, *map(Column, times)]
        keys = {key for peers in self._occasions for key in peers}
        known = [found for found in values if set(columns_in(found)) - keys <= set(settings.known)]
        named = [Column(name) for name in settings.known if name in data.log and is_number(data.log[name])]
        return list(dict.fromkeys([*named, *known]))

    def _relatives(self, pool: Pool) -> list[Definition]:
        return [
            Relative(measure, column, peers, self._settings.past_only)
            for column, peers in product(pool.columns, self._occasions)
            if column.column != self._settings.outcome
            and not self._key_sets.is_steady_within(columns_in(column), peers)
            for measure in self._measures
        ]

    def _is_averaged(self, keys: Keys) -> bool:
        return bool(self._rows.data.outcome_keys) and not set(keys) <= set(self._key_sets.own)

    def _describes_the_task(self, column: Definition) -> bool:
        """Such as an assessment's weight. Its trend or spread would describe the timetable, and not the student."""
        return any(self._key_sets.is_steady_within(columns_in(column), peers) for peers in self._occasions)

    def _calculators(self, *reads: str) -> list[str]:
        return [name for name in self._settings.calculators if CALCULATORS[name].reads in reads]

    @cached_property
    def _incomplete(self) -> set[str]:
        log = self._rows.data.log
        return {name for name in self._settings.values or () if name in log and log[name].hasnans}

    def _calculations(self, pool: Pool, keys: Keys) -> list[Calculation]:
        settings = self._settings
        found: list[Calculation] = [(name, None) for name in self._calculators("rows")]
        for column in pool.columns:
            if column.column not in keys and (column.column != settings.outcome or settings.student in keys):
                calculations = self._of_values([column])
                if self._describes_the_task(column):
                    calculations = [pair for pair in calculations if pair[0] not in ("trend", "std")]
                if settings.student in keys and self._key_sets.is_steady_within(
                    columns_in(column), [settings.student]
                ):
                    # A trait has no highest, lowest or total.
                    calculations = [pair for pair in calculations if pair[0] == "mean"]
                found += calculations
                # Counting a complete column would only count the rows again.
                if (
                    isinstance(column, Column)
                    and "count" in settings.calculators
                    and column.column in self._incomplete
                ):
                    found.append(("count", column))
        if settings.time:
            has_a_now = settings.past_only or self._rows.data.time is not None
            names = [
                name for name in self._calculators("time") if has_a_now or not CALCULATORS[name].from_now
            ]
            ends = ("min",) if has_a_now else ("min", "max")
            names += [name for name in ends if name in settings.calculators and self._time_is_a_value]
            found += [(name, Column(settings.time)) for name in names]
        return [pair for pair in found if settings.student in keys or not CALCULATORS[pair[0]].personal]

    def _of_values(self, sources: Sequence[Definition]) -> list[Calculation]:
        names = (
            self._calculators("values", "timed values")
            if self._settings.time
            else self._calculators("values")
        )
        return [(name, source) for source in sources for name in names]

    def _of_categories(self, pool: Pool) -> list[Calculation]:
        own, time = self._key_sets.own, self._settings.time
        categories = dict.fromkeys(
            [*pool.keys, *(found.column for found in pool.filters), *filter(None, [time])]
        )
        varying = [name for name in categories if not self._key_sets.is_steady_within([name], own)]
        levels = [Column(found.column, (found.level,)) for found in pool.filters]
        return [
            *product(self._calculators("levels"), map(Column, varying)),
            *product(self._calculators("one level"), levels),
        ]

    @cached_property
    def _time_is_a_value(self) -> bool:
        """A date or a row's number says nothing of another year. Nor does a time that starts differ on."""
        time, data = self._settings.time, self._rows.data
        if not time or data.timing.start or time in (*(self._settings.values or ()), *self._settings.exclude):
            return False
        return is_number(data.log[time]) and not is_counter(self._rows, time)

    @cached_property
    def _outer_calculators(self) -> list[str]:
        """A total of totals would count each inner group once for each of its rows, which nobody means."""
        return [name for name in self._calculators("values") if name != "sum"]

    def _nests(self, inner: Aggregate, keys: Keys) -> bool:
        """Within its own groups a feature is constant, or in past-only mode only its own history."""
        student = self._settings.student
        if self._is_averaged(keys):
            return False
        if set(inner.keys) <= set(keys) or (isinstance(inner.source, Aggregate) and self._settings.past_only):
            return False
        return student in keys or (student in inner.keys and base_column(inner) != self._settings.outcome)
