"""Lessons on what one metric rewards."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fsmetrics.lessons.lesson import Lesson, LessonAnswer, base_rate_control, lesson_settings
from fsmetrics.recipe.record import Recipe
from fsmetrics.reporting.charts.basic import PALE_BLUE, PALE_ORANGE, bar_chart
from fsmetrics.reporting.views.view import View
from fsmetrics.results.features import feature_frequencies
from fsmetrics.results.run import Run
from fsmetrics.tables.scenarios import simulate
from fsmetrics.tables.simulation import SimulatedClass

_SHARES_FLAGGED = ("Under 15%", "15 to 50%", "50 to 85%", "Over 85%")
_SHARE_EDGES = (0.15, 0.5, 0.85)


def _flags(run: Run) -> pd.DataFrame:
    """By selection metric, from all the test rows together."""
    flagged, at_risk = run.predicted[0, 0, 0], run.arrays.labels
    found = (flagged & at_risk).sum(axis=1)
    columns = {
        "predicted_rate": flagged.mean(axis=1),
        "recall": found / at_risk.sum(),
        "precision": found / flagged.sum(axis=1).clip(1),
        "accuracy": (flagged == at_risk).mean(axis=1),
    }
    return pd.DataFrame(columns, pd.Index(run.metrics, name="metric"))


def _survey_class(base_rate: float, seed: int) -> SimulatedClass:
    return SimulatedClass(students=1000, features=8, base_rate=base_rate, signal=3, yes_no=0.75, seed=seed)


def _survey(base_rate: float, seed: int) -> list[Recipe]:
    settings = lesson_settings(("nb",), ("recall", "mcc", "precision"), ("macro",), repeats=1, seed=seed)
    return [Recipe.simulated(_survey_class(base_rate, seed), settings)]


def _cause(run: Run, metric: str, base_rate: float) -> str:
    """The lopsided yes/no feature that the search settled on, and what the model does with it."""
    name = feature_frequencies(run)[metric].idxmax()
    answers = simulate(_survey_class(base_rate, run.recipe.settings.seed))[name].to_numpy()[run.arrays.rows]
    if set(answers) != {0, 1}:
        return ""
    flagged = run.predicted[0, 0, 0, run.metrics.index(metric)]
    yes, no = (flagged[answers == answer].mean() for answer in (1, 0))
    return (
        f"The search chose a yes/no feature where only {answers.mean():.0%} of the students have a yes. The model "
        f"flags {yes:.0%} of those, and {no:.0%} of the others. "
    )


def _flagging(run: Run, metric: str, moral: str) -> LessonAnswer:
    """Beside MCC alone, so that one lesson doesn't give the next away."""
    table = _flags(run).loc[[metric, "mcc"]].drop(columns="accuracy")
    own, right = table.loc[metric], table["predicted_rate"] * table["precision"]
    sentence = (
        f"Selected by {metric}, the model flags {own['predicted_rate']:.1%} of the class. It finds "
        f"{own['recall']:.0%} of those at risk, and {own['precision']:.0%} of its flags are right."
    )
    colours = {"Rightly flagged": PALE_BLUE, "False alarms": PALE_ORANGE}
    parts = pd.DataFrame({"Rightly flagged": right, "False alarms": table["predicted_rate"] - right})
    chart = bar_chart(
        parts.rename(index=run.titles),
        colours,
        "Share of the class",
        rows_title="Selected by",
        stacked=True,
        line=(run.base_rate, "Truly at risk"),
    )
    view = View(f"lesson-{metric}", run.titles[metric], sentence, chart, table.reset_index())
    return LessonAnswer(view, int(np.digitize(own["predicted_rate"], _SHARE_EDGES)), moral)


def _recall(runs: Sequence[Run], value: float) -> LessonAnswer:
    run, own = runs[0], _flags(runs[0]).loc["recall"]
    moral = (
        f"{_cause(run, 'recall', value)}Recall rewards that, since a false alarm costs it nothing. Here the model "
        f"raises one for {own['predicted_rate'] * (1 - own['precision']):.1%} of the class. "
    )
    return _flagging(run, "recall", moral + "Never read recall without the share that is flagged.")


def _precision(runs: Sequence[Run], value: float) -> LessonAnswer:
    run, own = runs[0], _flags(runs[0]).loc["precision"]
    moral = (
        f"{_cause(run, 'precision', value)}Precision rewards that, since a missed student costs it "
        "nothing. Here the model "
        f"misses {1 - own['recall']:.0%} of those at risk. "
    )
    if own["precision"] > 0.5:
        moral += f"In return, most flags are right, where {run.base_rate:.0%} of random ones would be."
    else:
        moral += (
            f"Even so, the flags are far from sure: {1 - own['precision']:.0%} are false alarms, because "
            f"only {run.base_rate:.0%} of the class is at risk."
        )
    return _flagging(run, "precision", moral)


RECALL, PRECISION = (
    Lesson(
        metric.capitalize(),
        f"{{}} of a class are at risk. We choose the features that give the best {metric}. How much of the "
        "class will the model flag?",
        _SHARES_FLAGGED,
        base_rate_control(0.3),
        _survey,
        explain,
    )
    for metric, explain in (("recall", _recall), ("precision", _precision))
)


def _rare_outcome(base_rate: float, seed: int) -> list[Recipe]:
    design = SimulatedClass(students=1000, features=8, base_rate=base_rate, signal=1.0, seed=seed)
    settings = lesson_settings(("logreg",), ("accuracy",), ("macro",), imbalance="none", repeats=1, seed=seed)
    return [Recipe.simulated(design, settings)]


def _against_no_flags(runs: Sequence[Run], value: float) -> LessonAnswer:
    run = runs[0]
    accuracy, recall = _flags(run).loc["accuracy", ["accuracy", "recall"]]
    for_free = 1 - run.base_rate
    table = pd.DataFrame(
        {"rule": ["The model", "Flag no one"], "accuracy": [accuracy, for_free], "recall": [recall, 0.0]}
    )
    sentence = (
        f"The model is right about {accuracy:.1%} of the students, and finds {recall:.1%} of the dropouts. "
        f"Flagging no one is right about {for_free:.1%}."
    )
    if accuracy - for_free < 0.05:
        moral = (
            f"The model's accuracy says little: {for_free:.0%} comes free, by saying that no one will drop out. "
            "Hold accuracy against that rule, or use a metric such as MCC, which gives that rule 0."
        )
    else:
        moral = (
            f"Here accuracy means something: the model is {100 * (accuracy - for_free):.0f} points ahead of "
            "flagging no one. Lower the base rate, and see how much of that lead is left."
        )
    colours = {"Accuracy": PALE_BLUE, "Dropouts found": PALE_ORANGE}
    chart = bar_chart(table.set_index("rule").set_axis(list(colours), axis=1), colours, "")
    view = View("lesson-accuracy", "Accuracy", sentence, chart, table)
    return LessonAnswer(view, int(np.digitize(recall, [0.1, 0.5])), moral)


ACCURACY = Lesson(
    "Accuracy",
    "{} of a class drop out. We choose the features that give the best accuracy. How many of the dropouts "
    "will the model find?",
    ("Under 10%", "10 to 50%", "Over half"),
    base_rate_control(0.05),
    _rare_outcome,
    _against_no_flags,
)
