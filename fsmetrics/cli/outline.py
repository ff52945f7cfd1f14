"""A cached copy of each command's flags, so that help or a mistyped flag needn't wait for pandas and the engine.

Flags derive from the settings, and those from the registries. The copy is made again whenever the source changes.
"""

import hashlib
import json
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from difflib import get_close_matches
from inspect import Parameter, Signature, signature
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any, TypeAlias, get_args

import typer

from fsmetrics import paths
from fsmetrics.cli.commands import app_of
from fsmetrics.errors import InputError

Outline: TypeAlias = dict[str, Any]
_TYPES = {
    str(kind): kind
    for plain in (bool, int, float, str, Path, list[str], list[Path])
    for kind in (plain, plain | None)
}
_SHOWN = ("help", "rich_help_panel", "metavar", "show_default", "hidden", "min", "max")


def outline_path() -> Path:
    return paths.user_cache() / f"commands-{hashlib.sha256(bytes(paths.PACKAGE)).hexdigest()[:16]}.json"


def read_outline() -> Outline | None:
    with suppress(OSError):
        checksum, _, body = outline_path().read_bytes().partition(b"\n")
        if checksum == _checksum(body):
            return json.loads(body)
    return None


def save_outline(commands: Mapping[str, Callable[..., None]]) -> None:
    body = json.dumps(outline_of(commands)).encode()
    with suppress(OSError):
        outline_path().parent.mkdir(parents=True, exist_ok=True)
        outline_path().write_bytes(_checksum(body) + b"\n" + body)


def _checksum(body: bytes) -> bytes:
    """Of the copy and of the source's state, so that it shows both damage and age."""
    states = []
    for parent, folders, files in os.walk(paths.PACKAGE):
        folders[:] = [name for name in folders if name != "__pycache__"]
        found = (Path(parent, name).stat() for name in files if name.endswith(".py"))
        states += [(status.st_size, status.st_mtime_ns) for status in found]
    return hashlib.sha256(repr(sorted(states)).encode() + body).hexdigest().encode()


def outline_of(commands: Mapping[str, Callable[..., None]]) -> Outline:
    built: Any = typer.main.get_command(app_of(commands))
    return {
        name: {
            "help": command.__doc__,
            "parameters": list(map(_described, signature(command).parameters.values())),
            "takes_value": {
                flag: not item.is_flag
                for item in built.commands[name].params
                for flag in (*item.opts, *item.secondary_opts)
                if flag.startswith("--")
            },
        }
        for name, command in commands.items()
    }


def flags_in(words: list[str], command: Outline) -> dict[str, list[str]]:
    """The values of each flag that is given. One that the command doesn't have is refused."""
    takes_value, given, rest = command["takes_value"] | {"--help": False}, dict[str, list[str]](), iter(words)
    for word in takewhile("--".__ne__, rest):
        flag, has_value, value = word.partition("=")
        if flag in takes_value:
            given.setdefault(flag, []).append(
                next(rest, "") if takes_value[flag] and not has_value else value
            )
        elif flag.startswith("--"):
            nearest = get_close_matches(flag, takes_value, n=1)
            hint = f"Did you mean {nearest[0]}? " if nearest else ""
            raise InputError(f"No such option: {flag}. {hint}'fsmetrics {words[0]} --help' lists them all.")
    return given


def _described(parameter: Parameter) -> dict[str, Any]:
    kind, info = get_args(parameter.annotation)
    is_option = isinstance(info, typer.models.OptionInfo)
    # Inside Annotated, Typer takes an option's first name for its default.
    names = [name for name in (info.default, *(info.param_decls or ())) if isinstance(name, str)]
    return {
        "name": parameter.name,
        "type": str(kind),
        "names": names if is_option else None,
        "shown": {name: getattr(info, name) for name in _SHOWN},
        **({} if parameter.default is Parameter.empty else {"default": parameter.default}),
    }


def stand_ins(outline: Outline, wanted: str) -> dict[str, Callable[..., None]]:
    """Commands with the same help, which do nothing. Only the wanted one needs its parameters."""
    return {
        name: _stand_in(command["help"], command["parameters"] if name == wanted else [])
        for name, command in outline.items()
    }


def _stand_in(text: str, flags: list[dict[str, Any]]) -> Callable[..., None]:
    def command(**values: Any) -> None:
        pass

    parameters = list(map(_parameter, flags))
    command.__doc__, command.__signature__ = text, Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command


def _parameter(flag: dict[str, Any]) -> Parameter:
    names, shown = flag["names"], flag["shown"]
    info = typer.Argument(**shown) if names is None else typer.Option(*names, **shown)
    annotation = Annotated[_TYPES.get(flag["type"], str | None), info]  # type: ignore[valid-type]
    return Parameter(
        flag["name"],
        Parameter.KEYWORD_ONLY,
        default=flag.get("default", Parameter.empty),
        annotation=annotation,
    )
