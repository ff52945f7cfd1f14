"""The design of a simulated class, whose useful features are known."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import inf
from typing import Any

from fsmetrics.arrays import MOST_CELLS
from fsmetrics.errors import InputError
from fsmetrics.spec import check_numbers, setting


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
