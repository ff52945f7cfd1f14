"""Columns of words: whether they are categories or free text, and which spellings mean the same."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fsmetrics.tables.reading.cells import TextColumn

# Among more levels than this, those with digits may be ids, in which letter case matters.
_MOST_CODED_LEVELS = 50
_MOST_SPELLINGS = 10_000
_ALWAYS_FEW = 20
_PROSE_LENGTH = 40


def kind_of_words(cells: TextColumn) -> str:
    """'text' if values seldom repeat, as with ids, names and comments."""
    distinct, present = len(cells.values), int((cells.codes >= 0).sum())
    if distinct <= present / 2:
        return "category"
    prose = pc.mean(pc.utf8_length(cells.values)).as_py() > _PROSE_LENGTH
    return "text" if prose or distinct > _ALWAYS_FEW or distinct == present >= 10 else "category"


@dataclass(frozen=True)
class Merge:
    """Each pair is a spelling, and the commonest that differs from it only in case, spacing or a last full stop."""

    cells: TextColumn
    changed: list[tuple[str, str]]
    kept_apart: list[tuple[str, str]]


def merge_spellings(cells: TextColumn) -> Merge:
    spellings = cells.values.to_pylist() if len(cells.values) <= _MOST_SPELLINGS else []
    keys = [" ".join(unicodedata.normalize("NFKC", text).casefold().split()) for text in spellings]
    keys = [re.sub(r"(?<=[^\W\d]{2})\.$", "", key) for key in keys]
    levels = len(set(keys))
    if levels == len(keys):
        return Merge(cells, [], [])
    commonest: dict[str, str] = {}
    changed: list[tuple[str, str]] = []
    kept_apart: list[tuple[str, str]] = []
    for position in np.argsort(-cells.counts(), kind="stable"):
        key, spelling = keys[position], spellings[position]
        usual = commonest.setdefault(key, spelling)
        if usual != spelling and levels > _MOST_CODED_LEVELS and any(map(str.isdigit, key)):
            kept_apart.append((spelling, usual))
        elif usual != spelling:
            changed.append((spelling, usual))
            spellings[position] = usual
    return Merge(cells.respelled(pa.array(spellings, pa.string())), changed, kept_apart)
