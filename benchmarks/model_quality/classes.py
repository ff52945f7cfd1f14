"""Training classes of a given size and base rate from real tables, each with fresh students to test on."""

from collections.abc import Iterator
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.atlas.tables import real_tables
from fsmetrics.tables.dataset import make_dataset
from fsmetrics.tables.reading import table_from_frame

REPORTED = (
    *("dropout", "oulad", "wellbeing", "college-distance", "hsb82", "star", "bdf", "london-exam", "scots"),
    *("math-placement", "catholic", "gpa2", "twoyear"),
)
"""The atlas's larger tables. The reference models were developed on others."""
RATES, SIZES = (0.25, 0.07), (150, 400, 2000)
MOST_TESTED = 3000


class Trial(NamedTuple):
    table: str
    rate: float
    size: int
    seed: int
    training: pd.DataFrame
    fresh: pd.DataFrame


@cache
def students_of(name: str) -> tuple[pd.DataFrame, np.ndarray]:
    """One row for each student, and an outcome that is higher for the positive."""
    source = next(table for table in real_tables(10**6) if table.name == name)
    frame, roles = source.load(), source.roles
    table = table_from_frame(frame.drop_duplicates(roles.student) if roles.student else frame)
    dataset = make_dataset(table, roles)
    marks = table.frame[roles.label][dataset.rows]
    return dataset.columns, -marks.to_numpy() if roles.split == "median" else 1.0 * dataset.labels


def labelled(
    columns: pd.DataFrame, outcome: np.ndarray, rate: float, random: np.random.Generator
) -> pd.DataFrame:
    """The lowest marks are positive, as near to this rate as ties allow. Thinning one class then makes it exact."""
    cuts = np.unique(outcome)[:-1]
    labels = (
        outcome
        > cuts[np.abs(1 - np.sort(outcome).searchsorted(cuts, "right") / len(outcome) - rate).argmin()]
    )
    total = min(labels.sum() / rate, (~labels).sum() / (1 - rate))
    kept = [
        random.permutation(np.flatnonzero(side))[: round(share * total)]
        for side, share in ((labels, rate), (~labels, 1 - rate))
    ]
    return columns.assign(at_risk=1 * labels).iloc[random.permutation(np.concatenate(kept))]


def trials(name: str, seeds: int, fewest_tested: int = 500, students=students_of) -> Iterator[Trial]:
    for rate, size, seed in product(RATES, SIZES, range(seeds)):
        table = labelled(*students(name), rate, np.random.default_rng([seed, size]))
        if len(table) >= size + fewest_tested:
            yield Trial(name, rate, size, seed, table[:size], table[size : size + MOST_TESTED])
