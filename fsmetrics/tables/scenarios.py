"""Made-up tables: a simulated class and, for the lessons, two groups, a term's log and marks."""

from collections.abc import Callable
from statistics import NormalDist

import numpy as np
import pandas as pd

from fsmetrics.arrays import Floats
from fsmetrics.tables.simulation import SimulatedClass

BEST_ACCURACY = 0.8
GROUP_SIZE = 1500
ON_CAMPUS_RATE = 0.4
WEEKS = 12
ILL_SHARE = 0.03
_LOG_STUDENTS = 300


def _separation(base_rate: float) -> float:
    """The distance between two unit normals at which the best possible rule has BEST_ACCURACY."""
    distances, normal = np.linspace(0.05, 3, 600), np.vectorize(NormalDist().cdf)
    shift = np.log(base_rate / (1 - base_rate)) / distances
    accuracy = base_rate * normal(distances / 2 + shift) + (1 - base_rate) * normal(distances / 2 - shift)
    return float(distances[np.abs(accuracy - BEST_ACCURACY).argmin()])


def two_groups(seed: int, base_rate: float) -> pd.DataFrame:
    """The online group has this base rate. `signs` is a student's true log odds, so one model suits both groups."""
    random, groups = np.random.default_rng(seed), []
    for name, rate in (("On campus", ON_CAMPUS_RATE), ("Online", base_rate)):
        at_risk, distance = np.arange(GROUP_SIZE) < round(rate * GROUP_SIZE), _separation(rate)
        evidence = random.normal(distance * (at_risk - 0.5))
        signs = np.log(rate / (1 - rate)) + distance * evidence
        groups.append(pd.DataFrame({"group": name, "signs": signs.round(4), "label": at_risk.astype(int)}))
    return pd.concat(groups, ignore_index=True)


def term_grades(seed: int) -> pd.DataFrame:
    fails = np.random.default_rng(seed).permutation(_LOG_STUDENTS) < 0.3 * _LOG_STUDENTS
    return pd.DataFrame({"student": np.arange(1, _LOG_STUDENTS + 1), "label": fails.astype(int)})


def term_log(seed: int) -> pd.DataFrame:
    """A row for each student and week. Those who will fail start a little quieter, and fade as the term goes on."""
    random, fails = np.random.default_rng([seed, 1]), term_grades(seed)["label"].to_numpy()[:, None]
    weeks = np.arange(1, WEEKS + 1)
    habit = random.normal(3, 0.4, (_LOG_STUDENTS, 1))
    fading = 0.2 + 1.5 * (weeks / WEEKS) ** 2
    clicks = random.poisson(np.exp(habit - fails * fading + random.normal(0, 0.3, (_LOG_STUDENTS, WEEKS))))
    student, week = np.indices(clicks.shape).reshape(2, -1) + 1
    return pd.DataFrame({"student": student, "week": week, "clicks": clicks.ravel()})


def exam_marks(seed: int, fall: float) -> pd.DataFrame:
    """Homework moves everyone's mark a little. The few who fell ill lose many points."""
    random, students = np.random.default_rng(seed), 1000
    homework, was_ill = random.normal(size=students), np.arange(students) < ILL_SHARE * students
    marks = 72 + 7 * homework - fall * was_ill + random.normal(0, 3, students)
    return pd.DataFrame(
        {"homework": homework.round(3), "illness": was_ill.astype(int), "label": marks.round(1)}
    )


SCENARIOS: dict[str, Callable[..., pd.DataFrame]] = {
    "two-groups": two_groups,
    "term-grades": term_grades,
    "term-log": term_log,
    "exam-marks": exam_marks,
}


_RARE_BEYOND = 1.55
"""About 6% of a standard normal lies beyond this."""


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
