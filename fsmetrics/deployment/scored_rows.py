"""The list to act on: its rows, and those that could not be scored."""

from dataclasses import dataclass

import pandas as pd

from fsmetrics.errors import counted, joined, listed
from fsmetrics.scoring.outcome import BINARY, Outcome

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
            f"Scored {counted(scored, 'row')}, and flagged {len(flagged):,}{whose}. The mean probability "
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
