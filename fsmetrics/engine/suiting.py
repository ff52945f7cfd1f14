"""Settings are given before the label is read. Here they meet its outcome."""

from dataclasses import replace
from typing import TypeVar

from fsmetrics.engine.baselines import FROM_NUMBER, is_reference
from fsmetrics.engine.classifiers import CLASSIFIERS, REGRESSORS, Classifier
from fsmetrics.engine.settings import Settings
from fsmetrics.errors import InputError, listed
from fsmetrics.scoring.outcome import Outcome

Given = TypeVar("Given", bound=Settings)

ONLY_BINARY = ("imbalance", "threshold", "cost_ratio", "define", "capacity", "rivals", "explain")


def models_for(outcome: Outcome) -> dict[str, Classifier]:
    return CLASSIFIERS if outcome.is_binary else REGRESSORS


def usual_for(outcome: Outcome) -> Settings:
    return Settings(
        Settings.classifiers if outcome.is_binary else ("ridge",), outcome.usual_metrics, outcome=outcome
    )


def for_outcome(settings: Given, outcome: Outcome) -> Given:
    """Defaults become the outcome's own, and anything else that doesn't suit it is refused."""
    before, usual = usual_for(settings.outcome), usual_for(outcome)
    if settings.only == FROM_NUMBER and not outcome.is_cut:
        raise InputError(f"'{FROM_NUMBER}' needs a label that was cut from a number. Choose another model.")
    changes = {
        name: getattr(usual, name)
        for name in ("classifiers", "metrics")
        if getattr(settings, name) == getattr(before, name)
    }
    if (
        settings.only and outcome.kind != settings.outcome.kind
    ):  # no search makes it, so these only hold its place
        changes = {"metrics": (outcome.quality,)} | (
            {"classifiers": usual.classifiers[-1:]} if is_reference(settings.only) else {}
        )
    settings = replace(settings, outcome=outcome, **changes)
    for name in () if outcome.is_binary else ONLY_BINARY:
        if getattr(settings, name) != getattr(usual, name):
            raise InputError(
                f"The setting '{name.replace('_', '-')}' is for a yes-or-no label, and this one is {outcome.noun}. "
                "Leave it out, or cut the label in two with a split or a positive value."
            )
    for name in settings.classifiers:
        if settings.classifier(name).is_regressor == outcome.is_binary:
            raise InputError(
                f"'{name}' can't predict {outcome.noun}. Choose from {listed(models_for(outcome))}."
            )
    for name in (*settings.metrics, *settings.judges):
        if name not in settings.known_metrics and name not in getattr(settings, "passed_metrics", ()):
            raise InputError(
                f"The metric '{name}' can't score {outcome.noun}. Choose from {listed(outcome.metrics, 20)}."
            )
    return settings


def adapted(settings: Settings, outcome: Outcome) -> Settings:
    """For a form whose label has changed: what was chosen for another kind of outcome goes back to its default."""
    if outcome.kind == settings.outcome.kind:
        return replace(settings, outcome=outcome)
    names = (*ONLY_BINARY, "classifiers", "metrics", "judges", "tune", "aim", "outcome")
    return replace(settings, **{name: getattr(usual_for(outcome), name) for name in names})
