"""Let several commands share a group of flags, and derive a group from a spec's settings."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import is_dataclass
from functools import wraps
from inspect import Parameter, Signature, signature
from typing import Annotated, Any, ClassVar

import typer

from fsmetrics.recipe.flags import from_flags
from fsmetrics.spec import Setting, settings_of

_METAVARS = {int: "N", float: "X"}


def option(panel: str, text: str, *names: str, metavar: str | None = None) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel, metavar=metavar, show_default=False)


class FlagGroup:
    """A flag for each setting of `spec`, or for those under one heading, or those named."""

    spec: ClassVar[type]
    heading: ClassVar[str | None] = None
    names: ClassVar[tuple[str, ...]] = ()
    but: ClassVar[tuple[str, ...]] = ()

    def __init__(self, **given: Any) -> None:
        self._given = given

    @property
    def has_comma(self) -> bool:
        return any("," in text for given in self._given.values() if isinstance(given, list) for text in given)

    def values(self, columns: Collection[str] = ()) -> dict[str, Any]:
        """For the spec's fields, where a flag was given."""
        return from_flags(self.spec, self._given, columns)


def with_option_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each dataclass or FlagGroup parameter as its flags, and hand the command the whole."""

    @wraps(command)
    def call(**values: Any) -> None:
        _called(command, values)

    flat = list(_flattened(command))
    call.__signature__ = Signature(flat)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return call


def _derives_flags(target: Any) -> bool:
    return isinstance(target, type) and issubclass(target, FlagGroup)


def _is_group(parameter: Parameter) -> bool:
    return is_dataclass(parameter.annotation) or _derives_flags(parameter.annotation)


def _parameters(target: Any) -> list[Parameter]:
    if not _derives_flags(target):
        return list(signature(target).parameters.values())
    declared = settings_of(target.spec)
    items = [declared[name] for name in target.names or declared]
    return [
        _flag(item) for item in items if target.heading in (None, item.group) and item.name not in target.but
    ]


def _flag(item: Setting) -> Parameter:
    kind: Any = list[str] if item.holds_several or item.one_study_each else item.kind
    usual = ",".join(item.default) if isinstance(item.default, tuple) else item.default
    words = [
        item.help,
        f"From {', '.join(item.choices)}." if item.choices else "",
        "Repeatable." if item.holds_several and item.form != "A,B" else "",
        "Repeatable in 'run'." if item.one_study_each else "",
        "" if kind is bool or usual in (None, "", {}) else f"Default: {usual}.",
    ]
    flag = option(
        item.group, " ".join(filter(None, words)), *item.flags, metavar=item.form or _METAVARS.get(kind)
    )
    return Parameter(item.name, Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, flag])


def _flattened(target: Callable[..., Any]) -> Iterator[Parameter]:
    for parameter in _parameters(target):
        if _is_group(parameter):
            yield from _flattened(parameter.annotation)
        else:
            yield parameter.replace(kind=Parameter.KEYWORD_ONLY)


def _called(target: Callable[..., Any], values: dict[str, Any]) -> Any:
    return target(
        **{
            p.name: _called(p.annotation, values) if _is_group(p) else values[p.name]
            for p in _parameters(target)
        }
    )
