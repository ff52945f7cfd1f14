"""The data that discovery reads: a log and its outcome rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from fsmetrics.arrays import Ints
from fsmetrics.discovery.logs.columns import stacked_codes
from fsmetrics.discovery.logs.matching import Match
from fsmetrics.discovery.logs.timing import Attrition, Timing


@dataclass(frozen=True)
class Joined:
    """Without an outcome table, every log row is an outcome row."""

    log: pd.DataFrame
    """Every known log row, with the columns of its lookups and dates. Its index is the input's row number."""
    outcomes: pd.DataFrame
    """The outcome rows with their input's own columns. Its index is the row number in that input."""
    roster: pd.DataFrame
    """What the log would say of each outcome row, had it a log row: the student and the join's keys."""
    outcome_of_row: Ints
    """Each log row's position in `outcomes`, or -1."""
    outcome: pd.Series
    """The outcome of each outcome row; it may be missing."""
    student: str
    """The student column, as the log names it."""
    outcome_keys: tuple[str, ...]
    """The log's keys to a separate outcome table; none when the outcome is in the log."""
    from_dates: Mapping[str, tuple[str, ...]]
    """The columns made from dates, each with its dates."""
    matches: tuple[Match, ...]
    notes: tuple[str, ...]
    timing: Timing = field(default_factory=Timing)
    time: str | None = None
    """The column that the log was cut by."""
    attrition: Attrition = field(default_factory=Attrition)
    enrolled: pd.DataFrame | None = None
    """The whole outcome table, with those who had left or were dropped."""
    untimed: tuple[str, ...] = ()
    """Under an as-of time: the columns of lookups that are keyed by student, which the cut can't reach."""

    @property
    def students(self) -> pd.Series:
        """The student of each outcome row."""
        return self.roster[self.student]

    @property
    def labelled(self) -> Ints:
        """The positions of the outcome rows that have both an outcome and a student."""
        return np.flatnonzero(self.outcome.notna() & self.students.notna())

    @cached_property
    def inactive(self) -> Ints:
        """The positions of the outcome rows without a log row."""
        return np.flatnonzero(np.bincount(self.outcome_of_row + 1, minlength=len(self.outcomes) + 1)[1:] == 0)

    @property
    def account(self) -> list[str]:
        """What was cut, and who was left out or kept, in sentences."""
        return self.attrition.sentences(self.timing, self.time)

    def take(self, positions: Ints) -> "Joined":
        """These outcome rows with their log rows, and their students' rows that have no outcome."""
        renumbered = np.full(len(self.outcomes) + 1, -1)
        renumbered[positions] = np.arange(len(positions))
        outcome_of_row = renumbered[self.outcome_of_row]
        no_outcome = np.append(self.outcome.isna(), True)[self.outcome_of_row]
        chosen = outcome_of_row >= 0
        if no_outcome.any():
            students = stacked_codes(self.log[self.student], self.students.iloc[positions])[0]
            chosen |= no_outcome & np.isin(students[: len(self.log)], students[len(self.log) :])
        return replace(
            self,
            log=self.log[chosen],
            outcomes=self.outcomes.iloc[positions],
            roster=self.roster.iloc[positions],
            outcome_of_row=outcome_of_row[chosen],
            outcome=self.outcome.iloc[positions],
        )
