"""The recipe of a model that is chosen from a run, which knows how optimistic that choice makes its scores."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fsmetrics.engine.baselines import (
    ALL_FEATURES,
    REFERENCES,
    RIVALS,
    STEADIEST,
    TUNED_BY,
    is_reference,
    small,
)
from fsmetrics.engine.classifiers import CLASSIFIERS, REGRESSORS
from fsmetrics.engine.settings import PAPER
from fsmetrics.engine.suiting import usual_for
from fsmetrics.errors import InputError, listed, require_known
from fsmetrics.recipe.options import Options, make_recipe
from fsmetrics.recipe.record import ChosenFrom, Recipe
from fsmetrics.results.baseline_models import BASE_RATE, NO_METRIC, reference_metric, tuning_metric
from fsmetrics.results.recommendation.decision import Decision, decision_of
from fsmetrics.results.recommendation.leaderboard import ModelRow
from fsmetrics.results.recommendation.rule import ExpectedScore, expected_of_choice
from fsmetrics.results.run import Run
from fsmetrics.scoring.decision_rule import RULES, DecisionRule, checked_threshold
from fsmetrics.scoring.metrics import COST, OF_CAPACITY
from fsmetrics.scoring.outcome import Outcome
from fsmetrics.workflows.refitting import FEWEST_REFITS


class ModelChoice(NamedTuple):
    classifier: str
    averaging: str
    metric: str


_BUILT_IN = ModelChoice("logreg", "macro", "auc")


def model_recipe(given: Options, run: Run | None = None, start: Recipe | None = None) -> Recipe:
    """`given` may also hold a `classifier`, `metric` and `averaging`. `start` is the run's recipe."""
    options = {name: value for name, value in given.items() if value is not None}
    classifier, metric, averaging = (
        options.pop(name, None) for name in ("classifier", "metric", "averaging")
    )
    resamples = options.pop("resamples", None)
    if resamples is not None and (resamples not in range(FEWEST_REFITS, 10_001) and resamples != 0):
        raise InputError(
            f"{resamples} resamples won't do. Give {FEWEST_REFITS} to 10,000, or 0 for no intervals."
        )
    if options.pop("paper", False):
        options = {name: PAPER[name] for name in ("grid", "imbalance")} | options
    threshold = checked_threshold(options.pop("threshold"), *RULES) if "threshold" in options else None
    if run is None:
        recipe = make_recipe({"repeats": 1} | options)
    else:
        # The run's other models may be the user's own objects, which are gone.
        judges = tuple(name for name in run.recipe.settings.judges if not run.record.metrics[name].is_own)
        usual = usual_for(run.outcome)
        recipe = make_recipe(
            options,
            (start or run.recipe).with_settings(
                classifiers=usual.classifiers, metrics=usual.metrics, judges=judges, outcome=run.outcome
            ),
        )
    # A number is meant for the list's probabilities, which a search of equal classes doesn't see.
    if isinstance(threshold, str) or (
        threshold is not None and not run and recipe.settings.imbalance == "none"
    ):
        recipe = recipe.with_settings(threshold=threshold)

    if metric is None and classifier in tuple(CLASSIFIERS) and recipe.settings.cost_ratio is not None:
        metric = COST
    if classifier is metric is None:
        recipe = _best_model(recipe, run, options.get("max_features"), averaging)
    else:
        averaging = averaging or (run.averagings[0] if run else "macro")
        choice = _named(classifier, metric, averaging, recipe.settings.outcome)
        recipe = chosen_model(recipe, decision_of(run), choice) if run else one_choice(recipe, choice)
    # Beside a threshold, a run's capacity gives way, and one that is selected by can only be meant for that.
    has_capacity = threshold is None or (
        "capacity" in options and recipe.settings.metrics[0] not in OF_CAPACITY
    )
    cut = None if isinstance(threshold, str) else threshold
    return replace(
        recipe,
        flagging=DecisionRule(cut, recipe.settings.capacity if has_capacity else None),
        resamples=resamples,
    )


def _named(classifier: str | None, metric: str | None, averaging: str, outcome: Outcome) -> ModelChoice:
    if classifier and metric is None and (is_reference(classifier) or classifier == "filter"):
        metric = reference_metric(classifier, outcome)
    if classifier is None or metric is None:
        raise InputError(
            "Name both a classifier and a metric, or neither for the best model. "
            f"These need no metric: {listed([*REFERENCES, small(3)])}."
        )
    if "," in f"{classifier}{metric}{averaging}":
        raise InputError("A model has one classifier, one metric and one averaging. Name one of each.")
    if not (isinstance(classifier, str) and isinstance(metric, str)):
        raise InputError(
            "A model of your own Python object can't be saved. Name a built-in classifier and metric."
        )
    return ModelChoice(classifier.strip().lower(), averaging, metric.strip().lower())


def _best_model(recipe: Recipe, run: Run | None, most: int | None, averaging: str | None) -> Recipe:
    """Of at most this many features. Without a run to tell otherwise, the steadiest."""
    if run is None:
        return one_choice(
            recipe, ModelChoice(small(most) if most else STEADIEST, averaging or "macro", NO_METRIC)
        )
    decision = decision_of(run)
    if most is None or decision.recommended is None or most >= len(run.features):
        return recommended_model(recipe, decision)
    return chosen_model(
        recipe, decision, ModelChoice(small(most), decision.evidence.board.averaging, NO_METRIC)
    )


def recommended_model(recipe: Recipe, decision: Decision) -> Recipe:
    """`recipe` names the run's data."""
    if decision.recommended is None:
        raise InputError(f"{decision.reason} To fit one anyway, name its classifier, such as '{STEADIEST}'.")
    return chosen_model(recipe, decision, ModelChoice(*decision.recommended.row[:3]))


def chosen_model(recipe: Recipe, decision: Decision, choice: ModelChoice) -> Recipe:
    """Whoever has seen the leaderboard chooses by it, so any of its rows is corrected."""
    run, rows = decision.run, decision.evidence.board.rows
    one = one_choice(recipe, choice, tuning_metric(run))
    if (row := next((row for row in rows if row[:3] == choice), None)) is None:
        if is_reference(one.settings.only):  # one that the run didn't score was not chosen by its score
            return one
        for place, what in enumerate(choice._fields):
            known = dict.fromkeys(row[place] for row in rows if row[:place] == choice[:place])
            require_known(choice[place], known, f"{what} in the run")
    assert row is not None
    is_recommended = decision.recommended is not None and decision.recommended.row == row
    expected = decision.expected if is_recommended else expected_of_choice(run, *choice)
    return replace(one, chosen_from=_chosen_from(decision, row, expected))


def one_choice(recipe: Recipe, choice: ModelChoice, tuned_by: str = TUNED_BY) -> Recipe:
    """`tuned_by` is for a classifier with all features."""
    (classifier, averaging, metric), only, outcome = choice, None, recipe.settings.outcome
    if classifier == BASE_RATE:
        raise InputError(
            "The base-rate model gives everyone one probability, so it makes no list. Choose another."
        )
    if metric == ALL_FEATURES:
        only, metric = metric, tuned_by
    elif classifier in RIVALS and metric == NO_METRIC and outcome.is_binary:
        only, classifier, metric = RIVALS[classifier].classifier.name, _BUILT_IN.classifier, TUNED_BY
    elif is_reference(classifier) and (classifier not in REGRESSORS or metric == NO_METRIC):
        if metric != reference_metric(classifier, outcome):
            raise InputError(f"No search makes '{classifier}', so it takes no metric. Leave the metric out.")
        only, classifier, metric = classifier, usual_for(outcome).classifiers[-1], outcome.quality
    return recipe.with_settings(
        classifiers=(classifier,), metrics=(metric,), averaging=(averaging,), only=only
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


def is_model_of(model: Recipe, run: Recipe) -> bool:
    """Whether the model has the run's data and settings, but for those that choosing and saving one changes."""
    own = ("classifiers", "metrics", "averaging", "only", "groups", "cost_ratio", "aim", "margin")
    alike = model.with_settings(**{name: getattr(run.settings, name) for name in own})
    return replace(alike, flagging=run.flagging, chosen_from=run.chosen_from, resamples=run.resamples) == run
