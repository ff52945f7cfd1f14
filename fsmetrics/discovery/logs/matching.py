"""Match the log's rows to another table's: which keys, which rows, and what is left over."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import combinations
from typing import TypeAlias

import numpy as np
import pandas as pd

from fsmetrics.arrays import Ints
from fsmetrics.discovery.logs.columns import (
    combined_codes,
    key_codes,
    level_codes,
    respelled_keys,
    shared_codes,
    words_of,
)
from fsmetrics.errors import InputError, Remedy, counted, listed

Pairs: TypeAlias = Sequence[tuple[str, str]]

_PEOPLE = {"student", "pupil", "learner", "user", "child", "person", "participant", "anon"}
_VAGUE_WORDS = {"", "of", "is", "has", "num", "no", "number", "code", "date", "time", "total", "count"}
_MANY_LEVELS = 10
_MOST_KEY_LEVELS = 200
_MOST_KEYS_TRIED = 8


class UnjoinedError(InputError):
    """Two tables don't meet."""


@dataclass(frozen=True)
class Match:
    """How one table met the log. Row numbers count from 0 in each input."""

    table: str
    pairs: Pairs
    unmatched_log_rows: Ints
    unmatched_table_rows: Ints
    added: tuple[str, ...] = ()
    """The columns that a lookup gave the log."""

    @property
    def note(self) -> str:
        return (
            f"Joined {self.table} on {_worded(self.pairs)}. Without a match: "
            f"{counted(len(self.unmatched_log_rows), 'row')} of the log, and "
            f"{counted(len(self.unmatched_table_rows), 'row')} of {self.table}."
        )


def suggest_pairs(log: pd.DataFrame, table: pd.DataFrame, outcome: str | None = None) -> Pairs:
    """Likely (log column, table column) keys, for the user to confirm: shared names, then shared values."""
    pairs = _shared_names(log, table, outcome)
    if pairs and not len(_repeated_rows(table, pairs)):
        return pairs
    taken = {outcome, *(name for name, _ in pairs)}
    left, right = _possible_keys(log, taken), _possible_keys(table, taken)
    scored = []
    for a, a_levels in left.items():
        for b, b_levels in right.items():
            overlap = len(a_levels & b_levels) / len(a_levels | b_levels)
            likeness = SequenceMatcher(None, a.casefold(), b.casefold()).ratio()
            if overlap >= 0.25 and (
                likeness >= 0.75 or _are_kindred(a, b) or _is_telling(a_levels & b_levels)
            ):
                scored.append((overlap + likeness, a, b))
    for _, a, b in sorted(scored, reverse=True):
        unused = all(a != used_a and b != used_b for used_a, used_b in pairs)
        # A true key keeps the matches that the other keys made, and a coincidence loses most of them.
        if unused and (
            not pairs or _matched(log, table, [*pairs, (a, b)]) >= 0.7 * _matched(log, table, pairs)
        ):
            pairs.append((a, b))
            if not len(_repeated_rows(table, pairs)):
                break
    return pairs


def match(log: pd.DataFrame, table: pd.DataFrame, on: Pairs, outcome: str, name: str) -> tuple[Ints, Match]:
    """The table's row for each log row, or -1."""
    pairs = _choose_pairs(log, table, on, outcome)
    if not pairs:
        raise _unjoined(f"The log and {name} share no column name.", log, table, outcome)
    repeated = _repeated_rows(table, pairs)
    if len(repeated):
        example = listed(table[key].iloc[repeated[0]] for _, key in pairs)
        raise _unjoined(
            f"The keys {_worded(pairs)} repeat in {name}: {len(repeated):,} of its rows repeat an earlier one, "
            f"first {example}. {_missing_key(table, pairs, outcome)}",
            log,
            table,
            outcome,
            pairs,
        )
    log_codes, table_codes = shared_codes(log, table, pairs)
    row_of_code = np.full(len(log) + len(table) + 1, -1)
    row_of_code[table_codes] = np.arange(len(table))
    rows = np.where(log_codes >= 0, row_of_code[log_codes], -1)
    if (rows < 0).all():
        raise _unjoined(f"No row of the log matches {name} on {_worded(pairs)}.", log, table, outcome, pairs)
    unused = np.bincount(rows + 1, minlength=len(table) + 1)[1:] == 0
    return rows, Match(name, pairs, log.index.to_numpy()[rows < 0], np.flatnonzero(unused))


def with_keys_respelled(log: pd.DataFrame, table: pd.DataFrame, on: Pairs, outcome: str) -> pd.DataFrame:
    """With its keys as the table writes them."""
    pairs = _choose_pairs(log, table, on, outcome)
    return log.assign(**{a: own for a, b in pairs if (own := respelled_keys(log[a], table[b])) is not None})


def _choose_pairs(log: pd.DataFrame, table: pd.DataFrame, on: Pairs, outcome: str) -> Pairs:
    """The given pairs that fit this table. Shared names join in unless those pairs identify its rows."""
    pairs = [(a, b) for a, b in on if a in log.columns and b in table.columns]
    if pairs and not len(_repeated_rows(table, pairs)):
        return pairs
    used = {name for pair in pairs for name in pair}
    return pairs + [pair for pair in _shared_names(log, table, outcome) if pair[0] not in used]


def _shared_names(log: pd.DataFrame, table: pd.DataFrame, outcome: str | None) -> list[tuple[str, str]]:
    return [(name, name) for name in table.columns if name in log.columns and name != outcome]


def _repeated_rows(table: pd.DataFrame, pairs: Pairs) -> Ints:
    codes = key_codes(table, [key for _, key in pairs])
    return np.flatnonzero(pd.Index(codes).duplicated() & (codes >= 0))


def _possible_keys(table: pd.DataFrame, taken: set[str | None]) -> dict[str, set[str]]:
    fractional = [name for name in table.select_dtypes("float") if (table[name] % 1 > 0).any()]
    levels = {name: set(level_codes(table[name])[1]) for name in table if name not in {*taken, *fractional}}
    return {name: found for name, found in levels.items() if len(found) > 1}


def _are_kindred(a: str, b: str) -> bool:
    """Whether two names share a word that says what they hold, or both name a person."""
    words_a, words_b = ({word.removesuffix("id") for word in words_of(name)} for name in (a, b))
    if words_a & _PEOPLE and words_b & _PEOPLE:
        return True
    return bool(words_a & words_b - _VAGUE_WORDS) or bool(words_a & _PEOPLE and words_b == {""})


def _is_telling(shared: set[str]) -> bool:
    """Any two columns of small counts share values. Words, or many numbers, are no such accident."""
    return len(shared) >= _MANY_LEVELS or not all(level.lstrip("-").isdigit() for level in shared)


def _matched(log: pd.DataFrame, table: pd.DataFrame, pairs: Pairs) -> int:
    log_codes, table_codes = shared_codes(log, table, pairs)
    return int(np.isin(log_codes, table_codes[table_codes >= 0]).sum())


def _missing_key(table: pd.DataFrame, pairs: Pairs, outcome: str) -> str:
    """Which of the table's other columns tell its repeated rows apart."""
    taken = {outcome, *(key for _, key in pairs)}
    others = [name for name in table if name not in taken and 1 < table[name].nunique() <= _MOST_KEY_LEVELS]
    own, codes = key_codes(table, [key for _, key in pairs]), {}
    for name in others[:_MOST_KEYS_TRIED]:
        codes[name] = level_codes(table[name])[0] + 1
    for chosen in [*combinations(codes, 1), *combinations(codes, 2)]:
        if not pd.Index(combined_codes([own, *map(codes.__getitem__, chosen)])[own >= 0]).has_duplicates:
            return (
                f"A key is missing: the repeats differ in {listed(chosen)}. "
                "Add the lookup that gives the log that key, or keep one of each repeat."
            )
    return "A key is missing, which a lookup can supply, or the repeats should be removed."


def _unjoined(
    cause: str, log: pd.DataFrame, table: pd.DataFrame, outcome: str, tried: Pairs = ()
) -> UnjoinedError:
    suggested = suggest_pairs(log, table, outcome)
    if set(suggested) <= set(tried):
        return UnjoinedError(f"{cause} Name the keys to join on.", Remedy("on"))
    return UnjoinedError(
        f"{cause} Their values suggest joining on {_worded(suggested)}.", Remedy("on", tuple(suggested))
    )


def _worded(pairs: Pairs) -> str:
    return ", ".join(f"'{a}'" if a == b else f"'{a}' = '{b}'" for a, b in pairs)
