"""A function's `**options`, from the specs that declare them, so that a notebook lists each with its type and help."""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import wraps
from typing import Any, Literal, TypeVar, cast

from fsmetrics.errors import InputError, Remedy
from fsmetrics.recipe.options import check_known
from fsmetrics.spec import Setting, settings_of, with_help

Function = TypeVar("Function", bound=Callable[..., Any])


def taking(*specs: type, but: Collection[str] = ()) -> Callable[[Function], Function]:
    """Add the specs' settings to the signature and to the docstring, which must end in its `Args`."""

    def described(function: Function) -> Function:
        signature = inspect.signature(function)
        own = [item for item in signature.parameters.values() if item.kind is not item.VAR_KEYWORD]
        taken = {*but, *signature.parameters}
        more = [item for spec in specs for item in settings_of(spec).values() if item.name not in taken]
        signature = signature.replace(parameters=[*own, *map(_parameter, more)])

        @wraps(function)
        def checked(*arguments: Any, **options: Any) -> Any:
            check_known(options, list(signature.parameters))
            try:
                return function(*arguments, **options)
            except InputError as error:
                for remedy in error.remedies:
                    error.add_note(as_argument(remedy))
                raise

        checked.__signature__ = signature  # type: ignore[attr-defined]
        checked.__doc__ = with_help(function.__doc__, more)
        return cast(Function, checked)

    return described


def _parameter(item: Setting) -> inspect.Parameter:
    kind: Any = item.kind
    if item.form == "VALUE":
        kind = Any
    elif item.is_mapping:
        kind = Mapping[str, Any]
    elif item.holds_several:
        kind = Sequence[tuple[str, str]] if "=" in (item.form or "") else Sequence[str]
    elif item.choices is not None:
        kind = Literal[tuple(item.choices)]
    annotation = kind | None if item.default is None else kind
    return inspect.Parameter(
        item.name, inspect.Parameter.KEYWORD_ONLY, default=item.default, annotation=annotation
    )


def as_argument(remedy: Remedy) -> str:
    """How Python words it."""
    if remedy.value is None:
        return f"Give {remedy.option}=…"
    value = list(remedy.value) if isinstance(remedy.value, tuple) else remedy.value
    return (
        f"{remedy.title}: add {remedy.option}={value!r}"
        if remedy.title
        else f"Add {remedy.option}={value!r}."
    )
