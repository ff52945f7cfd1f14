"""A function's `**options`, from the specs that declare them, so that a notebook lists each with its type and help."""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from textwrap import fill
from typing import Any, Literal, TypeVar

from fsmetrics.errors import require_known
from fsmetrics.spec import Setting, settings_of

Function = TypeVar("Function", bound=Callable[..., Any])


def taking(*specs: type, but: Collection[str] = ()) -> Callable[[Function], Function]:
    """Add the specs' settings to the signature and to the docstring, which must end in its `Args`."""

    def described(function: Function) -> Function:
        signature = inspect.signature(function)
        own = [item for item in signature.parameters.values() if item.kind is not item.VAR_KEYWORD]
        taken = {*but, *signature.parameters}
        more = [item for spec in specs for item in settings_of(spec).values() if item.name not in taken]
        function.__signature__ = signature.replace(parameters=[*own, *map(_parameter, more)])  # type: ignore[attr-defined]
        function.__doc__ = "\n".join([inspect.cleandoc(function.__doc__ or ""), *map(_entry, more)])
        return function

    return described


def sorted_by_spec(options: Mapping[str, Any], *specs: type) -> list[dict[str, Any]]:
    """The options of each spec. None stands for the default."""
    for name in options:
        require_known(name, [name for spec in specs for name in settings_of(spec)], "setting")
    return [
        {name: options[name] for name in settings_of(spec) if options.get(name) is not None} for spec in specs
    ]


def _parameter(item: Setting) -> inspect.Parameter:
    kind: Any = item.kind
    if item.is_mapping:
        kind = Mapping[str, Any]
    elif item.holds_several:
        kind = Sequence[tuple[str, str]] if "=" in (item.form or "") else Sequence[str]
    elif item.choices is not None:
        kind = Literal[tuple(item.choices)]
    annotation = kind | None if item.default is None else kind
    return inspect.Parameter(
        item.name, inspect.Parameter.KEYWORD_ONLY, default=item.default, annotation=annotation
    )


def _entry(item: Setting) -> str:
    choices = f" From: {', '.join(item.choices)}." if item.choices else ""
    return fill(f"{item.name}: {item.help}{choices}", 110, initial_indent=" " * 4, subsequent_indent=" " * 8)
