"""Whether a column of text holds dates, numbers, points or durations, or just words."""

import re
from dataclasses import dataclass, replace

import numpy as np

from fsmetrics.errors import InputError, Remedy, listed
from fsmetrics.tables.options import CLOCKS
from fsmetrics.tables.reading.cells import TextColumn, matching, shortened
from fsmetrics.tables.reading.types.conventions import Conventions
from fsmetrics.tables.reading.types.dates import Moments, find_moments
from fsmetrics.tables.reading.types.numbers import INFINITY, Numerals, find_numerals, looks_like_ids
from fsmetrics.tables.reading.types.units import (
    VARIOUS_TOTALS,
    find_points,
    find_seconds,
    have_two_parts,
    marks_out_of,
    may_be_measures,
    quantity,
)

_MOST_NAMED = 8
_LONGEST_MARK = 4
_SEVERAL = re.compile(r"-?[\d.]+(?:(~+|\|+|;|, (?=\d))\s*-?[\d.]+)+")


def are_slips(cells: TextColumn, recognised: np.ndarray) -> bool:
    """Whether the other values are slips in a column of numbers or dates, not levels such as 'K' or '4+'."""
    counts = cells.counts()
    good, bad = counts[recognised].sum(), counts[~recognised].sum()
    few_words = (~recognised).sum() <= 3 and recognised.sum() > 20
    return bool(few_words or (good > bad and bad <= max(2, 0.05 * (good + bad))))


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


_UNDO = "To keep them as written, set the kind to category."
_CLOCK_ADVICE = "To read them as seconds, set the clock to h:mm or m:ss."
_CLOCK_REMEDIES = [
    Remedy("clock", clock, f"Read 12:30 as {units}")
    for clock, units in zip(CLOCKS, ("hours and minutes", "minutes and seconds"), strict=True)
]


class Recogniser:
    def __init__(self, conventions: Conventions) -> None:
        self.fault, self.options, self.assumptions = (
            conventions.fault,
            conventions.options,
            conventions.assumptions,
        )
        self.units = conventions.learnt.units

    def reading(
        self, name: str, cells: TextColumn, kind: str | None
    ) -> Numerals | Moments | np.ndarray | None:
        """How the values read as numbers, dates or seconds; None if they are words."""
        moments = None if kind == "number" else find_moments(cells.values)
        if moments and moments.recognised.all():
            return moments
        if moments and (kind or are_slips(cells, moments.recognised)):
            raise self._refusal(name, cells, moments.recognised, "date")
        numerals = find_numerals(cells.values, self.units.get(name, ""))
        recognised = numerals.recognised
        if not kind and recognised.any() and looks_like_ids(cells.values.filter(recognised)):
            what = "Digits with leading zeros or over 15 places were kept as ids"
            self.assumptions.add_retyped(name, what, "To calculate with them, set the kind to number.")
            return None
        if recognised.all():
            return numerals
        partly = {"Numbers": recognised} | ({"Dates": moments.recognised} if moments else {})
        may_measure = kind != "datetime" and may_be_measures(cells.values)
        if may_measure and (measured := self._measured(name, cells, kind, partly)) is not None:
            return measured
        infinite = recognised.any() and (recognised | matching(cells.values, INFINITY)).all()
        noun, found = max(partly.items(), key=lambda item: cells.counts()[item[1]].sum())
        if kind or infinite or are_slips(cells, recognised):
            expected = "date" if kind == "datetime" else "finite number" if infinite else "number"
            raise self._refusal(name, cells, found, expected)
        if cells.counts()[found].sum() >= 0.2 * (cells.codes >= 0).sum():
            strays = Strays.among(cells, found)
            what = f"{noun} are mixed with {self.assumptions.quoting(strays.in_brief)}, so all were read as words,"
            self.assumptions.add_retyped(name, what, strays.advice)
            self.assumptions.offer(strays.remedies)
        return None

    def _measured(
        self, name: str, cells: TextColumn, kind: str | None, partly: dict[str, np.ndarray]
    ) -> Numerals | np.ndarray | None:
        """Points or seconds, if all the values are. Otherwise `partly` learns which of them are."""
        points, totals = find_points(cells.values)
        if not points.null_count and (kind or marks_out_of(totals) != VARIOUS_TOTALS):
            what = f"{marks_out_of(totals).capitalize()} were read as their points"
            self.assumptions.add_retyped(name, what, _UNDO)
            return replace(find_numerals(points), totals=totals)
        if not points.null_count:
            what = "Values such as 7/10 have different totals, so they were read as words,"
            self.assumptions.add(
                name, what, "If they are marks, set the kind to number to take their points."
            )
            return None
        seconds = find_seconds(
            cells.values, self.options.clock, quantity(self.units.get(name, ""))[0] == "time"
        )
        is_time, two_parts = ~np.isnan(seconds), have_two_parts(cells.values)
        if is_time.all():
            self.assumptions.add_retyped(name, "Durations and times of day were read as seconds", _UNDO)
            return seconds
        if (is_time | two_parts).all():
            doubt = "may count hours or minutes"
            if kind:
                raise self.fault(
                    name, cells, two_parts, f"and such values {doubt}. {_CLOCK_ADVICE}", _CLOCK_REMEDIES
                )
            self.assumptions.add(
                name, f"Values such as 12:30 {doubt}, so they were read as words,", _CLOCK_ADVICE
            )
            self.assumptions.offer(_CLOCK_REMEDIES)
            return None
        partly.update(Marks=points.is_valid().to_numpy(zero_copy_only=False), Durations=is_time | two_parts)
        return None

    def _refusal(self, name: str, cells: TextColumn, recognised: np.ndarray, expected: str) -> InputError:
        strays = Strays.among(cells, recognised)
        also = f" (it also has {strays.named(1)})" if strays.count > 1 else ""
        remedy = "Correct it, list it as a missing value, or set the column's kind to category or text."
        problem = f"which is not a {expected}{also}. {strays.advice if strays.joining_mark else remedy}"
        return self.fault(name, cells, ~recognised, problem, strays.remedies)
