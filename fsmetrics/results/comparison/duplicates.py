"""Which rows of a comparison are the same data again. A data set that counts twice overstates the evidence."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from fsmetrics.results.run import Run
from fsmetrics.tables.sources import DATA_FRAME

_SAME_RATE, _CLOSE_RATE = 5e-4, 0.02
"""Published base rates have three decimals."""


@dataclass(frozen=True)
class Repeat:
    name: str
    earlier: str
    likeness: str = ""
    """What the two share, if that only makes a repeat likely."""

    @property
    def is_certain(self) -> bool:
        return not self.likeness

    @property
    def note(self) -> str:
        if self.is_certain:
            return (
                f"'{self.name}' has the same data as '{self.earlier}'. "
                "It is shown, but left out of the means and the test."
            )
        return (
            f"'{self.name}' is likely a repeat of '{self.earlier}': they have {self.likeness}. "
            "Both count. If they are the same students, leave one out."
        )


def find_repeats(runs: Mapping[str, Run], published: pd.DataFrame | None) -> list[Repeat]:
    """A run repeats an earlier run, and a published data set repeats any run."""
    repeats: list[Repeat] = []
    counted: dict[str, Run] = {}
    for name, run in runs.items():
        found = _surest(name, {earlier: _likeness(run, other) for earlier, other in counted.items()})
        repeats += found
        if not any(repeat.is_certain for repeat in found):
            counted[name] = run
    rows = () if published is None else published.drop_duplicates("dataset").itertuples()
    likenesses = {
        row.dataset: {n: _published_likeness(row, n, run) for n, run in counted.items()} for row in rows
    }
    # A run that surely is one published data set is no other, however alike the two are.
    known = {name for own in likenesses.values() for name, likeness in own.items() if likeness == ""}
    for dataset, own in likenesses.items():
        repeats += _surest(
            dataset, {name: like for name, like in own.items() if like == "" or name not in known}
        )
    return repeats


def _surest(name: str, likenesses: Mapping[str, str | None]) -> list[Repeat]:
    found = [
        Repeat(name, earlier, likeness) for earlier, likeness in likenesses.items() if likeness is not None
    ]
    return sorted(found, key=lambda repeat: not repeat.is_certain)[:1]


def _likeness(run: Run, other: Run) -> str | None:
    """Empty for the same rows and labels, and None for no likeness."""
    if all(
        np.array_equal(getattr(run.arrays, name), getattr(other.arrays, name)) for name in ("rows", "labels")
    ):
        return ""
    if (run.tested_rows, run.base_rate) == (other.tested_rows, other.base_rate):
        return "the same number of rows and the same base rate"
    same_file = run.recipe.source.name == other.recipe.source.name != DATA_FRAME.name
    return (
        "the same file name and number of students"
        if same_file and run.record.students == other.record.students
        else None
    )


def _published_likeness(row: pd.Series, name: str, run: Run) -> str | None:
    gap, same_features = abs(row.base_rate - run.base_rate), row.features == len(run.features)
    word = re.escape(row.dataset.split()[0])
    is_named = re.search(rf"(?<![a-z]){word}(?![a-z])", f"{name} {run.recipe.source.name}".lower())
    if gap < _SAME_RATE:
        return "" if same_features or is_named else "the same base rate"
    if is_named:
        return "a like name"
    return (
        "the same number of features, and nearly the same base rate"
        if same_features and gap < _CLOSE_RATE
        else None
    )
