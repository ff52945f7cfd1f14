"""What is kept of one column's groups: figures for each group, never which row is in which."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import pandas as pd

from fsmetrics.arrays import Floats

FIGURES = ("base_rate", "predicted_rate", "recall", "false_alarm_rate", "auc", "cal")
GAPS = ("recall", "false_alarm_rate", "abroca")
ERROR_FIGURES, ERROR_GAPS = ("mean", "predicted_mean", "bias", "mae", "rmse"), ("bias", "mae")
"""In their place, for marks and levels."""
LEVEL = 0.05


@dataclass(frozen=True)
class GroupsRecord:
    by: str
    names: tuple[str, ...]
    rows: tuple[int, ...]
    students: tuple[int, ...]
    note: str
    permutations: int
    is_binary: bool = True

    @property
    def figures(self) -> tuple[str, ...]:
        return FIGURES if self.is_binary else ERROR_FIGURES

    @property
    def gaps(self) -> tuple[str, ...]:
        return GAPS if self.is_binary else ERROR_GAPS

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.names)), 2))


@dataclass(frozen=True)
class SlicedArrays:
    """CHOICE stands for the models' axes after the repeat. An array without repeats holds the mean over them."""

    figures: Floats
    """Repeats by CHOICE by groups by FIGURES by (value, low, high)."""
    curves: Floats
    """CHOICE by groups by equal strips of the false-alarm rate: the mean recall in each."""
    gaps: Floats
    """Repeats by CHOICE by GAPS: the largest between any two groups."""
    gap_draws: Floats
    """A bootstrap's draws by CHOICE by GAPS."""
    gap_tests: Floats
    """CHOICE by GAPS by (the interval's margin, chance, p)."""
    pair_tests: Floats
    """CHOICE by GAPS by pairs by (gap, p). This p allows for every choice, measure and pair."""
    findable: Floats
    """GAPS by pairs: the gap beyond which that p is at most LEVEL."""


@dataclass(frozen=True)
class Sliced:
    record: GroupsRecord
    arrays: SlicedArrays
    baselines: SlicedArrays | None = None
    """The same with the baselines in the classifiers' place, and one metric. An earlier run lacks them."""

    def of_choices(self, kept: Sequence[Sequence[int]]) -> "Sliced":
        """These places along each of CHOICE's axes. The tests still allow for all that was looked at."""
        arrays, choices = self.arrays, np.ix_(*kept)
        parts = {name: getattr(arrays, name)[choices] for name in ("curves", "gap_tests", "pair_tests")}
        parts |= {name: getattr(arrays, name)[:, *choices] for name in ("figures", "gaps", "gap_draws")}
        return Sliced(self.record, replace(arrays, **parts))


def groups_table(columns: Sequence[Sliced], keys: pd.DataFrame) -> pd.DataFrame:
    """The rows of groups.csv. `keys` has a row for each repeat and choice, in the arrays' order."""
    names = columns[0].record.figures if columns else FIGURES
    ends = [f"{name}_{end}" for name in names for end in ("low", "high")]
    tables = []
    for sliced in columns:
        record, figures = sliced.record, sliced.arrays.figures.reshape(-1, len(names), 3)
        groups = {"by": record.by, "group": record.names, "rows": record.rows, "students": record.students}
        table = keys.merge(pd.DataFrame(groups), how="cross")
        table[list(names)] = figures[..., 0]
        table[ends] = figures[..., 1:].reshape(-1, len(ends))
        tables.append(table)
    return _stacked(tables, [*keys, "by", "group", "rows", *names, "students", *ends])


def gaps_table(columns: Sequence[Sliced], choices: pd.DataFrame) -> pd.DataFrame:
    """The rows of gaps.csv. `choices` has a row for each choice, in the arrays' order."""
    tables = []
    for sliced in columns:
        arrays = sliced.arrays
        gap, (margin, chance, p) = arrays.gaps.mean(axis=0).ravel(), arrays.gap_tests.reshape(-1, 3).T
        adjusted = np.fmin.reduce(arrays.pair_tests[..., 1], axis=-1, initial=np.nan).ravel()
        table = choices.merge(
            pd.DataFrame({"by": sliced.record.by, "measure": sliced.record.gaps}), how="cross"
        )
        low, high = (
            (gap - margin).clip(min=0),
            (gap + margin).clip(max=1 if sliced.record.is_binary else np.inf),
        )
        tables.append(table.assign(gap=gap, low=low, high=high, chance=chance, p=p, p_adjusted=adjusted))
    return _stacked(tables, [*choices, "by", "measure", "gap", "low", "high", "chance", "p", "p_adjusted"])


def _stacked(tables: list[pd.DataFrame], columns: list[str]) -> pd.DataFrame:
    filled = [table[columns] for table in tables if len(table)]
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame(columns=columns)
