"""Typed records as versioned JSON."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, Generic, TypeAlias, TypeVar

import msgspec

from fsmetrics.errors import InputError

Record = TypeVar("Record")
Document: TypeAlias = dict[str, Any]
_PLAIN = {str, int, float, bool, type(None)}


def plain_json(record: Any) -> Any:
    """A record as dicts and lists. A number that isn't finite becomes None."""
    return json.loads(msgspec.json.encode(record))


def typed(document: Any, kind: type[Record]) -> Record:
    record = msgspec.convert(document, kind)
    _hold_defaults(record)
    return record


def _hold_defaults(value: Any) -> None:
    """msgspec leaves an absent field to its class, where neither its own encoder nor `vars` looks."""
    kind: Any = type(value)
    if (names := _field_names(kind)) is not None:
        if not names <= (held := vars(value)).keys():
            held.update({item.name: getattr(value, item.name) for item in fields(value)})
        value = held
    if isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            if type(part) not in _PLAIN:  # a run has tens of thousands
                _hold_defaults(part)


@cache
def _field_names(kind: type) -> set[str] | None:
    return {item.name for item in fields(kind)} if is_dataclass(kind) else None


@dataclass(frozen=True)
class Format(Generic[Record]):
    name: str
    what: str
    """What users call it."""
    record: type[Record]
    upgrades: tuple[Callable[[Document], Document], ...] = ()
    """One step for each earlier version, to the next. A new field needs none if its default is the old behaviour."""

    @property
    def version(self) -> int:
        return len(self.upgrades) + 1

    def write(self, record: Record) -> Document:
        return {"format": f"fsmetrics-{self.name}", "version": self.version, **plain_json(record)}

    def check(self, document: Any) -> None:
        """Refuse a document of another kind, or one that a later release wrote."""
        if (
            not isinstance(document, Mapping)
            or document.get("format") != f"fsmetrics-{self.name}"
            or not isinstance(document.get("version"), int)
            or document["version"] < 1
        ):
            raise InputError(f"This is not a {self.what} that fsmetrics saved. Choose another file.")
        if document["version"] > self.version:
            raise InputError(
                f"This {self.what} was saved in a newer format (version {document['version']}) than this "
                f"fsmetrics reads (version {self.version}). Upgrade fsmetrics to open it; the file is unchanged."
            )

    def read(self, document: Any) -> Record:
        self.check(document)
        try:
            for upgrade in self.upgrades[document["version"] - 1 :]:
                document = upgrade(document)
            return typed(document, self.record)
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            raise damaged(self.what) from error


@contextmanager
def naming(source: Path | bytes) -> Iterator[None]:
    """Say which file a refusal is about."""
    try:
        yield
    except InputError as error:
        if isinstance(source, bytes):
            raise
        raise InputError(f"Can't open '{source}'. {error}") from error


def damaged(what: str) -> InputError:
    return InputError(
        f"This file is damaged, or is not a {what} that fsmetrics saved. Choose another copy, or make it again."
    )
