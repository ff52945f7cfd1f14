"""Lessons on warning early, and on whom a warning reaches."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.lessons.lesson import Control, Lesson, LessonAnswer, auc_of, compared, lesson_settings
from fsmetrics.recipe.record import Recipe
from fsmetrics.reporting.charts.basic import PALE_BLUE, PALE_ORANGE, bar_chart
from fsmetrics.reporting.views.view import View
from fsmetrics.results.run import Run
from fsmetrics.tables.options import Roles
from fsmetrics.tables.scenarios import GROUP_SIZE, ON_CAMPUS_RATE, WEEKS
from fsmetrics.tables.sources import Source, TableSet

_PLAIN = lesson_settings(("logreg",), ("auc",), ("micro",), imbalance="none", repeats=1)
_SAME_ACCURACY, _SAME_RECALL = 0.04, 0.1


def _whole_and_cut(week: float, seed: int) -> list[Recipe]:
    log, grades = (Source.of_scenario(name, seed=seed) for name in ("term-log", "term-grades"))
    search = DiscoverySettings(
        "label", "student", values=["clicks"], calculators=["mean", "min"], time="week", rounds=1, keep=2
    )
    whole = Recipe.of_search(TableSet(log, gradebooks=(grades,)), search, _PLAIN)
    return [whole, whole.on_day(f"{week:g}")]


def _hindsight(runs: Sequence[Run], value: float) -> LessonAnswer:
    whole, cut = map(auc_of, runs)
    discovery = runs[1].recipe.discovery
    assert discovery is not None
    week = int(float(str(discovery.as_of)))
    answer = compared(whole, cut)
    if week == WEEKS:
        moral = "At the term's end the log holds no future, so the scores agree. But it is too late to warn anyone."
    elif answer == 2:
        moral = (
            f"The whole log shows who faded away after week {week}, which no one knows in week {week}. That adds "
            f"{whole - cut:.2f} of AUC that a real warning won't have. Cut a log at the day of the prediction."
        )
    else:
        moral = (
            f"By week {week} the log has told nearly all that it will, so its future adds little. You only learn "
            "that by cutting the log at the day of the prediction."
        )
    table = pd.DataFrame({"log": ["The whole term", f"Up to week {week}"], "auc": [whole, cut]})
    sentence = (
        f"With the whole term's log, the model scores an AUC of {whole:.2f}. With what is known by week {week}, "
        f"it scores {cut:.2f}."
    )
    chart = bar_chart(
        table.set_index("log"),
        {"auc": PALE_BLUE},
        "AUC on unseen students",
        number_format=".2f",
        line=(0.5, "Chance"),
    )
    return LessonAnswer(View("lesson-future", "A term's log", sentence, chart, table), answer, moral)


FUTURE = Lesson(
    "A term's log",
    f"We want to warn students in week {{}} of {WEEKS}. We test the idea on last year's log, for the whole "
    "term. How does that score look, beside what the warning will reach?",
    ("Worse", "About the same", "Better"),
    Control("Week of the warning", (2, 4, 6, 9, WEEKS), 4),
    _whole_and_cut,
    _hindsight,
)


def _two_groups(base_rate: float, seed: int) -> list[Recipe]:
    source = Source.of_scenario("two-groups", seed=seed, base_rate=base_rate)
    return [Recipe(source, Roles("label", exclude=("group",)), _PLAIN)]


def _unequal_recall(runs: Sequence[Run], value: float) -> LessonAnswer:
    arrays = runs[0].arrays
    flagged, at_risk = (values.reshape(2, GROUP_SIZE) for values in (runs[0].predicted, arrays.labels))
    accuracy, recall = (
        (flagged == at_risk).mean(axis=1),
        (flagged & at_risk).sum(axis=1) / at_risk.sum(axis=1),
    )
    table = pd.DataFrame({"group": ["On campus", "Online"], "accuracy": accuracy, "recall": recall})
    sentence = (
        f"The model is right about {accuracy[0]:.1%} on campus and {accuracy[1]:.1%} online. Of those at risk, it "
        f"finds {recall[0]:.1%} on campus and {recall[1]:.1%} online."
    )
    answer = int(np.digitize(recall[1] - recall[0], [-_SAME_RECALL, _SAME_RECALL]))
    if answer == 0:
        hidden = "Accuracy hides this. " if abs(accuracy[0] - accuracy[1]) < _SAME_ACCURACY else ""
        moral = (
            f"{hidden}Online, the signs of risk are fainter, but fewer are at risk, so clearing a student is "
            "usually right. Those who need help there are missed more often. Check recall for each group."
        )
    else:
        moral = (
            "These groups are much alike, and so is their recall. Accuracy alone couldn't have told you that: "
            "lower the online base rate, and watch both bars."
        )
    colours = {"Accuracy": PALE_BLUE, "At-risk students found": PALE_ORANGE}
    chart = bar_chart(table.set_index("group").set_axis(list(colours), axis=1), colours, "")
    return LessonAnswer(View("lesson-groups", "Two groups", sentence, chart, table), answer, moral)


GROUPS = Lesson(
    "Two groups",
    f"{ON_CAMPUS_RATE:.0%} are at risk on campus, and {{}} online. One model is about 80% accurate for both. "
    "What share of the at-risk does it find online?",
    ("Smaller", "About the same", "Larger"),
    Control("Base rate online", (0.22, 0.25, 0.3, ON_CAMPUS_RATE), 0.22, "{:.0%}"),
    _two_groups,
    _unequal_recall,
)
