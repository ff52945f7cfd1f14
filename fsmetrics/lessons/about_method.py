"""Lessons on how a study is set up."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from fsmetrics.engine.settings import Settings
from fsmetrics.engine.spec import StudySpec
from fsmetrics.errors import joined
from fsmetrics.lessons.lesson import BASE_RATES, Control, Lesson, LessonAnswer
from fsmetrics.reporting.charts.by_metric import metric_chart, metric_lines
from fsmetrics.reporting.charts.calibration import Panel, calibration_panels
from fsmetrics.reporting.charts.style import ACCENT
from fsmetrics.reporting.views.view import View
from fsmetrics.results.run import Run
from fsmetrics.results.spread import measured, measured_score
from fsmetrics.tables.roles import Roles
from fsmetrics.tables.simulation import SimulatedClass

_BY_AUC = Settings(("logreg",), ("auc",), ("micro",), repeats=1)


def _two_splits(student_effect: float, seed: int) -> list[StudySpec]:
    design = SimulatedClass(
        60, 10, features=8, useful=2, base_rate=0.4, signal=0.5, student_effect=student_effect, seed=seed
    )
    by_student = StudySpec.simulated(design, replace(_BY_AUC, classifiers=("rf",), seed=seed))
    return [replace(by_student, roles=Roles("label", exclude=("student",))), by_student]


def _leak(runs: Sequence[Run]) -> LessonAnswer:
    table = pd.concat([measured_score(run, "auc").table("auc") for run in runs], ignore_index=True)
    by_row, by_student = table["auc"]
    table["metric"] = ["Split by row", "Split by student"]
    sentence = (
        f"Split by row, the forest scores an AUC of {by_row:.2f}. On students it has never seen, "
        f"it scores {by_student:.2f}."
    )
    chart = metric_chart(
        runs[0].titles,
        table,
        "auc",
        "AUC on the test rows",
        number_format=".2f",
        line=(0.5, "Chance"),
        rows_title="",
    )
    chart.update_traces(marker_color=ACCENT, selector={"type": "bar"}).update_layout(height=280)
    view = View("lesson-leak", "Splitting by row", sentence, chart, table.rename(columns={"metric": "folds"}))
    return LessonAnswer(view, int(np.digitize(by_row - by_student, [-0.05, 0.05])))


LEAK = Lesson(
    "Splitting by row",
    "Each student has ten rows. We deal rows, not students, into training and test sets. What happens to "
    "the test score?",
    ("It looks worse", "It stays the same", "It looks better"),
    Control("how alike a student's rows are", (0, 0.5, 1, 2, 3, 5), 3),
    _two_splits,
    _leak,
    "With a student on both sides, the model can recognise the student instead of learning the pattern. "
    "That is no help next year. Always name the student column.",
)

_TREATMENTS = {"none": "No SMOTE", "smote": "SMOTE", "smote-corrected": "SMOTE, corrected"}


def _three_treatments(base_rate: float, seed: int) -> list[StudySpec]:
    design = SimulatedClass(students=1500, features=8, base_rate=base_rate, seed=seed)
    return [StudySpec.simulated(design, replace(_BY_AUC, imbalance=name, seed=seed)) for name in _TREATMENTS]


def _miscalibration(runs: Sequence[Run]) -> LessonAnswer:
    cals, labels = [run.summary["cal"].item() for run in runs], runs[0].arrays.labels
    means = [run.arrays.probabilities.mean() for run in runs]
    panels = [
        Panel(f"<b>{title}</b>  CAL {cal:.3f}", ACCENT, run.arrays.probabilities.reshape(1, -1))
        for title, cal, run in zip(_TREATMENTS.values(), cals, runs, strict=True)
    ]
    sentence = (
        f"{labels.mean():.0%} of the students are at risk. After SMOTE, the model's mean probability is "
        f"{means[1]:.0%}, and its calibration "
        f"error (CAL) goes from {cals[0]:.3f} to {cals[1]:.3f}. Corrected, it is {cals[2]:.3f}."
    )
    table = pd.DataFrame({"imbalance": list(_TREATMENTS), "cal": cals, "mean_probability": means})
    view = View(
        "lesson-smote",
        "SMOTE",
        sentence,
        calibration_panels(labels, panels, runs[0].spec.settings.window),
        table,
        "Honest probabilities lie on the diagonal.",
    )
    return LessonAnswer(view, int(np.digitize(means[1] - labels.mean(), [-0.03, 0.03])))


SMOTE = Lesson(
    "SMOTE",
    "1 in 10 students is at risk. SMOTE adds made-up ones until the classes are equal. What happens to "
    "the model's probabilities?",
    ("They get too low", "They stay honest", "They get too high"),
    Control("the base rate", BASE_RATES, 0.1, "{:.0%}"),
    _three_treatments,
    _miscalibration,
    "The model learns that half of all students are at risk. Multiplying its odds by the true odds undoes that, "
    "and it still flags the same students.",
)


def _six_seeds(students: float, seed: int) -> list[StudySpec]:
    design = SimulatedClass(students=int(students), base_rate=0.4, signal=1.0, seed=seed)
    return [
        StudySpec.simulated(
            design,
            Settings(("logreg",), ("accuracy", "auc", "f1", "mcc", "rmse"), ("macro",), repeats=6, seed=seed),
        )
    ]


def _changing_winner(runs: Sequence[Run]) -> LessonAnswer:
    ranks = measured(runs[0], "mean_rank").repeats
    table = pd.DataFrame(ranks, pd.RangeIndex(1, len(ranks) + 1, name="seed"), runs[0].metrics)
    winners = runs[0].titles.of(table.idxmin(axis=1).unique())
    sentence = (
        f"With the same {runs[0].record.students:,} students and {len(table)} seeds for the "
        f"folds, first place went to {joined(winners)}."
    )
    chart = metric_lines(
        runs[0].titles, table, "Seed for the folds", "Mean rank (the top is best)"
    ).update_layout(yaxis_autorange="reversed", xaxis_dtick=1)
    return LessonAnswer(
        View("lesson-seed", "A new seed", sentence, chart, table.reset_index()), int(len(winners) > 1)
    )


SEED = Lesson(
    "A new seed",
    "We find the best of five metrics for one class. Then we shuffle the folds and do it again, six "
    "times. Does the same metric always win?",
    ("Yes, it is the same data", "No, the winner changes"),
    Control("the number of students", (100, 200, 400, 800, 1600), 200),
    _six_seeds,
    _changing_winner,
    "Good metrics differ by less than the luck of the folds. Repeat a study, and trust only the gaps that "
    "outlast the repeats.",
)
