"""One model's results by group, in a form that its file can keep."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from fsmetrics.results.groups.finding import gap_finding
from fsmetrics.results.groups.sliced import Sliced, groups_table
from fsmetrics.results.groups.slicing import slice_predictions
from fsmetrics.results.models.scores import Tested
from fsmetrics.tables.grouping import Grouping


@dataclass(frozen=True)
class GroupReport:
    by: str
    sentence: str
    remarks: tuple[str, ...]
    has_gap: bool
    figures: dict[str, list[Any]]
    """The columns of groups.csv from `group` on, as means over any repeats."""

    @classmethod
    def of(cls, sliced: Sliced) -> "GroupReport":
        finding, repeats = gap_finding(sliced), pd.DataFrame({"repeat": range(len(sliced.arrays.figures))})
        table = groups_table([sliced], repeats).drop(columns=["repeat", "by"])
        means = table.groupby("group", sort=False).mean().reset_index().astype({"rows": int, "students": int})
        figures = {str(name): column.tolist() for name, column in means.items()}
        return cls(
            sliced.record.by, finding.sentence(), tuple(finding.remarks()), bool(finding.found), figures
        )

    @property
    def table(self) -> pd.DataFrame:
        """A stored figure that is undefined comes back as None."""
        table = pd.DataFrame(self.figures)
        return table.astype(dict.fromkeys(table.columns.drop(["group", "rows", "students"]), float))


def sliced_by(tested: Tested, groupings: Sequence[Grouping], window: int, seed: int) -> list[Sliced]:
    predictions = tested.labels, tested.probabilities, tested.predicted, tested.students
    return [slice_predictions(*predictions, grouping, window, seed) for grouping in groupings]
