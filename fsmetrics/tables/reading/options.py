"""The overrides for everything that the reader would otherwise detect."""

import codecs
from collections.abc import Mapping
from dataclasses import dataclass
from math import inf
from typing import Any

import msgspec
from pandas.api.types import is_list_like

from fsmetrics.errors import InputError, listed
from fsmetrics.spec import Setting, check_choices, check_numbers, setting, settings_of

KINDS = ("number", "category", "text", "datetime")
DECIMALS = {".": ".", ",": ","}
DATE_ORDERS = {"day-first": "day-first", "month-first": "month-first"}
CLOCKS = {"h:mm": "h:mm", "m:ss": "m:ss"}
_COUNT = (0, inf)
SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe", " ": "space"}
_MARKS = {"\\t": "\t"} | {name: mark for mark, name in SEPARATORS.items()}
_READING = "Reading the file (detected unless given)"


@dataclass(frozen=True)
class ReadOptions:
    """Plain JSON values; None or empty means detect. docs/files.md describes each field."""

    encoding: str | None = setting(None, _READING, "Such as utf-8 or windows-1252.")
    separator: str | None = setting(
        None, _READING, "A character, or comma, semicolon, tab, pipe or space.", titles=SEPARATORS
    )
    decimal: str | None = setting(
        None, _READING, "The mark before a number's decimals.", title="Decimal mark", choices=DECIMALS
    )
    header_row: int | None = setting(None, _READING, "The header's line, from 1; 0 for none.", bounds=_COUNT)
    skip_rows: int | None = setting(
        None, _READING, "Under the header, such as question text.", title="Rows to skip", bounds=_COUNT
    )
    skip_last_rows: int | None = setting(
        None, _READING, "At the end, such as totals.", title="Last rows to skip", bounds=_COUNT
    )
    sheet: str | None = setting(None, _READING, "The name of a workbook's sheet.")
    date_order: str | None = setting(None, _READING, "For dates such as 01/02/2024.", choices=DATE_ORDERS)
    missing: tuple[str, ...] = setting(
        (), _READING, "A value that means missing, such as -99.", title="Missing values", form="VALUE"
    )
    not_missing: tuple[str, ...] = setting((), _READING, "A value that doesn't, such as NA.", form="VALUE")
    keep_case: bool = setting(False, _READING, "Keep 'Yes' and 'yes' apart.")
    kinds: Mapping[str, str] = setting(
        dict, _READING, f"{', '.join(KINDS)}.", flags=("--kind",), form="COLUMN=KIND"
    )
    clock: str | None = setting(None, _READING, "What a duration such as 12:30 counts.", choices=CLOCKS)
    keep_first: str | None = setting(
        None,
        _READING,
        "The mark between several values in a cell, such as ~~. The first is kept.",
        form="MARK",
    )
    skip_rows_with: tuple[str, ...] = setting(
        (), _READING, "Skip rows with this text as a cell, such as a test student's name.", form="VALUE"
    )
    legacy_reading: bool = setting(
        False, _READING, "Tell kinds and ids as the first release did, to repeat a run that it stored."
    )

    def __post_init__(self) -> None:
        check_numbers(self)
        for name, item in settings_of(self).items():
            object.__setattr__(self, name, _typed(item, getattr(self, name)))
        check_choices(self)
        for column, kind in self.kinds.items():
            if kind not in KINDS:
                raise InputError(
                    f"'{kind}' can't be the kind of column '{column}'. Choose from {listed(KINDS)}."
                )
        _check_encoding(self.encoding)
        object.__setattr__(self, "separator", _separator(self.separator))

    def for_other_tables(self) -> "ReadOptions":
        """The overrides that describe how values are written, rather than one file's layout."""
        return ReadOptions(
            date_order=self.date_order,
            missing=self.missing,
            not_missing=self.not_missing,
            keep_case=self.keep_case,
            clock=self.clock,
            keep_first=self.keep_first,
            legacy_reading=self.legacy_reading,
        )


def _typed(item: Setting, value: Any) -> Any:
    """Empty means the default. Spellings may come as numbers, and one needs no list."""
    if value is None or (value == "" and not item.holds_several):
        return item.default
    if item.form == "VALUE" and not isinstance(value, Mapping):
        return tuple(str(one).strip() for one in (value if is_list_like(value) else [value]))
    try:
        return msgspec.convert(value, item.kind, str_keys=True)
    except msgspec.ValidationError:
        raise InputError(f"{value!r} doesn't suit the option '{item.name}'. {item.help}") from None


def _check_encoding(value: str | None) -> None:
    try:
        "a".encode(codecs.lookup(value or "utf-8").name)
    except (LookupError, ValueError):
        raise InputError(
            f"'{value}' is not a known encoding. Use a name such as utf-8, windows-1252 or gbk."
        ) from None


def _separator(value: object) -> str | None:
    if value in (None, ""):
        return None
    mark = _MARKS.get(str(value).lower(), str(value))
    if len(mark) != 1 or not mark.isascii() or mark.isalnum() or mark in '"\r\n\0':
        raise InputError(
            f"'{value}' can't be the separator. Give one punctuation mark, "
            "or comma, semicolon, tab, pipe or space."
        )
    return mark
