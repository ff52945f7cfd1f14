"""Made-up tables for the lessons that a simulated class can't give: two groups, and a term's log."""

from collections.abc import Callable
from statistics import NormalDist

import numpy as np
import pandas as pd

BEST_ACCURACY = 0.8
GROUP_SIZE = 1500
ON_CAMPUS_RATE = 0.4
WEEKS = 12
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


SCENARIOS: dict[str, Callable[..., pd.DataFrame]] = {
    "two-groups": two_groups,
    "term-grades": term_grades,
    "term-log": term_log,
}
