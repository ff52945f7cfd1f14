"""The settings of a discovery."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf
from numbers import Integral, Real
from typing import Any

from fsmetrics.discovery.calculators import CALCULATORS
from fsmetrics.errors import InputError, require_known
from fsmetrics.spec import check_numbers, setting
from fsmetrics.tables.options import value_text, value_texts

TABLES, _SEARCH, _SCORE = "Discovery: tables", "Discovery: search", "Discovery: interpretability"
WHEN, _WORDS = "Discovery: when the prediction is made", "Discovery: wording"
TIMING = ("as_of", "start", "until", "keep_inactive", "known", "attempt")
"""What a saved model's new rows may be given, in place of its own."""
_COUNT = (1, inf)
WINNERS = {
    "differing": "Each adds the most to those already kept",
    "k-best": "The best scores, as in the paper",
}


def _weights(what: str, name: str, help: str) -> Any:
    return setting(dict, _SCORE, help, flags=(f"--{what}-weight",), form=f"{name}=WEIGHT")


@dataclass(frozen=True, kw_only=True)
class DiscoveryOptions:
    """What to search and how to score it. A role that is None is guessed."""

    keys: Sequence[str] | None = setting(None, _SEARCH, "Columns to group by. Default: guessed.", form="A,B")
    values: Sequence[str] | None = setting(
        None, _SEARCH, "Columns to aggregate. Default: guessed.", form="A,B"
    )
    filters: Sequence[str] | None = setting(
        None, _SEARCH, "Categories to fix at a level. Default: guessed.", form="A,B"
    )
    buckets: Mapping[str, Sequence[str]] = setting(
        dict, _SEARCH, "Columns to search apart.", flags=("--bucket",), form="NAME=A,B"
    )
    calculators: Sequence[str] = setting(lambda: tuple(CALCULATORS), _SEARCH, "Those to try.", form="A,B")
    calculator_weights: Mapping[str, float] = _weights("calculator", "NAME", "How easily it reads.")
    key_weights: Mapping[str, float] = _weights("key", "COLUMN", "How easily a group by it reads.")
    filter_weights: Mapping[str, float] = _weights("filter", "COLUMN", "How easily a filter on it reads.")
    nesting_weight: float = setting(
        0.8, _SCORE, "Multiplies interpretability for each level past the first.", bounds=(0.0001, 1)
    )
    interpretability_power: float = setting(
        1.0, _SCORE, "Score = predictiveness × interpretability to this power.", bounds=(0, inf)
    )
    time: str | None = setting(None, WHEN, "The column that puts a student's rows in order.")
    past_only: bool = setting(False, WHEN, "Each row has its own outcome, and sees only earlier rows.")
    own_rows_only: bool = setting(
        False, _SEARCH, "No feature pools the rows of several students.", title="A student's own rows only"
    )
    rounds: int = setting(2, _SEARCH, "Each round may aggregate the last one's winners.", bounds=_COUNT)
    keep: int = setting(5, _SEARCH, "The winners of each bucket and round.", title="Keep (k)", bounds=_COUNT)
    max_keys: int = setting(2, _SEARCH, "Keys in one group.", bounds=_COUNT)
    max_levels: int = setting(10, _SEARCH, "Levels tried for a filter.", bounds=_COUNT)
    max_seconds: float = setting(1800.0, _SEARCH, "Refuse a longer search.", bounds=(0, inf))
    search_only: Sequence[str] = setting(
        (),
        _SEARCH,
        "Columns that may be aggregated, but are no features of a study as they stand.",
        form="A,B",
    )
    on: Sequence[tuple[str, str]] = setting((), TABLES, "Keys that are named differently.", form="LOG=OTHER")
    as_of: str | None = setting(
        None, WHEN, "Use only the log up to this number or date.", form="T", one_study_each=True
    )
    start: str | None = setting(
        None, WHEN, "An outcome table's column that the as-of time counts days from.", form="COLUMN"
    )
    until: str | None = setting(
        None, WHEN, "An outcome table's column that says when a student left.", form="COLUMN"
    )
    nobody_left: bool = setting(False, WHEN, "No student had left by the as-of time.")
    keep_inactive: bool = setting(
        False, WHEN, "Keep outcome rows that have no log row. An as-of time implies it."
    )
    known: Sequence[str] = setting(
        (),
        WHEN,
        "Columns known when the prediction is made: a gradebook's, or in past-only mode a row's own.",
        form="A,B",
    )
    attempt: Sequence[str] = setting(
        (), WHEN, "In past-only mode: the columns that identify one attempt.", form="A,B"
    )
    peers: Sequence[str] | None = setting(
        None, _SEARCH, "Columns within which students are compared. Default: guessed.", form="A,B"
    )
    differences: Sequence[tuple[str, str]] | None = setting(
        None, _SEARCH, "Try A minus B. Default: guessed.", flags=("--difference",), form="A=B"
    )
    winners: str = setting(
        "differing", _SEARCH, "How places are given.", title="How winners are chosen", choices=WINNERS
    )
    names: Mapping[str, str] = setting(
        dict, _WORDS, "A column's plain name.", flags=("--plain-name",), form="COLUMN=WORDS"
    )
    units: Mapping[str, str] = setting(
        dict, _WORDS, "A column's unit.", flags=("--unit",), form="COLUMN=UNIT"
    )
    row_name: str = setting("entry", _WORDS, "What one log row is, such as a submission.", form="WORD")

    def __post_init__(self) -> None:
        self._check_numbers()
        for name, value in self._plain_values().items():
            object.__setattr__(self, name, value)
        self._check_options()

    def calculator_weight(self, name: str) -> float:
        return self.calculator_weights.get(name, CALCULATORS[name].weight)

    def filter_weight(self, column: str) -> float:
        return self.filter_weights.get(column, 0.8)

    def named_columns(self) -> list[str]:
        """The columns that the user asked to have searched."""
        lists = [self.keys, self.values, self.filters, *self.buckets.values(), self.time and [self.time]]
        lists += [self.known if self.past_only else (), self.attempt, self.peers, *(self.differences or ())]
        return list(dict.fromkeys(name for names in lists for name in names or ()))

    def _plain_values(self) -> dict[str, Any]:
        """Copies in one form, so that equal settings compare and save alike."""
        plain: dict[str, Any] = {}
        for name in ("keys", "values", "filters", "peers"):
            plain[name] = None if getattr(self, name) is None else value_texts(getattr(self, name))
        for name in ("calculators", "known", "attempt", "search_only"):
            plain[name] = value_texts(getattr(self, name))
        for name in ("calculator_weights", "key_weights", "filter_weights"):
            plain[name] = {key: float(weight) for key, weight in getattr(self, name).items()}
        plain["buckets"] = {name: value_texts(columns) for name, columns in self.buckets.items()}
        plain["on"] = _pairs(self.on, "Each join key is a pair: the log's column, then the other table's.")
        if self.differences is not None:
            plain["differences"] = _pairs(self.differences, "Each difference is a pair of columns.")
        for name in ("names", "units"):
            plain[name] = {
                column: words.strip() for column, words in getattr(self, name).items() if words.strip()
            }
        plain["row_name"] = self.row_name.strip() or "entry"
        return {**plain, "as_of": None if self.as_of is None else value_text(self.as_of).strip()}

    def _check_numbers(self) -> None:
        check_numbers(self)
        tables = (self.calculator_weights, self.key_weights, self.filter_weights)
        for name, weight in (item for table in tables for item in table.items()):
            if not isinstance(weight, Real) or not 0 < float(weight) <= 1:
                raise InputError(f"The weight of '{name}' is {weight!r}. Give a number above 0, at most 1.")

    def _check_options(self) -> None:
        if not self.calculators:
            raise InputError(f"No calculator is chosen. Choose from {', '.join(CALCULATORS)}.")
        for name in [*self.calculators, *self.calculator_weights]:
            require_known(name, CALCULATORS, "calculator")
        require_known(self.winners, WINNERS, "way to choose winners")
        bucketed = [name for columns in self.buckets.values() for name in columns]
        for name in bucketed:
            if bucketed.count(name) > 1:
                raise InputError(f"The column '{name}' is in more than one bucket. Keep it in one.")
        for name in filter(None, (self.start, self.until)):
            if self.as_of is None:
                raise InputError(
                    f"The column '{name}' is used with an as-of time. Give one, or leave the column out."
                )
            if name != self.time and name in self.named_columns():
                raise InputError(
                    f"The column '{name}' says when students start or leave, so it can't be searched."
                )
        if not self.past_only and (self.attempt or (self.known and self.as_of is None)):
            raise InputError(
                "Attempts belong to past-only mode, and known columns to that or an as-of time. Turn it on, or leave "
                "them out."
            )


@dataclass(frozen=True)
class DiscoverySettings(DiscoveryOptions):
    """The options, with what a recipe's roles and seed add to them."""

    outcome: str
    student: str
    seed: int = 0
    positive: Sequence[str] = ()
    split: str | float | None = None
    exclude: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise InputError(f"The setting 'seed' is {self.seed}. Give a whole number, 0 or more.")
        object.__setattr__(self, "seed", int(self.seed))
        for name in ("positive", "exclude"):
            object.__setattr__(self, name, value_texts(getattr(self, name)))
        super().__post_init__()
        self._check_names()

    def key_weight(self, column: str) -> float:
        return self.key_weights.get(column, 1.0 if column == self.student else 0.95)

    def without(self, column: str) -> "DiscoverySettings":
        """With no feature made of this column. It may still order the rows, or say who are peers."""

        def others(names: Sequence[str] | None) -> list[str] | None:
            return None if names is None else [name for name in names if name != column]

        roles: dict[str, Any] = {
            role: others(getattr(self, role)) for role in ("keys", "values", "filters", "known")
        }
        roles["buckets"] = {name: others(columns) for name, columns in self.buckets.items()}
        roles["differences"] = self.differences and [pair for pair in self.differences if column not in pair]
        return replace(self, exclude=[*self.exclude, column], **roles)

    def _check_names(self) -> None:
        if not self.outcome or not self.student:
            raise InputError("Discovery needs an outcome and a student column. Name both.")
        if self.outcome == self.student:
            raise InputError(f"'{self.outcome}' is both the outcome and the student. Name two columns.")
        join_keys = [name for pair in self.on for name in pair]
        keys = [*(self.keys or ()), *(self.peers or ()), *self.attempt, *join_keys]
        if self.outcome in [*keys, *(self.filters or ()), self.time, self.start, self.until]:
            raise InputError(f"The outcome '{self.outcome}' can't be a key, a filter or the time. Remove it.")
        if self.outcome in [*self.known, *(name for pair in self.differences or () for name in pair)]:
            raise InputError(
                f"The outcome '{self.outcome}' can't be known beforehand, or subtracted. Remove it."
            )
        if self.outcome in (self.values or ()) and not self.past_only:
            raise InputError(
                f"Aggregating the outcome '{self.outcome}' would leak it. "
                "Remove it from the values, or use past-only mode."
            )
        for name in self.exclude:
            if name in self.named_columns() and name not in (self.time, *self.attempt, *(self.peers or ())):
                raise InputError(f"The column '{name}' is both excluded and given a role. Choose one.")


def _pairs(given: Any, rule: str) -> tuple[tuple[str, str], ...]:
    pairs = list(given.items() if isinstance(given, Mapping) else given)
    if any(isinstance(pair, str) or len(pair) != 2 for pair in pairs):
        raise InputError(rule)
    return tuple(dict.fromkeys((a, b) for a, b in pairs))
