"""Values that don't fit a column of numbers or dates: whether they are slips, and what to do about them."""

import re
from dataclasses import dataclass

import numpy as np

from fsmetrics.errors import Remedy, listed
from fsmetrics.tables.reading.cells import TextColumn, shortened

_MOST_NAMED = 8
_LONGEST_MARK = 4
_SEVERAL = re.compile(r"-?[\d.]+(?:(~+|\|+|;|, (?=\d))\s*-?[\d.]+)+")


def are_slips(cells: TextColumn, recognised: np.ndarray) -> bool:
    """Whether the other values are slips in a column of numbers or dates, not levels such as 'K' or '4+'."""
    counts = cells.counts()
    good, bad = counts[recognised].sum(), counts[~recognised].sum()
    few_words = (~recognised).sum() <= 3 and recognised.sum() > 20
    return bool(good > bad and (bad <= max(2, 0.05 * (good + bad)) or few_words))


@dataclass(frozen=True)
class Strays:
    """The first few distinct values that don't fit, and how many there are."""

    words: tuple[str, ...]
    count: int

    @classmethod
    def among(cls, cells: TextColumn, recognised: np.ndarray) -> "Strays":
        others = cells.values.filter(~recognised)
        return cls(tuple(others[:_MOST_NAMED].to_pylist()), len(others))

    @property
    def joining_mark(self) -> str | None:
        """What joins the numbers, if cells hold several."""
        return next(
            (found[1].strip() for word in self.words if (found := _SEVERAL.fullmatch(word[:99]))), None
        )

    def named(self, start: int = 0) -> str:
        rest = f" and {self.count - len(self.words):,} more" if self.count > len(self.words) else ""
        return listed(map(shortened, self.words[start:])) + rest

    @property
    def in_brief(self) -> str:
        """For a note, which travels with a run. Many different values may be ids or comments, and aren't quoted."""
        if self.count == len(self.words):
            return self.named()
        example = f", such as '{self.words[0]}'" if len(self.words[0]) <= _LONGEST_MARK else ""
        return f"{self.count:,} other values{example}"

    @property
    def advice(self) -> str:
        if mark := self.joining_mark:
            return f"Some cells hold several values. To keep the first of each, set 'keep first' to '{mark}'."
        return "If there is no value in such cells, list those spellings as missing values."

    @property
    def remedies(self) -> list[Remedy]:
        if mark := self.joining_mark:
            return [Remedy("keep_first", mark, f"Keep the first of the values joined by '{mark}'")]
        if self.count > len(self.words):
            return []
        return [Remedy("missing", self.words, f"Read {self.named()} as missing")]
