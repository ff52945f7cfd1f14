"""The run that users hold."""

from functools import cached_property

import pandas as pd

from fsmetrics.records import Document
from fsmetrics.results.features import effects_table
from fsmetrics.results.recommendation.decision import Decision, decision_of
from fsmetrics.results.recommendation.leaderboard import Leaderboard
from fsmetrics.results.run import Run


class DecidedRun(Run):
    """The result of `compare_metrics` or `load_run`: a run, with what the analyses above it make of it."""

    @cached_property
    def decision(self) -> Decision:
        return decision_of(self)

    @property
    def leaderboard(self) -> pd.DataFrame:
        return Leaderboard(self).table.reset_index(drop=True)

    @property
    def verdict(self) -> Document:
        """What `verdict.json` holds."""
        return self.decision.document()

    @property
    def effects(self) -> pd.DataFrame:
        return effects_table(self)
