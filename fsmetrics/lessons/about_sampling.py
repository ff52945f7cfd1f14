"""Lessons on what luck does to a result."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from fsmetrics.errors import joined
from fsmetrics.lessons.lesson import Control, Lesson, LessonAnswer, compared, lesson_settings
from fsmetrics.recipe.record import Recipe
from fsmetrics.reporting.charts.basic import PALE_BLUE, bar_chart
from fsmetrics.reporting.charts.by_metric import metric_lines
from fsmetrics.reporting.views.view import View
from fsmetrics.results.recommendation.leaderboard import Leaderboard
from fsmetrics.results.recommendation.rule import expected_of_choice
from fsmetrics.results.run import Run
from fsmetrics.results.uncertainty.spread import measured
from fsmetrics.scoring.metrics import PAPER_METRICS
from fsmetrics.tables.simulation import SimulatedClass

_FIVE_METRICS = ("accuracy", "auc", "f1", "mcc", "rmse")


def _six_seeds(students: float, seed: int) -> list[Recipe]:
    design = SimulatedClass(students=int(students), features=10, base_rate=0.4, signal=1.0, seed=seed)
    return [
        Recipe.simulated(
            design, lesson_settings(("logreg",), _FIVE_METRICS, ("macro",), repeats=6, seed=seed)
        )
    ]


def _changing_winner(runs: Sequence[Run]) -> LessonAnswer:
    run, ranks = runs[0], measured(runs[0], "mean_rank").repeats
    table = pd.DataFrame(ranks, pd.RangeIndex(1, len(ranks) + 1, name="seed"), run.metrics)
    is_first = np.isclose(ranks, ranks.min(axis=1, keepdims=True))
    firsts = pd.Series(is_first.sum(axis=0), run.titles.of(run.metrics)).sort_values(
        ascending=False, kind="stable"
    )
    tally = joined(f"{title} in {count}" for title, count in firsts.items() if count)
    sentence = f"Of {len(table)} shuffles, first place went to {tally}."
    if firsts.sum() > len(table):
        sentence += " A shared first place counts for each."
    changes = bool(firsts.max() < len(table))
    moral = (
        f"The {run.record.students:,} students never changed, only the folds, and that was enough to change the "
        "winner. Repeat a study, and trust only the gaps that outlast the repeats."
        if changes
        else f"{joined(firsts.index[firsts == len(table)])} came first every time. Only repeats can show that, "
        "and they still say nothing of another class."
    )
    chart = metric_lines(run.titles, table, "Shuffle of the folds", "Mean rank (top is best)")
    chart.update_layout(yaxis_autorange="reversed", xaxis_dtick=1)
    view = View("lesson-seed", "A new seed", sentence, chart, table.reset_index())
    return LessonAnswer(view, int(changes), moral)


SEED = Lesson(
    "A new seed",
    "We find the best of five metrics for a class of {}. We do it six times, and only shuffle the folds in "
    "between. Does one metric come first every time?",
    ("Yes", "No"),
    Control("Students", (100, 200, 400, 800), 200),
    _six_seeds,
    _changing_winner,
)


_TRIALS = {
    2: lesson_settings(("logreg",), PAPER_METRICS[:2], ("macro",)),
    9: lesson_settings(("logreg",), PAPER_METRICS, ("macro",)),
    18: lesson_settings(("logreg", "nb"), PAPER_METRICS, ("macro",)),
    36: lesson_settings(("logreg", "nb"), PAPER_METRICS, ("macro", "micro")),
}
"""Each holds the models of the one before, so that the best can only rise."""


def _many_tries(models: float, seed: int) -> list[Recipe]:
    design = SimulatedClass(students=100, features=30, useful=0, base_rate=0.4, seed=seed)
    settings = replace(_TRIALS[int(models)], imbalance="none", repeats=1, patience=1, seed=seed)
    return [Recipe.simulated(design, settings)]


def _flattering_best(runs: Sequence[Run]) -> LessonAnswer:
    board = Leaderboard(runs[0])
    aucs = board.auc.values[board.is_choice]
    expected = expected_of_choice(runs[0], *board.rows[int(aucs.argmax())][:3])["auc"]
    best, mean, corrected = (round(float(auc), 2) for auc in (aucs.max(), aucs.mean(), expected.score))
    sentence = (
        f"The best of {len(aucs)} models scores an AUC of {best:.2f}, and their mean is {mean:.2f}. Corrected for "
        f"the picking, the best's is {corrected:.2f} (95% interval {expected.low:.2f} to {expected.high:.2f})."
    )
    answer = compared(best, 0.5)
    moral = (
        f"No feature holds anything, so the best model's lead of {best - 0.5:.2f} over chance is pure luck, and "
        "picking the best picks the luckiest. Report the expected score: it picks on some students, and "
        "scores on the others."
        if answer == 2
        else "No feature holds anything, and none of these models was very lucky. But one more try can only "
        "raise the best score, and never the truth."
    )
    table = pd.DataFrame(
        {"score": [f"Best of {len(aucs)}", "Their mean", "Best, corrected"], "auc": [best, mean, corrected]}
    )
    chart = bar_chart(
        table.set_index("score"),
        {"auc": PALE_BLUE},
        "AUC on unseen students",
        number_format=".2f",
        line=(0.5, "The truth"),
    )
    return LessonAnswer(View("lesson-best", "Many tries", sentence, chart, table), answer, moral)


BEST = Lesson(
    "Many tries",
    "Every feature is pure noise, so the true AUC is 0.5. We test {} models fairly, on unseen students, and "
    "report the best. What does it score?",
    ("Under 0.45", "About 0.5", "Over 0.55"),
    Control("Models tried", tuple(_TRIALS), 36),
    _many_tries,
    _flattering_best,
)
