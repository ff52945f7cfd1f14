"""A lesson on what the metrics of a mark reward."""

from collections.abc import Sequence

import pandas as pd

from fsmetrics.engine.settings import Settings, of_metrics_alone
from fsmetrics.errors import joined
from fsmetrics.lessons.lesson import Control, Lesson, LessonAnswer
from fsmetrics.recipe.record import Recipe
from fsmetrics.reporting.charts.basic import PALE_BLUE, PALE_ORANGE, bar_chart
from fsmetrics.reporting.views.view import View
from fsmetrics.results.features import feature_frequencies
from fsmetrics.results.run import Run
from fsmetrics.scoring.outcome import Outcome
from fsmetrics.tables.options import Roles
from fsmetrics.tables.scenarios import ILL_SHARE
from fsmetrics.tables.sources import Source

_METRICS = ("rmse", "mae", "spearman")
_FEATURES = ("homework", "illness")


def _exam(fall: float, seed: int) -> list[Recipe]:
    settings = Settings(("ridge",), _METRICS, repeats=1, seed=seed, max_features=1, outcome=Outcome("marks"))
    source = Source.of_scenario("exam-marks", seed=seed, fall=fall)
    return [Recipe(source, Roles("label", include=("illness",)), of_metrics_alone(settings))]


def _choices(runs: Sequence[Run], value: float) -> LessonAnswer:
    run = runs[0]
    shares = feature_frequencies(run).reindex(_FEATURES, fill_value=0.0)
    chosen = {run.titles[metric]: str(shares[metric].idxmax()) for metric in _METRICS}
    sentence = f"{joined(f'{title} chooses {feature}' for title, feature in chosen.items())}."
    if len(set(chosen.values())) == 1:
        moral = (
            f"Here they agree, since {chosen['RMSE']} explains both the most of the squared error and the most for a "
            "usual student. Raise the points lost, and see which metric changes first."
        )
    else:
        moral = (
            "RMSE squares each error, so a few large ones outweigh many small ones, and it serves "
            "the few who were ill. "
            "MAE counts each point of error alike. A rank correlation such as Spearman's sees only the order, so a "
            "large fall counts no more than a modest one, and it serves the many."
        )
    table = shares.T.rename(index=run.titles, columns=str.capitalize)
    colours = dict(zip(table, (PALE_BLUE, PALE_ORANGE), strict=True))
    chart = bar_chart(
        table,
        colours,
        "Share of the folds that chose it",
        rows_title="Selected by",
        number_format=".0%",
        stacked=True,
    )
    view = View(
        "lesson-marks", "Marks", sentence, chart, pd.DataFrame(table).rename_axis(columns=None).reset_index()
    )
    return LessonAnswer(view, _FEATURES.index(chosen["RMSE"]), moral)


MARKS = Lesson(
    "Marks",
    f"Homework moves every exam mark by about 7 points. The {ILL_SHARE:.0%} who were ill lose {{}} "
    "points. The model may "
    "have one feature. Which does RMSE choose?",
    ("Homework", "Illness"),
    Control("Points lost through illness", (10, 20, 30, 50, 60), 50),
    _exam,
    _choices,
)
