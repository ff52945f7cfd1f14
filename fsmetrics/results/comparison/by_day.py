"""One study on several as-of days."""

from collections.abc import Iterable
from datetime import datetime

import pandas as pd

from fsmetrics.discovery.logs.timing import as_point
from fsmetrics.recipe.record import Recipe
from fsmetrics.results.recommendation.leaderboard import Leaderboard
from fsmetrics.results.run import Run
from fsmetrics.results.uncertainty.spread import measured_score


def as_of(recipe: Recipe) -> str | None:
    return recipe.discovery.as_of if recipe.discovery else None


class ByDay:
    """Runs that differ only in their as-of time."""

    def __init__(self, runs: Iterable[Run]) -> None:
        by_time = {str(as_of(run.recipe)): run for run in runs}
        self.runs: dict[str, Run] = {time: by_time[time] for time in sorted(by_time, key=as_point)}
        """By as-of time, the earliest first."""

    @property
    def points(self) -> list[float | datetime]:
        return list(map(as_point, self.runs))

    @property
    def table(self) -> pd.DataFrame:
        """Each day's leaderboard."""
        return self._stacked(Leaderboard(run).table for run in self.runs.values())

    def scores(self, scorer: str) -> pd.DataFrame:
        """Each selection metric's score on each day, averaged over classifiers and averagings."""
        return self._stacked(measured_score(run, scorer).table(scorer) for run in self.runs.values())

    def _stacked(self, tables: Iterable[pd.DataFrame]) -> pd.DataFrame:
        days = [(time, run.record.rows) for time, run in self.runs.items()]
        stacked = pd.concat(list(tables), keys=days, names=["as_of", "rows"])
        return stacked.reset_index(["as_of", "rows"]).reset_index(drop=True)
