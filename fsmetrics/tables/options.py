"""What a user says of a table: how to read it, and its columns' roles. `--help` imports this, so no pandas."""

import codecs
import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from math import inf
from typing import Any

import msgspec

from fsmetrics.errors import InputError, listed
from fsmetrics.spec import Setting, check_choices, check_numbers, setting, settings_of

KINDS = ("number", "category", "text", "datetime")
DECIMALS = {".": ".", ",": ","}
DATE_ORDERS = {"day-first": "day-first", "month-first": "month-first"}
CLOCKS = {"h:mm": "h:mm", "m:ss": "m:ss"}
DIGEST = "sha256:"
_COUNT = (0, inf)
SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "pipe", " ": "space"}
_MARKS = {"\\t": "\t"} | {name: mark for mark, name in SEPARATORS.items()}
_READING = "Reading the file (detected unless given)"


@dataclass(frozen=True)
class Learnt:
    """What the reader worked out from a training file, so that a later file gives values of the same meaning."""

    date_order: str | None = None
    decimal: str | None = None
    """Like `date_order`, it settles only what the later file leaves ambiguous."""
    kinds: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    """By column: what its numbers count, such as 'min'; '' for bare numbers. Others are read as they come."""
    levels: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By column: the spellings that a model knows. No two of them are merged."""
    offsets: Mapping[str, int] = field(default_factory=dict)
    """By column of times with a zone: their commonest offset from UTC, in seconds."""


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
    missing_in: Mapping[str, tuple[str, ...]] = setting(
        dict,
        _READING,
        "Numbers that mean missing in one column only, such as quiz=998,999.",
        form="COLUMN=A,B",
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
    learnt: Learnt | None = None
    """For a saved model's new rows: what was worked out from its training file."""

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

    def adding(self, **options: Any) -> "ReadOptions":
        """Spellings and kinds are added to those held; any other value replaces the one held."""
        for name, value in options.items():
            if isinstance(held := getattr(self, name), tuple):
                options[name] = tuple(dict.fromkeys([*held, *value]))
            elif name == "missing_in":
                options[name] = {
                    key: (*held.get(key, ()), *value_texts(value.get(key))) for key in {**held, **value}
                }
            elif isinstance(held, Mapping):
                options[name] = {**held, **value}
        return replace(self, **options)

    def without_texts(self) -> "ReadOptions":
        """The texts to skip are often names, so a file that may be shared keeps only their digests."""
        return replace(self, skip_rows_with=tuple(map(text_digest, self.skip_rows_with)))

    def for_other_tables(self) -> "ReadOptions":
        """The overrides that describe how values are written, rather than one file's layout."""
        return ReadOptions(
            date_order=self.date_order,
            missing=self.missing,
            missing_in=self.missing_in,
            not_missing=self.not_missing,
            keep_case=self.keep_case,
            clock=self.clock,
            keep_first=self.keep_first,
        )


def _typed(item: Setting, value: Any) -> Any:
    """Empty means the default. Spellings may come as numbers, and one needs no list."""
    if value is None or (value == "" and not item.holds_several):
        return item.default
    if item.form == "VALUE" and not isinstance(value, Mapping):
        return tuple(str(one).strip() for one in (value if _is_several(value) else [value]))
    if item.name == "missing_in" and isinstance(value, Mapping):
        return {str(column): value_texts(codes) for column, codes in value.items()}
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


@dataclass(frozen=True)
class Roles:
    label: str = setting("", "Columns", "The column to predict.", flags=("--label", "--outcome"))
    student: str | None = setting(None, "Columns", "The student's id. Without it, each row is a student.")
    positive: tuple[str, ...] = setting((), "Columns", "A positive value of the label.", form="VALUE")
    split: str | None = setting(None, "Columns", "Positive means above this: median, or a number.")
    exclude: tuple[str, ...] = setting((), "Columns", "Columns to leave out.", form="A,B")
    include: tuple[str, ...] = setting((), "Columns", "Id-like or text columns to keep.", form="A,B")
    pool_levels: int | None = setting(
        None,
        "Columns",
        "Pool the rarest levels of each category, so that it has at most this many.",
        bounds=(2, 10**6),
    )

    independent_rows: bool = setting(
        False, "Columns", "Each row is a different student, even where ids repeat."
    )

    levels: tuple[str, ...] = setting(
        (),
        "Columns",
        "The label's ordered levels, lowest first. For a number: where each level but the lowest starts.",
        form="A,B",
    )
    as_number: bool = setting(False, "Columns", "Predict the label as a number, even if it has few values.")

    def __post_init__(self) -> None:
        for name in ("positive", "exclude", "include", "levels"):
            object.__setattr__(self, name, value_texts(getattr(self, name)))
        if self.split is not None:
            object.__setattr__(self, "split", value_text(self.split))
        check_numbers(self)

    @property
    def rule(self) -> dict[str, Any]:
        """What was said of how to read the label."""
        return {name: getattr(self, name) for name in ("positive", "split", "levels", "as_number")}

    @property
    def ways_given(self) -> list[str]:
        return [name for name, value in self.rule.items() if value]


def value_text(value: object) -> str:
    """A value as people write it: 3, not 3.0."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def value_texts(given: Any) -> tuple[str, ...]:
    """Of None, one value or several."""
    several = given if _is_several(given) else [] if given is None else [given]
    return tuple(dict.fromkeys(map(value_text, several)))


def _is_several(given: Any) -> bool:
    return isinstance(given, Iterable) and not isinstance(given, str | bytes)


def text_digest(text: str) -> str:
    """A digest stays as it is."""
    return text if text.startswith(DIGEST) else DIGEST + hashlib.sha256(text.encode()).hexdigest()[:32]
