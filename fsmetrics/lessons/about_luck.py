"""Lessons on what luck does to a result."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fsmetrics.engine.settings import Settings
from fsmetrics.engine.spec import StudySpec
from fsmetrics.errors import joined
from fsmetrics.lessons.lesson import Control, Lesson, LessonAnswer
from fsmetrics.reporting.charts.by_metric import metric_lines
from fsmetrics.reporting.views.view import View
from fsmetrics.results.run import Run
from fsmetrics.results.spread import measured
from fsmetrics.tables.simulation import SimulatedClass

_FIVE_METRICS = ("accuracy", "auc", "f1", "mcc", "rmse")


def _six_seeds(students: float, seed: int) -> list[StudySpec]:
    design = SimulatedClass(students=int(students), features=10, base_rate=0.4, signal=1.0, seed=seed)
    return [
        StudySpec.simulated(design, Settings(("logreg",), _FIVE_METRICS, ("macro",), repeats=6, seed=seed))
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
