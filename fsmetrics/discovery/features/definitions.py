"""What a feature is: a column, or steps of calculation that begin with columns."""

import hashlib
import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

from fsmetrics.discovery.calculators import CALCULATORS
from fsmetrics.errors import require_known

_LONGEST_SLUG = 40


class Filter(NamedTuple):
    """Only the rows where a category has one level."""

    column: str
    level: str


@dataclass(frozen=True, slots=True)
class Column:
    """A numeric column. With `levels`, it is 1 where a category has one of them, and 0 elsewhere."""

    column: str
    levels: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Difference:
    """One column minus another on the same scale. Dates differ in days."""

    column: str
    minus: str


@dataclass(frozen=True, slots=True)
class Aggregate:
    """A calculator over the rows that share a row's keys. Without a source it reads the rows themselves."""

    calculator: str
    source: "Definition | None"
    keys: tuple[str, ...]
    filter: Filter | None = None
    past_only: bool = False
    zero_if_empty: bool = False

    @property
    def empty(self) -> float:
        """The value of a group without rows."""
        return 0.0 if self.zero_if_empty else CALCULATORS[self.calculator].empty


@dataclass(frozen=True, slots=True)
class Relative:
    """A value's distance from the mean of its peers, or its percentile among them. Peers share its keys."""

    measure: Literal["distance", "percentile"]
    source: "Definition"
    keys: tuple[str, ...]
    past_only: bool = False


Definition: TypeAlias = Column | Difference | Aggregate | Relative


def steps_in(definition: Definition | None) -> Iterator[Definition]:
    """The definition and each one inside it, from the outside in."""
    while definition is not None:
        yield definition
        definition = definition.source if isinstance(definition, Aggregate | Relative) else None


def aggregates_in(definition: Definition | None) -> Iterator[Aggregate]:
    """Each level of nesting, from the outside in."""
    return (step for step in steps_in(definition) if isinstance(step, Aggregate))


def depth_of(definition: Definition) -> int:
    return sum(1 for _ in aggregates_in(definition))


def base_column(definition: Definition | None) -> str | None:
    """The column under all the steps, or None for a count of rows."""
    return next((step.column for step in steps_in(definition) if isinstance(step, Column | Difference)), None)


def has_one_value(definition: Definition, keys: Collection[str]) -> bool:
    """Whether rows that share these keys all get the same value."""
    if isinstance(definition, Column | Difference) or definition.past_only:
        return False
    if isinstance(definition, Relative):
        return has_one_value(definition.source, keys)
    return set(definition.keys) <= set(keys)


def columns_in(definition: Definition) -> list[str]:
    """Every column that the definition needs, but for the time."""
    names: list[str] = []
    for step in steps_in(definition):
        if isinstance(step, Column):
            names.append(step.column)
        elif isinstance(step, Difference):
            names += [step.column, step.minus]
        else:
            names += step.keys
            if isinstance(step, Aggregate) and step.filter:
                names.append(step.filter.column)
    return list(dict.fromkeys(names))


def needs_time(definition: Definition) -> bool:
    ordered = any(step.past_only for step in steps_in(definition) if isinstance(step, Aggregate | Relative))
    return ordered or any(
        CALCULATORS[step.calculator].reads == "timed values" for step in aggregates_in(definition)
    )


def name_of(definition: Definition) -> str:
    """A short name that depends on the definition alone. The digest tells look-alikes apart."""
    words = []
    for step in steps_in(definition):
        if isinstance(step, Aggregate):
            words += [step.calculator] if step.source else [step.calculator, "rows"]
        elif isinstance(step, Relative):
            words.append("relative" if step.measure == "distance" else step.measure)
        elif isinstance(step, Difference):
            words += [step.column, "minus", step.minus]
        else:
            words += [step.column] if words else ["raw", step.column]
    if isinstance(definition, Aggregate):
        words += ["by", *definition.keys]
    parts = [re.sub(r"\W+", "_", word).strip("_")[: _LONGEST_SLUG // 2] for word in words]
    while len(slug := "_".join(parts)) > _LONGEST_SLUG or (len(parts) > 1 and parts[-1] in ("by", "minus")):
        parts.pop()
    digest = hashlib.sha256(json.dumps(definition_to_json(definition), sort_keys=True).encode())
    return f"{slug}_{digest.hexdigest()[:6]}"


def definition_to_json(definition: Definition) -> dict[str, Any]:
    if isinstance(definition, Column):
        levels = {"levels": list(definition.levels)} if definition.levels else {}
        return {"column": definition.column, **levels}
    if isinstance(definition, Difference):
        return {"column": definition.column, "minus": definition.minus}
    shared = {
        "source": definition_to_json(definition.source) if definition.source else None,
        "keys": list(definition.keys),
    }
    if isinstance(definition, Relative):
        return {"relative": definition.measure, **shared, "past_only": definition.past_only}
    return {
        "calculator": definition.calculator,
        **shared,
        "filter": definition.filter._asdict() if definition.filter else None,
        "past_only": definition.past_only,
        # Written only when set, since names come from this form and must not change.
        **({"zero_if_empty": True} if definition.zero_if_empty else {}),
    }


def definition_from_json(saved: dict[str, Any]) -> Definition:
    if "minus" in saved:
        return Difference(saved["column"], saved["minus"])
    if "column" in saved:
        return Column(saved["column"], tuple(saved.get("levels", ())))
    if "relative" in saved:
        require_known(saved["relative"], ("distance", "percentile"), "comparison with peers")
        source = definition_from_json(saved["source"])
        return Relative(saved["relative"], source, tuple(saved["keys"]), saved["past_only"])
    require_known(saved["calculator"], CALCULATORS, "calculator")
    return Aggregate(
        saved["calculator"],
        definition_from_json(saved["source"]) if saved["source"] else None,
        tuple(saved["keys"]),
        Filter(**saved["filter"]) if saved["filter"] else None,
        saved["past_only"],
        saved.get("zero_if_empty", False),
    )
