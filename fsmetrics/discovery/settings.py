"""Every lever of a discovery."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import inf
from numbers import Integral, Real
from typing import Any

from fsmetrics.discovery.calculators import CALCULATORS
from fsmetrics.errors import InputError, require_known
from fsmetrics.spec import check_numbers, setting
from fsmetrics.tables.labels import value_texts

TABLES, _SEARCH, _SCORE = "Discovery: tables", "Discovery: search", "Discovery: interpretability"
_COUNT = (1, inf)


def _weights(what: str, name: str, help: str) -> Any:
    return setting(dict, _SCORE, help, flags=(f"--{what}-weight",), form=f"{name}=WEIGHT")


@dataclass(frozen=True)
class DiscoverySettings:
    """What to search and how to score it. `keys`, `values`, `filters` and `time` are guessed when None.

    The fields without a `setting` come from a table's roles and the study's seed, and share their flags.
    """

    outcome: str
    student: str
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
    time: str | None = setting(None, _SEARCH, "The column that puts a student's rows in order.")
    past_only: bool = setting(False, _SEARCH, "Each aggregate sees only earlier rows.")
    own_rows_only: bool = setting(
        False, _SEARCH, "No feature pools the rows of several students.", title="A student's own rows only"
    )
    rounds: int = setting(2, _SEARCH, "Each round may aggregate the last one's winners.", bounds=_COUNT)
    keep: int = setting(5, _SEARCH, "The winners of each bucket and round.", title="Keep (k)", bounds=_COUNT)
    max_keys: int = setting(2, _SEARCH, "Keys in one group.", bounds=_COUNT)
    max_levels: int = setting(10, _SEARCH, "Levels tried for a filter.", bounds=_COUNT)
    max_seconds: float = setting(1800.0, _SEARCH, "Refuse a longer search.", bounds=(0, inf))
    seed: int = 0
    positive: Sequence[str] = ()
    split: str | float | None = None
    exclude: Sequence[str] = ()
    on: Sequence[tuple[str, str]] = setting((), TABLES, "Keys that are named differently.", form="LOG=OTHER")

    def __post_init__(self) -> None:
        self._check_numbers()
        for name, value in self._plain_values().items():
            object.__setattr__(self, name, value)
        self._check_names()

    def calculator_weight(self, name: str) -> float:
        return self.calculator_weights.get(name, CALCULATORS[name].weight)

    def key_weight(self, column: str) -> float:
        return self.key_weights.get(column, 1.0 if column == self.student else 0.95)

    def filter_weight(self, column: str) -> float:
        return self.filter_weights.get(column, 0.8)

    def named_columns(self) -> list[str]:
        """The columns that the user asked to have searched."""
        lists = [self.keys, self.values, self.filters, *self.buckets.values(), self.time and [self.time]]
        return list(dict.fromkeys(name for names in lists for name in names or ()))

    def _plain_values(self) -> dict[str, Any]:
        """Copies in one form, so that equal settings compare and save alike."""
        plain: dict[str, Any] = {"seed": int(self.seed)}
        for name in ("keys", "values", "filters"):
            plain[name] = None if getattr(self, name) is None else value_texts(getattr(self, name))
        for name in ("calculators", "positive", "exclude"):
            plain[name] = value_texts(getattr(self, name))
        for name in ("calculator_weights", "key_weights", "filter_weights"):
            plain[name] = {key: float(weight) for key, weight in getattr(self, name).items()}
        plain["buckets"] = {name: value_texts(columns) for name, columns in self.buckets.items()}
        pairs = list(self.on.items() if isinstance(self.on, Mapping) else self.on)
        if any(isinstance(pair, str) or len(pair) != 2 for pair in pairs):
            raise InputError("Each join key is a pair: the log's column, then the other table's.")
        return {**plain, "on": tuple(dict.fromkeys(tuple(pair) for pair in pairs))}

    def _check_numbers(self) -> None:
        check_numbers(self)
        if not isinstance(self.seed, Integral) or self.seed < 0:
            raise InputError(f"The setting 'seed' is {self.seed}. Give a whole number, 0 or more.")
        tables = (self.calculator_weights, self.key_weights, self.filter_weights)
        for name, weight in (item for table in tables for item in table.items()):
            if not isinstance(weight, Real) or not 0 < float(weight) <= 1:
                raise InputError(f"The weight of '{name}' is {weight!r}. Give a number above 0, at most 1.")

    def _check_names(self) -> None:
        if not self.outcome or not self.student:
            raise InputError("Discovery needs an outcome and a student column. Name both.")
        if self.outcome == self.student:
            raise InputError(f"'{self.outcome}' is both the outcome and the student. Name two columns.")
        if not self.calculators:
            raise InputError(f"No calculator is chosen. Choose from {', '.join(CALCULATORS)}.")
        for name in [*self.calculators, *self.calculator_weights]:
            require_known(name, CALCULATORS, "calculator")
        join_keys = [name for pair in self.on for name in pair]
        if self.outcome in [*(self.keys or ()), *(self.filters or ()), *join_keys, self.time]:
            raise InputError(f"The outcome '{self.outcome}' can't be a key, a filter or the time. Remove it.")
        if self.outcome in (self.values or ()) and not self.past_only:
            raise InputError(
                f"Aggregating the outcome '{self.outcome}' would leak it. "
                "Remove it from the values, or use past-only mode."
            )
        for name in self.exclude:
            if name in self.named_columns():
                raise InputError(f"The column '{name}' is both excluded and given a role. Choose one.")
        bucketed = [name for columns in self.buckets.values() for name in columns]
        for name in bucketed:
            if bucketed.count(name) > 1:
                raise InputError(f"The column '{name}' is in more than one bucket. Keep it in one.")
