"""The list to act on: its rows, and why a row's score is high, in plain words."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fsmetrics.arrays import Floats
from fsmetrics.deployment.saved import SavedModel
from fsmetrics.deployment.summaries import measures
from fsmetrics.errors import counted, joined, listed
from fsmetrics.scoring.outcome import BINARY, Outcome
from fsmetrics.tables.features import feature_matrix

MOST_NAMED = 30
"""In a warning. The table of unscored rows names them all."""


@dataclass(frozen=True)
class ScoredRows:
    table: pd.DataFrame
    """In the file's order; docs/models.md lists the columns."""
    unscored: pd.DataFrame
    drift: pd.DataFrame
    explanation: str
    """Who is flagged, and what a rank means."""
    doubts: list[str]
    notes: list[str]
    base_rate: float
    """In training."""
    outcome: Outcome = BINARY
    distrust: str = ""
    """It comes before anything else that is said of the list."""

    @property
    def warnings(self) -> list[str]:
        return [*unscored_warnings(self.unscored), *self.doubts]

    @property
    def sentence(self) -> str:
        table = self.table
        if not self.outcome.is_binary:
            said, opening = table["prediction"], f"Scored {counted(int(table['prediction'].count()), 'row')}."
            if self.outcome.levels:
                counts = (f"'{name}' for {(said == name).sum():,}" for name in self.outcome.levels)
                return f"{opening} The predicted level is {joined(counts)}."
            return (
                f"{opening} The mean prediction is {said.mean():.4g}, against a mean of "
                f"{self.base_rate:.4g} in training."
            )
        flagged, scored = table[table["predicted"].fillna(0) == 1], int(table["probability"].count())
        students = flagged["student"].nunique() if "student" in table else len(flagged)
        repeats = "student" in table and students < flagged["student"].count()
        whose = f", which belong to {counted(students, 'student')}" if repeats else ""
        return (
            f"Scored {counted(scored, 'row')}, and predicted {len(flagged):,} positive{whose}. The mean probability "
            f"is {table['probability'].mean():.3f}, against a base rate of {self.base_rate:.3f} in training."
        )


def unscored_warnings(unscored: pd.DataFrame) -> list[str]:
    warnings = []
    for why, rows in unscored.groupby("why", sort=False):
        names = "line " + rows["line"].astype("str") if "line" in rows else "row " + rows["row"].astype("str")
        if "student" in rows:
            names = rows["student"].fillna(names)
        warnings.append(f"Did not score {counted(len(rows), 'row')} with {why}: {listed(names, MOST_NAMED)}.")
    return warnings


REASONS = ("reason_1", "reason_2", "reason_3")
_ROWS_AT_ONCE = 50_000


def reasons_for(saved: SavedModel, columns: pd.DataFrame, sides: Floats) -> dict[str, pd.Series]:
    """The columns that raise a row's score most if its side is 1, or lower it most if -1. With 0 it gets none."""
    texts = np.full((len(REASONS), len(columns)), "", object)
    rows, names = np.flatnonzero(sides), list(saved.summaries)
    for start in range(0, len(rows) if names else 0, _ROWS_AT_ONCE):
        batch = rows[start : start + _ROWS_AT_ONCE]
        own = columns.iloc[batch]
        drops = sides[batch] * _drops(saved, feature_matrix(own, saved.model.features))
        for place, largest in enumerate(np.argsort(-drops, axis=0, kind="stable")[: len(REASONS)]):
            for number, name in enumerate(names):
                holds = (largest == number) & (drops[number] > 0)
                texts[place, batch[holds]] = _sentences(saved, name, own[name][holds])
    return {name: pd.Series(cells, dtype="str") for name, cells in zip(REASONS, texts, strict=True)}


def _drops(saved: SavedModel, matrix: Floats) -> Floats:
    """Columns by rows: how far the probability falls once that column is made typical."""
    model = saved.model
    own, drops = model.unrounded(matrix), np.zeros((len(saved.summaries), len(matrix)))
    for number, (name, summary) in enumerate(saved.summaries.items()):
        typical = matrix.copy()
        for position, feature in enumerate(model.features):
            if feature.column == name:
                is_level = feature.kind == "level"
                median = model.scaling.medians[position]
                typical[:, position] = feature.level == summary.commonest if is_level else median
        changed = (typical != matrix).any(axis=1)
        if changed.any():
            drops[number, changed] = own[changed] - model.unrounded(typical[changed])
    return drops


def _sentences(saved: SavedModel, name: str, values: pd.Series) -> np.ndarray:
    summary, title = saved.summaries[name], saved.titles[name]
    if summary.kind == "level":
        codes, levels = pd.factorize(values.fillna("blank"))
        own, typical = list(levels), summary.commonest or "blank"
    else:
        codes, numbers = pd.factorize(measures(values, summary.kind))
        own, typical = (
            [*map(summary.text, numbers.tolist()), "blank"],
            summary.text(summary.quantiles["median"]),
        )
    link = " is" if title == name else ":"
    return np.array([f"{title}{link} {text} (typical: {typical})" for text in own], object)[codes]
