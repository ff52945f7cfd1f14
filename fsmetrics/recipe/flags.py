"""Settings as a command's flags, in both directions."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, get_args

from fsmetrics.errors import InputError
from fsmetrics.spec import Setting, settings_of

HELD_OUT = ("outer_folds", "test_on", "leave_out", "groups")
"""A study's settings that a single model takes too, for its expected scores."""


def from_flags(spec: type, given: Mapping[str, Any], columns: Collection[str] = ()) -> dict[str, Any]:
    """The fields' values, for the flags that were given. A column whose own name holds a comma is taken whole."""
    return {
        name: _parsed(item, given[name], columns)
        for name, item in settings_of(spec).items()
        if given.get(name) is not None and given[name] is not False
    }


def _parsed(item: Setting, given: Any, columns: Collection[str]) -> Any:
    if not item.holds_several:
        return given
    if "=" not in (item.form or ""):
        return tuple(part for text in given for part in _parts(item, text, columns))
    pairs = [_pair(item, text, columns) for text in given]
    if "," in str(item.form):  # the same name twice adds to its list
        return {name: [part for left, parts in pairs if left == name for part in parts] for name, _ in pairs}
    return dict(pairs) if item.is_mapping else pairs


def _parts(item: Setting, text: str, columns: Collection[str]) -> list[str]:
    if "," not in (item.form or ""):
        return [text]
    return [part.strip() for part in ([text] if text in columns else text.split(",")) if part.strip()]


def _pair(item: Setting, text: str, columns: Collection[str]) -> tuple[str, Any]:
    left, sign, right = (
        part.strip() for part in (text.partition if item.name == "define" else text.rpartition)("=")
    )
    try:
        if sign and "," in (item.form or ""):
            return left, _parts(item, right, columns)
        if sign:
            return left, float(right) if float in get_args(item.kind) else right
        cause = "is not understood"
    except ValueError:
        cause = "ends in a value that is not a number"
    raise InputError(f"'{item.flags[0]} {text}' {cause}. Write it as {item.flags[0]} {item.form}.")


def to_flags(spec: Any, with_defaults: bool = True) -> Iterator[str]:
    """The words that give this spec back."""
    for name, item in settings_of(spec).items():
        value = getattr(spec, name)
        if value is None or value is False or (value == item.default and not with_defaults):
            continue
        yield from flag_words(item, value)


def flag_words(item: Setting, value: Any) -> list[str]:
    return (
        [item.flags[0]]
        if value is True
        else [w for text in _texts(item, value) for w in (item.flags[0], text)]
    )


def _texts(item: Setting, value: Any) -> list[str]:
    if not item.holds_several:
        return [str(value)]
    if "=" in (item.form or ""):
        pairs = value.items() if item.is_mapping else value
        return [f"{left}={','.join(right) if ',' in str(item.form) else right}" for left, right in pairs]
    if "," in (item.form or "") and not any("," in text for text in value):
        return [",".join(value)] if value or item.default is None else []
    return list(value)
