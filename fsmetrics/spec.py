"""Declare a setting once. Its flag, its control, its checks and its stored form all follow from the field."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from functools import cache
from inspect import cleandoc
from math import isfinite
from numbers import Integral, Real
from textwrap import fill
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, get_type_hints

from fsmetrics.errors import InputError, require_known


@dataclass(frozen=True)
class Setting:
    """What users are told of a field, and what it may hold."""

    group: str
    """The heading that it comes under."""
    help: str
    title: str = ""
    """Default: from the field's name."""
    choices: Mapping[str, Any] | None = None
    """By name: a title, or an object that has one."""
    titles: Mapping[str, str] | None = None
    """For some values of a setting that takes any."""
    bounds: tuple[float, float] | None = None
    flags: tuple[str, ...] = ()
    """Default: the field's name, with hyphens."""
    form: str | None = None
    """How a flag's value is written. 'A,B' lets commas separate values, and '=' makes a pair."""
    shapes_search: bool = True
    """False if a search can't depend on it, or sees it only in its fold's arrays. It is then kept from tasks."""
    one_study_each: bool = False
    """Its flag may be repeated, though the field holds one value: `run` then makes a study for each."""
    name: str = ""
    kind: Any = None
    """The field's type, without None."""
    default: Any = None

    @property
    def holds_several(self) -> bool:
        return get_origin(self.kind) not in (None, UnionType)

    @property
    def is_mapping(self) -> bool:
        return get_origin(self.kind) in (Mapping, dict)

    def title_of(self, choice: str) -> str:
        described = (self.choices or self.titles or {}).get(choice, choice)
        return described if isinstance(described, str) else described.title


def setting(default: Any, group: str, help: str, **more: Any) -> Any:
    """A dataclass field. `more` holds the other fields of `Setting`, and a callable default is a factory."""
    metadata = {"setting": {"group": group, "help": help, **more}}
    if callable(default):
        return field(default_factory=default, metadata=metadata)
    return field(default=default, metadata=metadata)


def settings_of(spec: Any) -> dict[str, Setting]:
    """The fields of a dataclass, or of its instance, that were declared with `setting`."""
    return _declared(spec if isinstance(spec, type) else spec.__class__)


@cache
def _declared(spec: Any) -> dict[str, Setting]:
    hints, found = get_type_hints(spec), {}
    for item in (item for item in fields(spec) if "setting" in item.metadata):
        hint = hints[item.name]
        derived = {
            "name": item.name,
            "title": item.name.replace("_", " ").capitalize(),
            "flags": ("--" + item.name.replace("_", "-"),),
            "kind": next(a for a in get_args(hint) if a is not NoneType)
            if get_origin(hint) is UnionType
            else hint,
            "default": item.default_factory() if callable(item.default_factory) else item.default,
        }
        found[item.name] = Setting(**derived | item.metadata["setting"])
    return found


def check_numbers(spec: Any) -> None:
    """Refuse a number out of its bounds, and store the others as plain Python numbers."""
    for item in settings_of(spec).values():
        value = getattr(spec, item.name)
        if item.bounds is None or (value is None and item.default is None):
            continue
        (least, most), is_whole = item.bounds, item.kind is int
        is_number = isinstance(value, Integral if is_whole else Real) and isfinite(value)
        if not is_number or not least <= value <= most:
            limits = f" from {least:g} to {most:,}" if isfinite(most) else f", {least:g} or more"
            raise InputError(
                f"The setting '{item.name.replace('_', '-')}' is {value}. Give a {'whole ' * is_whole}number{limits}."
            )
        object.__setattr__(spec, item.name, item.kind(value))


def check_choices(spec: Any, **more_known: Mapping[str, Any]) -> None:
    """For a spec that is about to be carried out. A stored one may name what this program doesn't have."""
    for item in settings_of(spec).values():
        if item.choices is not None:
            value, known = getattr(spec, item.name), [*item.choices, *more_known.get(item.name, ())]
            what = item.name.removesuffix("s") if item.holds_several else item.title.lower()
            if item.holds_several and item.default and not value:
                raise InputError(f"No {what} is chosen. Choose at least one.")
            for name in value if item.holds_several else [value] * (value is not None):
                require_known(name, known, what)


def values_of(spec: Any) -> dict[str, Any]:
    """Of the fields that were declared with `setting`."""
    return {name: getattr(spec, name) for name in settings_of(spec)}


def with_help(docstring: str | None, items: Iterable[Setting]) -> str:
    """A docstring that ends in its `Args`, with these settings added."""
    entries = (
        f"{item.name}: {item.help}" + (f" From: {', '.join(item.choices)}." if item.choices else "")
        for item in items
    )
    indented = (fill(entry, 110, initial_indent=" " * 4, subsequent_indent=" " * 8) for entry in entries)
    return "\n".join([cleandoc(docstring or ""), *indented])
