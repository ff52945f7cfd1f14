"""Which mark separates the cells of a text file."""

import csv
from collections import Counter
from contextlib import suppress

from fsmetrics.tables.reading.numbers import looks_numeric

# A tie goes to the earlier mark, because commas are the likeliest to occur inside cells.
_CANDIDATES = "\t;|,"


def detect_separator(lines: list[str]) -> str:
    lines = [line for line in lines if line.strip()]
    lines = [line for line in lines if not line.startswith("# ")] or lines
    fits = {mark: _fit(split_sample(lines, mark), len(lines)) for mark in _CANDIDATES}
    best = max(fits, key=fits.__getitem__)
    if fits[best]:
        return best
    rows = split_sample([line.strip() + "\n" for line in lines], " ")
    aligned = len(rows) > 1 and _fit(rows, len(lines)) > 1.8 and len(rows[0]) > 1
    return " " if aligned and any(map(looks_numeric, rows[1])) else ","


def split_sample(lines: list[str], separator: str) -> list[list[str]]:
    rows: list[list[str]] = []
    with suppress(csv.Error):  # The rows so far are enough to judge by; the full parse reports the fault.
        rows.extend(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    return rows


def _fit(rows: list[list[str]], lines: int) -> float:
    """The share of lines that the mark splits, plus the share that it splits alike; 0 if it is incidental."""
    split = [row for row in rows if len(row) > 1]
    if not split or (len(split) < len(rows) / 2 and not all(len(row) > 1 for row in rows[-2:])):
        return 0
    [(usual, alike)] = Counter(map(len, split)).most_common(1)
    # A wrong mark can open a quote that swallows lines, so a cell's further lines count only in usual rows.
    further = sum("".join(row).count("\n") for row in split if len(row) == usual) if alike > 1 else 0
    return (len(split) + alike + 2 * further) / lines
