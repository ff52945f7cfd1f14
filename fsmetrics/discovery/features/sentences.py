"""Read a definition as a teacher would say it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from fsmetrics.discovery.calculators import CALCULATORS
from fsmetrics.discovery.features.definitions import (
    Aggregate,
    Column,
    Definition,
    Difference,
    Relative,
    has_one_value,
    steps_in,
)
from fsmetrics.discovery.logs.columns import is_date, words_of
from fsmetrics.discovery.logs.joined import Joined
from fsmetrics.discovery.settings import DiscoverySettings

_SPANS = {"date": "days", "day": "days", "days": "days", "week": "weeks", "month": "months", "year": "years"}
_NAME_THE_ROWS = ("none", "since-last", "count", "log-gap")
_NO_KINDS = ("yes", "true", "false", "none", "other", "unknown", "missing")
_KEEP_UNITS = {"mean", "sum", "max", "min", "std"}


@dataclass(frozen=True)
class Wording:
    """The user's words for their data."""

    student: str
    outcome_keys: Sequence[str] = ()
    time: str | None = None
    span: str = "time"
    """What a span of time is counted in."""
    entry: str = "entry"
    """What one log row is."""
    names: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, data: Joined, settings: DiscoverySettings) -> "Wording":
        time, span = settings.time, "time"
        if time and is_date(data.log[time]):
            span = "days"
        elif time:
            span = settings.units.get(time) or next(
                (_SPANS[word] for word in words_of(time) if word in _SPANS), span
            )
        return cls(
            data.student, data.outcome_keys, time, span, settings.row_name, settings.names, settings.units
        )

    def sentence(self, definition: Definition) -> str:
        """The feature as an outcome row has it."""
        if not self.outcome_keys or has_one_value(definition, self._own):
            return self.on_a_row(definition)
        if not any(isinstance(step, Aggregate) for step in steps_in(definition)):
            return self.on_a_row(Aggregate("mean", definition, self._own))
        return f"{self.on_a_row(definition)}, averaged over their {plural(self.entry)}"

    def on_a_row(self, definition: Definition) -> str:
        """The feature as a log row has it."""
        unit = self._unit(definition)
        return f"{self._words(definition)} ({unit})" if unit else self._words(definition)

    @property
    def _own(self) -> tuple[str, ...]:
        return (self.student, *self.outcome_keys)

    def _words(self, definition: Definition) -> str:
        if isinstance(definition, Column):
            name = self.names.get(definition.column, definition.column)
            return f"rate of {name} being {' or '.join(definition.levels)}" if definition.levels else name
        if isinstance(definition, Difference):
            column, minus = (self.names.get(name, name) for name in (definition.column, definition.minus))
            plain = (
                f"{self.span} after {minus}" if definition.column == self.time else f"{column} minus {minus}"
            )
            return self.names.get(f"{definition.column} - {definition.minus}", plain)
        if isinstance(definition, Relative):
            return self._relative(definition)
        if isinstance(definition.source, Aggregate):
            return self._nested(definition, definition.source)
        so_far = " so far" if definition.past_only else ""
        if kind := self.kind_of(definition):
            of_kind = replace(self, entry=f"{kind} {self.entry}")
            if definition.source is None or definition.calculator in _NAME_THE_ROWS:
                return of_kind._flat(definition, self._within(definition), so_far)
        return self._flat(definition, f"{self._within(definition)}{self._where(definition)}", so_far)

    @staticmethod
    def kind_of(aggregate: Aggregate) -> str:
        """Its filter's level, if that can stand alone before a noun, as 'quiz' can and 'yes' or '3' can't."""
        level = aggregate.filter.level if aggregate.filter else ""
        return level if re.fullmatch(r"[^\W\d][\w-]{2,}", level) and level.lower() not in _NO_KINDS else ""

    def _relative(self, relative: Relative) -> str:
        others = [self._thing(key) for key in relative.keys if key not in self.outcome_keys]
        peers = "earlier classmates" if relative.past_only else "classmates"
        peers += f" in the same {' and '.join(others)}" if others else ""
        link = "compared with" if relative.measure == "distance" else "as a percentile among"
        pause = "," if isinstance(relative.source, Aggregate) and relative.source.filter else ""
        return f"{self._words(relative.source)}{pause} {link} {peers}"

    def _flat(self, aggregate: Aggregate, scope: str, so_far: str) -> str:
        name, source, entries = aggregate.calculator, aggregate.source, plural(self.entry)
        owner = "their" if self.student in aggregate.keys else "all students'"
        if name == "none":
            return f"has no {self.entry} yet{scope}"
        if name == "since-last":
            return f"{self.span} since their last {self.entry}{scope}"
        if source is None:
            return f"{owner} number of {entries}{scope}{so_far}"
        what = self._words(source)
        if source == Column(self.time or "") and name in ("min", "max"):
            return f"{what} of {owner} {'first' if name == 'min' else 'latest'} {self.entry}{scope}{so_far}"
        if name == "count":
            return f"{owner} number of {entries} with {what} recorded{scope}{so_far}"
        if name == "log-gap":
            what = entries
        elif name == "share" and isinstance(source, Column):
            what = f"{entries} where {self._thing(source.column)} is {' or '.join(source.levels)}"
        elif name == "distinct" and isinstance(source, Column):
            on_days = source.column == self.time and self.span != "time"
            what = f"active {self.span}" if on_days else plural(self._thing(source.column))
        elif isinstance(source, Relative) and aggregate.filter:
            scope = f",{scope}"
        elif name == "mean" and isinstance(source, Column) and source.levels:
            return f"{owner} {what}{scope}{so_far}"
        return f"{owner} {CALCULATORS[name].phrase.format(what)}{scope}{so_far}"

    def _nested(self, outer: Aggregate, inner: Aggregate) -> str:
        """Only a calculator that ignores repeats can be said to run over groups, and not over rows."""
        calculator, extra = (
            CALCULATORS[outer.calculator],
            [key for key in inner.keys if key not in outer.keys],
        )
        own, so_far = self.student in outer.keys, " so far" if outer.past_only else ""
        scope = f"{self._within(outer)}{self._where(outer)}{so_far}"
        if calculator.ignores_repeats and extra and set(outer.keys) <= set(inner.keys):
            units = " and ".join("student" if key == self.student else self._thing(key) for key in extra)
            if own and not isinstance(inner.source, Aggregate):
                what = self._flat(inner, self._where(inner), "")
                return f"{what} in the {units} where it is {calculator.noun}{scope}"
            return f"the {calculator.noun}, among {plural(units)}{scope}, of {self._words(inner)}"
        rows = f"{'their' if own else 'all'} {plural(self.entry)}{scope}"
        if outer.calculator == "mean":
            return f"{self._words(inner)}, averaged over {rows}"
        return f"the {calculator.noun}, over {rows}, of {self._words(inner)}"

    def _within(self, aggregate: Aggregate) -> str:
        """A student's own rows need no mention of the outcome's keys. Rows beyond those do."""
        own = self.student in aggregate.keys
        beyond = [self._thing(key) for key in self._own if own and key not in aggregate.keys]
        others = [self._thing(key) for key in aggregate.keys if not (own and key in self._own)]
        words = f" in the same {' and '.join(others)}" if others else ""
        return f"{words} across every {' and '.join(beyond)}" if beyond else words

    def _where(self, aggregate: Aggregate) -> str:
        only = aggregate.filter
        if kind := self.kind_of(aggregate):
            return f" in {kind} {plural(self.entry)}"
        return f" where {self._thing(only.column)} is {only.level}" if only else ""

    def _thing(self, column: str) -> str:
        """A key's name without the 'id' or 'code' that only says that it is a key."""
        words = words_of(column)
        plain = [word for word in words if word not in ("id", "code")]
        return self.names.get(column, " ".join(plain) if 0 < len(plain) < len(words) else column)

    def _unit(self, definition: Definition) -> str | None:
        for step in steps_in(definition):
            if isinstance(step, Aggregate) and step.calculator not in _KEEP_UNITS:
                return None
            if isinstance(step, Relative) and step.measure == "percentile":
                return None
            if isinstance(step, Difference):
                shared = None if step.column == self.time else self.units.get(step.column)
                return self.units.get(f"{step.column} - {step.minus}", shared)
            if isinstance(step, Column):
                return self.units.get(step.column)
        return None


def plural(noun: str) -> str:
    if (
        not noun.replace(" ", "").isalpha()
        or noun.endswith("id")
        or (noun.endswith("s") and noun[-2:] != "ss")
    ):
        return f"{noun} values"
    if noun.endswith(("ss", "x", "z", "ch", "sh")):
        return f"{noun}zes" if noun.endswith("quiz") else f"{noun}es"
    return f"{noun[:-1]}ies" if noun.endswith("y") and noun[-2:-1] not in "aeiou" else f"{noun}s"
