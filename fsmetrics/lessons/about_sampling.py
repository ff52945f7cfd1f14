"""Lessons on what sampling variation does to a result."""

from collections.abc import Sequence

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
from fsmetrics.scoring.decision_rule import AT_BASE_RATE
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


def _changing_winner(runs: Sequence[Run], value: float) -> LessonAnswer:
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
    view = View("lesson-seed", "A new shuffle", sentence, chart, table.reset_index())
    return LessonAnswer(view, int(changes), moral)


SEED = Lesson(
    "A new shuffle",
    "We find the best of five metrics for a class of {}. We do it six times, and only shuffle the folds in "
    "between. Does one metric come first every time?",
    ("Yes", "No"),
    Control("Students", (100, 200, 400, 800), 200),
    _six_seeds,
    _changing_winner,
)


def _many_tries(students: float, seed: int) -> list[Recipe]:
    design = SimulatedClass(students=int(students), features=30, useful=0, base_rate=0.4, seed=seed)
    more = {"imbalance": "none", "threshold": AT_BASE_RATE, "repeats": 1, "patience": 1, "seed": seed}
    return [
        Recipe.simulated(design, lesson_settings(("logreg", "nb"), PAPER_METRICS, ("macro", "micro"), **more))
    ]


def _optimistic_best(runs: Sequence[Run], value: float) -> LessonAnswer:
    board = Leaderboard(runs[0])
    aucs = board.auc.values[board.is_choice]
    expected = expected_of_choice(runs[0], *board.rows[int(aucs.argmax())][:3])["auc"]
    best, mean, corrected = (round(float(auc), 2) for auc in (aucs.max(), aucs.mean(), expected.score))
    sentence = (
        f"The best of {len(aucs)} models scores an AUC of {best:.2f}, and their mean is {mean:.2f}. Corrected for "
        f"the picking, the best's is {corrected:.2f} (95% confidence interval {expected.low:.2f} to "
        f"{expected.high:.2f})."
    )
    answer = compared(best, 0.5)
    moral = (
        f"The best model's lead of {best - 0.5:.2f} over chance is only sampling variation: with {value:,.0f} students "
        "the scores scatter, and we picked the highest. Choose the model on some students, and test it on others."
        if answer == 2
        else f"With {value:,.0f} students the scores scatter too little to lift even the best far above chance. In a "
        "smaller class, sampling variation makes the best of many look better than it is."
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
    "Every feature is noise, so the true AUC is 0.5. We test 36 models fairly on a class of {}, and report the best. "
    "What does it score?",
    ("Under 0.48", "About 0.5", "Over 0.52"),
    Control("Students", (40, 100, 400, 1600), 100),
    _many_tries,
    _optimistic_best,
)
