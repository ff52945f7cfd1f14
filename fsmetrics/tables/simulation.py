"""A simulated class, whose useful features are known."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf
from typing import Any

import numpy as np
import pandas as pd

from fsmetrics.arrays import Floats
from fsmetrics.errors import InputError
from fsmetrics.spec import check_numbers, setting
from fsmetrics.tables.features import MOST_CELLS

_RARE_BEYOND = 1.55
"""About 6% of a standard normal lies beyond this."""


@dataclass(frozen=True)
class SimulatedClass:
    students: int = setting(300, "Class", "How many.", bounds=(1, inf))
    rows_per_student: int = setting(1, "Class", "How many.", bounds=(1, inf))
    features: int = setting(15, "Features", "In all; the rest are noise.", bounds=(1, inf))
    useful: int = setting(4, "Features", "Features that drive the label.", bounds=(0, inf))
    redundant: int = setting(0, "Features", "Noisy copies of useful features.", bounds=(0, inf))
    base_rate: float = setting(0.3, "Class", "The share of positive rows.")
    signal: float = setting(1.5, "Features", "The useful features' strength, in log odds.", bounds=(0, inf))
    student_effect: float = setting(0.5, "Class", "How alike a student's rows are.", bounds=(0, inf))
    seed: int = setting(0, "Class", "The same seed gives the same class.", bounds=(0, inf))
    yes_no: float = setting(0.0, "Features", "The share that are lopsided yes/no answers.", bounds=(0, 1))

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> "SimulatedClass":
        """With no more useful features than features, unless it asks for them."""
        return cls(**{"useful": min(cls.useful, given.get("features", cls.features)), **given})

    def __post_init__(self) -> None:
        check_numbers(self)
        if not 0 < self.base_rate < 1:
            raise InputError(f"The base rate is {self.base_rate}. Give a share between 0 and 1, such as 0.3.")
        if self.useful + self.redundant > self.features:
            raise InputError(
                f"{self.useful} useful and {self.redundant} redundant features don't fit in {self.features} "
                "features. Ask for more features, or fewer useful ones."
            )
        if self.redundant and not self.useful:
            raise InputError("A redundant feature copies a useful one. Ask for at least one useful feature.")
        if self.students * self.rows_per_student * self.features > MOST_CELLS:
            raise InputError(f"That is over {MOST_CELLS:,} values. Ask for fewer students, rows or features.")


def simulate(design: SimulatedClass) -> pd.DataFrame:
    """Columns `student` and `label`, then the features in a random order, so that ties favour no kind."""
    random = np.random.default_rng(design.seed)
    student = np.arange(design.students).repeat(design.rows_per_student)

    def trait() -> Floats:
        return design.student_effect * random.normal(size=design.students)[student]

    def measure() -> Floats:
        return (trait() + random.normal(size=len(student))) / np.hypot(1, design.student_effect)

    useful = [measure() for _ in range(design.useful)]
    risk = (
        design.signal * sum(useful) / np.sqrt(max(1, design.useful))
        + trait()
        + random.logistic(size=len(student))
    )
    columns = {f"useful_{number}": values for number, values in enumerate(useful, 1)}
    for number in range(design.redundant):
        columns[f"redundant_{number + 1}"] = 0.8 * useful[number % design.useful] + 0.6 * measure()
    for number in range(design.features - len(columns)):
        columns[f"noise_{number + 1}"] = measure()
    label = risk.argsort().argsort() >= len(student) - round(design.base_rate * len(student))
    for number, name in enumerate(columns):
        # Spread over the kinds. Every other one marks the low end, so that a yes can be good or bad news.
        if (turn := int((number + 1) * design.yes_no)) > int(number * design.yes_no):
            columns[name] = ((-1) ** turn * columns[name] > _RARE_BEYOND).astype(np.float64)
    features = {str(name): columns[name].round(4) for name in random.permutation(list(columns))}
    return pd.DataFrame({"student": student + 1, "label": label.astype(np.int64), **features})
