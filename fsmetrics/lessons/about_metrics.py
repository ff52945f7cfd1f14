"""Lessons on what one metric rewards."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from fsmetrics.engine.settings import Settings
from fsmetrics.engine.spec import StudySpec
from fsmetrics.lessons.lesson import BASE_RATES, Control, Lesson, LessonAnswer
from fsmetrics.reporting.charts.by_metric import metric_chart
from fsmetrics.reporting.views.probabilities import predicted_rate_view
from fsmetrics.reporting.views.view import View
from fsmetrics.results.baselines import baseline_table
from fsmetrics.results.run import Run
from fsmetrics.tables.simulation import SimulatedClass

_SHARES = ("Almost no one", "About the base rate", "About half", "Nearly everyone")


def _survey(base_rate: float, seed: int) -> list[StudySpec]:
    design = SimulatedClass(
        students=800, features=24, useful=6, base_rate=base_rate, signal=1.5, yes_no=0.75, seed=seed
    )
    settings = Settings(("nb",), ("recall", "mcc", "auc", "precision"), ("macro",), seed=seed)
    return [StudySpec.simulated(design, settings)]


def _flagging(run: Run, metric: str) -> LessonAnswer:
    rates = run.summary.set_index("metric")["predicted_rate"]
    scores = run.scores.query("metric == @metric").groupby("judged_by")["score"].mean()
    sentence = (
        f"Selected by {run.titles[metric].lower()}, the model flags {rates[metric]:.0%} of the class, "
        f"though {run.base_rate:.0%} are at risk. "
        f"It finds {scores['recall']:.0%} of those, and {scores['precision']:.0%} of its flags are right. "
        f"Selected by MCC, it flags {rates['mcc']:.0%}."
    )
    nearest = int(np.abs(np.array([0.03, run.base_rate, 0.5, 0.95]) - rates[metric]).argmin())
    return LessonAnswer(
        replace(predicted_rate_view(run), name=f"lesson-{metric}", sentence=sentence, caption=""), nearest
    )


RECALL = Lesson(
    "Recall",
    "3 in 10 students are at risk. We choose features to get the best recall. How many students will the model flag?",
    _SHARES,
    Control("the base rate", BASE_RATES, 0.3, "{:.0%}"),
    _survey,
    lambda runs: _flagging(runs[0], "recall"),
    "Recall counts only the at-risk students who are found, so a false alarm costs it nothing. The search takes any "
    "survey answer that nearly everyone gives, and flags them all.",
)

PRECISION = replace(
    RECALL,
    topic="Precision",
    question="3 in 10 students are at risk. We choose features to get the best precision. How many "
    "students will the model flag?",
    explain=lambda runs: _flagging(runs[0], "precision"),
    moral="Precision counts only whether the flags are right, so a missed student costs it nothing. The "
    "search takes a rare "
    "survey answer that marks a few sure cases, and lets the rest go.",
)


def _rare_outcome(base_rate: float, seed: int) -> list[StudySpec]:
    design = SimulatedClass(students=1000, base_rate=base_rate, signal=1.0, seed=seed)
    settings = Settings(
        ("logreg",), ("accuracy", "recall", "f1", "mcc"), ("macro",), imbalance="none", seed=seed
    )
    return [StudySpec.simulated(design, settings)]


def _flattery(runs: Sequence[Run]) -> LessonAnswer:
    run = runs[0]
    rows = [baseline_table(run, judge).iloc[0][["score", "base_rate_model"]] for judge in run.metrics]
    table = pd.DataFrame(rows, pd.Index(run.metrics, name="metric")).astype(float)
    accuracy, recall = table.loc["accuracy"], table.loc["recall", "score"]
    sentence = (
        f"Selected by accuracy, the model is right about {accuracy['score']:.1%} of the students, and "
        f"finds {recall:.0%} of those at risk. "
        f"A rule that ignores the data is right about {accuracy['base_rate_model']:.1%}."
    )
    table = table.reset_index()
    chart = metric_chart(
        runs[0].titles,
        table,
        "score",
        "Score",
        marks={"base_rate_model": "A rule that ignores the data"},
        rows_title="Judged by",
    )
    return LessonAnswer(
        View("lesson-accuracy", "Accuracy", sentence, chart, table), int(np.digitize(recall, [0.25, 0.75]))
    )


ACCURACY = Lesson(
    "Accuracy",
    "1 in 20 students drops out, and our model is about 95% accurate. How many of the dropouts does it find?",
    ("Hardly any", "About half", "Nearly all"),
    Control("the base rate", BASE_RATES, 0.05, "{:.0%}"),
    _rare_outcome,
    _flattery,
    "When one class is rare, always saying 'no' is nearly always right. Hold accuracy against that rule, or use a "
    "metric such as MCC, whose chance level is 0 at any base rate.",
)
