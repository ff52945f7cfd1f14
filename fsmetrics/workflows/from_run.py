"""The recipe of a model that is chosen from a run, which knows how much that choice flatters it."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fsmetrics.engine.settings import PAPER, SELECTION, Settings
from fsmetrics.errors import InputError, require_known
from fsmetrics.recipe.options import Options, make_recipe
from fsmetrics.recipe.record import ChosenFrom, Recipe
from fsmetrics.results.baseline_models import ALL_FEATURES, tuning_metric
from fsmetrics.results.recommendation.decision import Decision, decision_of
from fsmetrics.results.recommendation.leaderboard import ModelRow
from fsmetrics.results.recommendation.rule import ExpectedScore, expected_of_choice
from fsmetrics.results.run import Run
from fsmetrics.scoring.decision_rule import DecisionRule
from fsmetrics.scoring.metrics import AT_CAPACITY
from fsmetrics.spec import settings_of


class ModelChoice(NamedTuple):
    classifier: str
    averaging: str
    metric: str


_BUILT_IN = ModelChoice("logreg", "macro", "auc")


def model_recipe(given: Options, run: Run | None = None, start: Recipe | None = None) -> Recipe:
    """`given` may also hold a `classifier`, `metric`, `averaging` and `threshold`. `start` is the run's recipe."""
    options = {name: value for name, value in given.items() if value is not None}
    classifier, metric, averaging, threshold = (
        options.pop(name, None) for name in ("classifier", "metric", "averaging", "threshold")
    )
    if run is None and (classifier is None or metric is None):
        raise InputError(
            "No model is named. Give a classifier and a metric, or a run for its recommendation."
        )
    if options.pop("paper", False):
        options = {
            name: PAPER[name] for name in PAPER if settings_of(Settings)[name].group == SELECTION
        } | options
    if run is None:
        choice = {
            "classifiers": classifier,
            "metrics": metric,
            "averaging": averaging or "macro",
            "repeats": 1,
        }
        recipe = make_recipe(choice | options)
        return replace(recipe, flagging=_flagging(threshold, recipe.settings))
    # The run's other models may be the user's own objects, which are gone.
    judges = tuple(name for name in run.recipe.settings.judges if not run.record.metrics[name].is_own)
    recipe = make_recipe(options, _one_choice(start or run.recipe, _BUILT_IN).with_settings(judges=judges))
    if classifier is metric is averaging is None:
        recipe = recommended_model(recipe, decision_of(run))
    elif classifier is None or metric is None:
        raise InputError(
            "Name both a classifier and a metric, or neither for the model that the run recommends."
        )
    else:
        recipe = chosen_model(
            recipe, decision_of(run), ModelChoice(classifier, averaging or run.averagings[0], metric)
        )
    if threshold is not None and "capacity" not in options:
        return replace(recipe, flagging=DecisionRule(threshold))
    return replace(recipe, flagging=_flagging(threshold, recipe.settings))


def can_be_saved(run: Run, row: ModelRow) -> bool:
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
    row = next(row for row in decision.evidence.board.rows if row[:3] == choice)
    is_recommended = decision.recommended is not None and decision.recommended.row == row
    expected = decision.expected if is_recommended else expected_of_choice(run, *choice)
    return replace(_one_choice(recipe, choice), chosen_from=_chosen_from(decision, row, expected))


def _one_choice(recipe: Recipe, choice: ModelChoice) -> Recipe:
    return recipe.with_settings(
        classifiers=(choice.classifier,), metrics=(choice.metric,), averaging=(choice.averaging,)
    )


def _chosen_from(decision: Decision, row: ModelRow, expected: Mapping[str, ExpectedScore]) -> ChosenFrom:
    board, record = decision.evidence.board, decision.run.record
    for name, described in ((row.classifier, record.classifiers), (row.metric, record.metrics)):
        if name in described and described[name].is_own:
            raise InputError(
                f"'{name}' was your own Python object, so its model can't be saved. Name a built-in one."
            )
    own = {name: float(board.score(name).values[board.rows.index(row)]) for name in expected}
    known = {name: item for name, item in expected.items() if np.isfinite(own[name] - item.score)}
    return ChosenFrom(
        models=len(board.rows),
        rows=record.rows,
        label_rule=record.label_rule,
        optimism={name: own[name] - item.score for name, item in known.items()},
        margins={name: max(item.high - item.score, item.score - item.low) for name, item in known.items()},
    )


def _flagging(threshold: float | None, settings: Settings) -> DecisionRule:
    """Beside a threshold, a capacity can only be meant for selecting by."""
    only_selects = threshold is not None and AT_CAPACITY in settings.metrics
    return DecisionRule(threshold, None if only_selects else settings.capacity)
