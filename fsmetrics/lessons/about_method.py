"""Lessons on how a study is set up."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from fsmetrics.lessons.lesson import (
    Control,
    Lesson,
    LessonAnswer,
    auc_of,
    base_rate_control,
    compared,
    lesson_settings,
)
from fsmetrics.recipe.record import Recipe
from fsmetrics.reporting.charts.basic import PALE_BLUE, bar_chart
from fsmetrics.reporting.charts.style import ACCENT
from fsmetrics.reporting.views.probabilities import Panel, calibration_panels
from fsmetrics.reporting.views.view import View
from fsmetrics.results.run import Run
from fsmetrics.scoring.decision_rule import AT_BASE_RATE
from fsmetrics.tables.options import Roles
from fsmetrics.tables.simulation import SimulatedClass

_BY_AUC = lesson_settings(("logreg",), ("auc",), ("micro",), repeats=1)
_SAME_PROBABILITY = 0.03


def _two_splits(student_effect: float, seed: int) -> list[Recipe]:
    design = SimulatedClass(
        100, 6, features=5, useful=2, base_rate=0.4, signal=1.0, student_effect=student_effect, seed=seed
    )
    by_student = Recipe.simulated(design, replace(_BY_AUC, classifiers=("rf",), patience=2, seed=seed))
    return [
        replace(by_student, roles=Roles("label", exclude=("student",), independent_rows=True)),
        by_student,
    ]


def _leak(runs: Sequence[Run], value: float) -> LessonAnswer:
    by_row, by_student = map(auc_of, runs)
    gap, answer = by_row - by_student, compared(by_row, by_student)
    moral = (
        "This is a leak. With a student in both sets, the forest can recognise the student instead "
        "of learning the pattern. "
        f"That adds {gap:.2f} of AUC that next year's class won't give. Always name the student column."
        if answer == 2
        else "The scores are nearly the same: a student's rows aren't alike enough for the forest to make "
        "much of a leak. You can't know that beforehand, so always name the student column."
    )
    if by_student < 0.5:
        moral += " An AUC below 0.5 is sampling variation: rows so alike count as only 100 cases."
    table = pd.DataFrame({"folds": ["Split by row", "Split by student"], "auc": [by_row, by_student]})
    sentence = (
        f"Split by row, the forest scores an AUC of {by_row:.2f}. On students it has never seen, "
        f"it scores {by_student:.2f}."
    )
    chart = bar_chart(
        table.set_index("folds"),
        {"auc": PALE_BLUE},
        "AUC on the test rows",
        number_format=".2f",
        line=(0.5, "Chance"),
    )
    return LessonAnswer(View("lesson-leak", "Splitting by row", sentence, chart, table), answer, moral)


LEAK = Lesson(
    "Splitting by row",
    "Each student has six rows, with a likeness of {} (0 means no more alike than strangers). We split the rows at "
    "random, so a student can be in both training and test sets. Beside a split by student, how "
    "does the test score look?",
    ("Worse", "About the same", "Better"),
    Control("Likeness of a student's rows", (0, 1, 2, 3, 5), 3),
    _two_splits,
    _leak,
)

_TREATMENTS = {"none": "No SMOTE", "smote": "SMOTE", "smote-corrected": "Corrected"}


def _three_treatments(base_rate: float, seed: int) -> list[Recipe]:
    design = SimulatedClass(students=1500, features=6, base_rate=base_rate, seed=seed)
    return [
        Recipe.simulated(design, replace(_BY_AUC, imbalance=name, threshold=AT_BASE_RATE, seed=seed))
        for name in _TREATMENTS
    ]


def _miscalibration(runs: Sequence[Run], value: float) -> LessonAnswer:
    cals, labels = [run.summary["cal"].item() for run in runs], runs[0].arrays.labels
    means = [run.arrays.probabilities.mean() for run in runs]
    panels = [
        Panel(f"<b>{title}</b>", ACCENT, run.arrays.probabilities.reshape(1, -1))
        for title, run in zip(_TREATMENTS.values(), runs, strict=True)
    ]
    sentence = (
        f"After SMOTE, the model's mean probability is {means[1]:.0%}. Its CAL is "
        f"{cals[1]:.3f}, against {cals[0]:.3f} without SMOTE and {cals[2]:.3f} once corrected."
    )
    answer = int(np.digitize(means[1] - labels.mean(), [-_SAME_PROBABILITY, _SAME_PROBABILITY]))
    moral = (
        "The classes are about equal already, so SMOTE has next to nothing to add, and there is nothing to "
        "correct. Lower the base rate to see what it does to a rare class."
        if answer == 1
        else f"The model is trained as if half the class were at risk, and not {labels.mean():.0%}. To correct "
        f"this, multiply its odds by {100 * labels.mean():.0f}/{100 - 100 * labels.mean():.0f}: the mean probability "
        f"is then {means[2]:.0%}. With a threshold of {labels.mean():.0%}, the corrected model flags the same "
        "students as SMOTE's does at 50%. So by default fsmetrics "
        "skips SMOTE, and moves only the threshold."
    )
    table = pd.DataFrame({"treatment": list(_TREATMENTS.values()), "cal": cals, "mean_probability": means})
    chart = calibration_panels(labels, panels, runs[0].recipe.settings.window)
    return LessonAnswer(View("lesson-smote", "SMOTE", sentence, chart, table), answer, moral)


SMOTE = Lesson(
    "SMOTE",
    "{} of a class are at risk. SMOTE adds artificial students of the rarer kind until both kinds are equally common. "
    "How do the model's probabilities come out?",
    ("Too low", "About right", "Too high"),
    base_rate_control(0.1),
    _three_treatments,
    _miscalibration,
)
