"""Folds that are the same on every as-of day, whoever has left by then."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from fsmetrics.arrays import Flags
from fsmetrics.discovery.logs.columns import level_codes
from fsmetrics.discovery.logs.joined import Joined
from fsmetrics.engine.cv.folds import assign_folds, check_folds, derived_seed
from fsmetrics.engine.cv.splitters import ByStudent, OuterSplit
from fsmetrics.tables.labels import binary_label


@dataclass(frozen=True)
class ByEnrolledStudent(ByStudent):
    """The outer folds are drawn over the whole outcome table, and then narrowed to the rows that remain."""

    joined: Joined

    def outer(self, repeat: int) -> list[OuterSplit]:
        dataset, joined, count = self.dataset, self.joined, self.settings.outer_folds
        student = dict(joined.matches[-1].pairs if joined.matches else ()).get(joined.student, joined.student)
        if joined.enrolled is None or student not in joined.enrolled:
            return super().outer(repeat)
        enrolled = joined.enrolled.dropna(subset=[student, str(joined.outcome.name)])
        students, outcomes = level_codes(enrolled[student])[0], enrolled[str(joined.outcome.name)]
        drawn = assign_folds(
            students, self._strata(outcomes), count, derived_seed(self.settings.seed, repeat)
        )
        folds = drawn[enrolled.index.get_indexer(pd.Index(dataset.rows))]
        check_folds(dataset.students, dataset.labels, folds, count, "outer")
        return [OuterSplit(np.flatnonzero(folds != n), np.flatnonzero(folds == n)) for n in range(count)]

    def _strata(self, outcomes: pd.Series) -> Flags:
        """The label, by a rule that doesn't depend on who remains."""
        roles = self.dataset.roles
        if roles.positive or roles.split is not None:
            return binary_label(outcomes, roles.positive, roles.split)[0]
        return level_codes(outcomes)[0] == 0
