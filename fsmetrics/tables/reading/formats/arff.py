"""Weka's ARFF files, dense and sparse.

liac-arff can't stand in: it refuses date attributes, comments after a row and tabs between values, and
hangs on a long list of levels if one has an unquoted space. scipy takes neither strings nor sparse rows.
"""

import re
from collections.abc import Iterator

import pyarrow.compute as pc

from fsmetrics.errors import InputError, counted
from fsmetrics.tables.reading.cells import PADDING, RawColumn, RawTable, TextColumn, shortened
from fsmetrics.tables.reading.layout.grid import to_columns
from fsmetrics.tables.reading.limits import check_shape

# `|(?!)` is for Python before 3.11.5, as in delimited.py.
_QUOTED = r"""'(?:[^'\\]|\\.|(?!))*+'|"(?:[^"\\]|\\.|(?!))*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]++)\s*+(.+)", re.IGNORECASE)
_ITEM = re.compile(rf"""((?:{_QUOTED}|[^,'"%]++|(?<=\w)['"%]|(?!))*+)(,|%.*|$)""")
_KINDS = {"numeric": "number", "real": "number", "integer": "number", "string": None, "date": None}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def is_arff(text: str) -> bool:
    return bool(re.match(r"(?:\s++|%[^\r\n]*+|(?!))*+@relation\s", text, re.IGNORECASE))


def read_arff(text: str) -> RawTable:
    stripped = enumerate(map(str.strip, text.split("\n")), 1)
    lines = ((number, line) for number, line in stripped if line and not line.startswith("%"))
    names, kinds, defaults = zip(*_attributes(lines), strict=True)
    data = list(lines)
    check_shape(len(data), len(names))
    texts = to_columns((_row(line, number, list(defaults)) for number, line in data), len(names))
    columns = [
        RawColumn(name, TextColumn.of(pc.utf8_trim(cells, PADDING)), kind)
        for name, kind, cells in zip(names, kinds, texts, strict=True)
    ]
    return RawTable(columns, lambda row: f"line {data[row][0]:,}", ",")


def _attributes(lines: Iterator[tuple[int, str]]) -> list[tuple[str, str | None, str]]:
    """Each attribute's name, kind, and the value that a sparse row implies."""
    attributes: list[tuple[str, str | None, str]] = []
    next(lines)
    for number, line in lines:
        if line.lower().startswith("@data") and attributes:
            return attributes
        found = _ATTRIBUTE.fullmatch(line)
        declared = found[2].split()[0].lower() if found else ""
        if found and declared.startswith("{"):
            levels = _items(found[2][1:].rpartition("}")[0], number)
            attributes.append((_unquoted(found[1]), "category", _unquoted(levels[0])))
        elif found and declared in _KINDS:
            attributes.append((_unquoted(found[1]), _KINDS[declared], "0" if _KINDS[declared] else "?"))
        else:
            raise InputError(
                f"Line {number:,} ('{shortened(line)}') is not an ARFF attribute that can be read. "
                "Declare it as numeric, string, date or a list of values in braces."
            )
        check_shape(0, len(attributes))
    raise InputError("The ARFF file has no @data line. It may be cut short; save it again.")


def _row(line: str, number: int, defaults: list[str]) -> list[str]:
    row = _sparse_row(line, number, defaults) if line.startswith("{") else _dense_row(line, number)
    if len(row) != len(defaults):
        raise InputError(
            f"Line {number:,} has {counted(len(row), 'value')}, but the file declares "
            f"{counted(len(defaults), 'attribute')}. Correct the line; row weights can't be read."
        )
    return row


def _dense_row(line: str, number: int) -> list[str]:
    if not re.search("""['"%]""", line):
        return line.split("," if "," in line else "\t")
    return [_unquoted(item) for item in _items(line, number)]


def _sparse_row(line: str, number: int, defaults: list[str]) -> list[str]:
    row = defaults.copy()
    for item in filter(None, _items(line[1:].rpartition("}")[0], number)):
        found = re.fullmatch(r"([0-9]{1,9})\s+(.+)", item)
        if not found or int(found[1]) >= len(row):
            raise InputError(
                f"Line {number:,} has '{shortened(item)}', which is not an attribute's number and a value. "
                "Correct the line."
            )
        row[int(found[1])] = _unquoted(found[2])
    if "}" not in line:
        raise InputError(f"Line {number:,} opens a brace that it doesn't close. Correct the line.")
    return row


def _items(text: str, number: int) -> list[str]:
    items, position = [], 0
    while found := _ITEM.match(text, position):
        items.append(found[1].strip())
        if found[2] != ",":
            return items
        position = found.end()
    raise InputError(f"Line {number:,} opens a quote that it doesn't close. Correct the line.")


def _unquoted(item: str) -> str:
    if not re.fullmatch(_QUOTED, item):
        return item
    return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), item[1:-1])
