"""The recipe of a model that is chosen from a run, which knows how much that choice flatters it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fsmetrics.errors import InputError, require_known
from fsmetrics.recipe.record import ChosenFrom, Recipe
from fsmetrics.results.baseline_models import ALL_FEATURES, tuning_metric
from fsmetrics.results.recommendation.decision import Decision, decision_of
from fsmetrics.results.recommendation.leaderboard import Entrant
from fsmetrics.results.recommendation.rule import ExpectedScore, expected_of_choice
from fsmetrics.results.run import Run


class ModelChoice(NamedTuple):
    classifier: str
    averaging: str
    metric: str


def can_be_saved(run: Run, row: Entrant) -> bool:
    """Discovered features differ from fold to fold, so they can't all be forced in."""
    return row.kind == "search" or (row.metric == ALL_FEATURES and run.recipe.discovery is None)


def recommended_model(recipe: Recipe, decision: Decision) -> Recipe:
    """`recipe` names the run's data."""
    run, found = decision.run, decision.recommended
    if found is None:
        raise InputError(
            "The run recommends no model, as none beats chance. To fit one anyway, name its classifier and metric."
        )
    if not can_be_saved(run, row := found.row):
        raise InputError(
            f"The run recommends {row.title}, which can't be saved. Name a classifier and a metric."
        )
    metric = row.metric if row.kind == "search" else tuning_metric(run)
    one = _one_choice(recipe, ModelChoice(row.classifier, row.averaging, metric))
    if row.kind != "search":
        one = one.with_settings(force=tuple(run.features), max_features=None)
    return replace(one, chosen_from=_chosen_from(decision, row, decision.expected))


def chosen_model(recipe: Recipe, decision: Decision, choice: ModelChoice) -> Recipe:
    """Whoever has seen the leaderboard chooses by it, so any of its rows is corrected."""
    run = decision.run
    for what, name, known in zip(
        choice._fields, choice, (run.classifiers, run.averagings, run.metrics), strict=True
    ):
        require_known(name, known, f"{what} in the run")
    row = next(row for row in decision.jury.board.rows if row[:3] == choice)
    is_recommended = decision.recommended is not None and decision.recommended.row == row
    expected = decision.expected if is_recommended else expected_of_choice(run, *choice)
    return replace(_one_choice(recipe, choice), chosen_from=_chosen_from(decision, row, expected))


def with_run_settings(recipe: Recipe, run: Run, but: Iterable[str]) -> Recipe:
    """The run's settings, but for the named ones, which the user gave."""
    given = {name: getattr(recipe.settings, name) for name in but}
    return replace(recipe, settings=run.recipe.settings).with_settings(**given)


def model_of_run(
    recipe: Recipe, run: Run, classifier: str | None, metric: str | None, averaging: str | None
) -> Recipe:
    """The recommendation, unless a model is named."""
    if classifier is metric is averaging is None:
        return recommended_model(recipe, decision_of(run))
    if classifier is None or metric is None:
        raise InputError(
            "Name both a classifier and a metric, or neither for the model that the run recommends."
        )
    return chosen_model(
        recipe, decision_of(run), ModelChoice(classifier, averaging or run.averagings[0], metric)
    )


def _one_choice(recipe: Recipe, choice: ModelChoice) -> Recipe:
    return recipe.with_settings(
        classifiers=(choice.classifier,), metrics=(choice.metric,), averaging=(choice.averaging,)
    )


def _chosen_from(decision: Decision, row: Entrant, expected: Mapping[str, ExpectedScore]) -> ChosenFrom:
    board, record = decision.jury.board, decision.run.record
    own = {name: float(board.score(name).values[board.rows.index(row)]) for name in expected}
    known = {name: item for name, item in expected.items() if np.isfinite(own[name] - item.score)}
    return ChosenFrom(
        models=len(board.rows),
        rows=record.rows,
        label_rule=record.label_rule,
        optimism={name: own[name] - item.score for name, item in known.items()},
        margins={name: max(item.high - item.score, item.score - item.low) for name, item in known.items()},
    )
