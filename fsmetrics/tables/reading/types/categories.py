"""Columns of words: whether they are categories or free text, and which spellings mean the same."""

import re
import unicodedata
from collections.abc import Sequence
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


def _key(text: str) -> str:
    folded = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    return re.sub(r"(?<=[^\W\d]{2})\.$", "", folded)


def merge_spellings(cells: TextColumn, known: Sequence[str] = ()) -> Merge:
    """A `known` spelling stays as it is, and counts as the commonest."""
    spellings = cells.values.to_pylist() if len(cells.values) <= _MOST_SPELLINGS else []
    keys = list(map(_key, spellings))
    commonest = {_key(level): level for level in known}
    nearest = {level.casefold(): level for level in known} | {level: level for level in known}
    levels = len({*keys, *commonest})
    if not keys or (levels == len(keys) and not known):
        return Merge(cells, [], [])
    changed: list[tuple[str, str]] = []
    kept_apart: list[tuple[str, str]] = []
    for position in np.argsort(-cells.counts(), kind="stable"):
        key, spelling = keys[position], spellings[position]
        usual = (
            nearest.get(spelling) or nearest.get(spelling.casefold()) or commonest.setdefault(key, spelling)
        )
        if usual != spelling and levels > _MOST_CODED_LEVELS and any(map(str.isdigit, key)):
            kept_apart.append((spelling, usual))
        elif usual != spelling:
            changed.append((spelling, usual))
            spellings[position] = usual
    return Merge(cells.respelled(pa.array(spellings, pa.string())), changed, kept_apart)
