"""What a user may want of a model. One entry here makes an aim appear everywhere."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from fsmetrics.errors import InputError, require_known
from fsmetrics.recipe.record import Recipe
from fsmetrics.results.recommendation.fairness import mean_gap
from fsmetrics.results.recommendation.leaderboard import ACCURATE, ALL_ROUND, Leaderboard
from fsmetrics.results.run import Run
from fsmetrics.results.uncertainty.spread import Measured, measured
from fsmetrics.scoring.metrics import COST


@dataclass(frozen=True)
class Aim:
    title: str
    quantity: str
    """What is compared, as it stands in a sentence."""
    number_format: str
    meaning: str
    """The quantity, for a reader who has not met it."""
    of_rows: Callable[[Leaderboard], Measured]
    is_offered: Callable[[Recipe], bool] = lambda recipe: True
    lower_is_better: bool = True
    of_metrics: Callable[[Run], Measured] | None = None
    """Default: the mean of each metric's rows."""
    scores: Callable[[Run], list[str]] = lambda run: []
    """If it names any, a lead counts only where one of these scores, or AUC, differs by more than the margin."""

    def measure(self, board: Leaderboard) -> Measured:
        """For each selection metric."""
        return self.of_metrics(board.run) if self.of_metrics else board.by_metric(self.of_rows(board))

    @property
    def sign(self) -> int:
        """Multiplying by this makes lower better."""
        return 1 if self.lower_is_better else -1

    @property
    def best(self) -> str:
        return f"the {'lowest' if self.lower_is_better else 'highest'} {self.quantity}"


AIMS = {
    ACCURATE: Aim(
        "Best predictions",
        "Brier score",
        ".3f",
        "The Brier score is the mean squared error of the recalibrated probabilities.",
        lambda board: board.brier,
        is_offered=lambda recipe: recipe.settings.references,
    ),
    ALL_ROUND: Aim(
        "All-round",
        "mean rank",
        ".2f",
        "Mean rank is the average place that the evaluation metrics give, from 0 for first.",
        lambda board: board.overall_rank,
        of_metrics=lambda run: measured(run, "mean_rank"),
        scores=lambda run: run.judges,
    ),
    "calibrated": Aim(
        "Calibrated",
        "CAL",
        ".3f",
        "CAL, the calibration error, is the usual gap between a predicted probability and what happened.",
        lambda board: board.cal,
    ),
    "base-rate": Aim(
        "True to the base rate",
        "gap to the base rate",
        ".1%",
        "The gap lies between the share that a model flags and the share that is positive.",
        lambda board: board.rate_gap,
        is_offered=lambda recipe: recipe.settings.outcome.is_binary,
    ),
    "few-features": Aim(
        "Few features",
        "number of features",
        ".1f",
        "The number of features is a mean over the folds.",
        lambda board: board.n_features,
    ),
    "fair": Aim(
        "Fair",
        "mean gap between groups",
        ".3f",
        "The mean gap averages the groups' gaps in recall and in the false positive rate, and the "
        "area between their ROC curves.",
        mean_gap,
        is_offered=lambda recipe: bool(recipe.settings.groups),
    ),
}


_OF_NUMBERS = {
    ACCURATE: replace(
        AIMS[ACCURATE],
        quantity="mean squared error",
        number_format=",.3f",
        meaning="The mean squared error is the square of RMSE.",
    ),
    "calibrated": replace(
        AIMS["calibrated"], meaning="CAL is the usual gap between the mean prediction and the mean label."
    ),
    "fair": replace(AIMS["fair"], meaning="The mean gap averages the groups' gaps in bias and in MAE."),
}


def aim_names(recipe: Recipe) -> list[str]:
    """The registry's aims that are on offer, and then the evaluation metrics."""
    settings = recipe.settings
    asked = [settings.aim] if settings.aim in settings.scored else []
    offered = [name for name, aim in AIMS.items() if aim.is_offered(recipe)]
    return list(
        dict.fromkeys([*offered, *(settings.judges or settings.metrics), *settings.formula_metrics, *asked])
    )


def check_aim(recipe: Recipe) -> None:
    if recipe.settings.aim == "fair" and not recipe.settings.groups:
        raise InputError(
            "The aim 'fair' compares groups of students, and none is named. Name their column too."
        )
    require_known(recipe.settings.aim, aim_names(recipe), "aim")


def aim_of(run: Run, name: str) -> Aim:
    if name in AIMS:
        return AIMS[name] if run.outcome.is_binary else _OF_NUMBERS.get(name, AIMS[name])
    scorer = run.metric(name)
    return Aim(
        scorer.title,
        "cost" if name == COST else f"{scorer.title.removesuffix(' score')} score",
        ".3f",
        f"{scorer.title}: {scorer.explanation}",
        lambda board: board.score(name),
        lower_is_better=scorer.lower_is_better,
        scores=lambda run: [name],
    )
