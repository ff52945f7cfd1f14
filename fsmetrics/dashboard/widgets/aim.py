"""The aim and the margin that are on screen. They start at the run's own, and last from page to page."""

from dataclasses import replace
from typing import Any

import streamlit as st

from fsmetrics.dashboard.shell.loading import kept
from fsmetrics.dashboard.widgets.filters import choice, chosen, chosen_number, forget_choices, number
from fsmetrics.results.recommendation.aims import AIMS, aim_names
from fsmetrics.results.recommendation.decision import Decision, decision_of
from fsmetrics.results.run import Run

MODEL_KEYS = ("model-classifier", "model-averaging", "Features selected by")
"""Of the controls that choose one model."""
_ONE_SCORE = "one score"
_MOST_MARGIN = 0.5


def _offered(run: Run) -> tuple[dict[str, str], list[str]]:
    """The aims by their titles, and the scores that can be one."""
    names = aim_names(run.recipe)
    titles = {name: AIMS[name].title for name in names if name in AIMS} | {_ONE_SCORE: "One score"}
    return titles, [name for name in names if name not in AIMS]


def _usual(run: Run) -> tuple[str, str]:
    aim = run.recipe.settings.aim
    return (aim, run.usual_judge) if aim in AIMS else (_ONE_SCORE, aim)


def with_aim_on_screen(run: Run) -> Run:
    (titles, scores), (aim, score), own = _offered(run), _usual(run), run.recipe.settings
    if (aim := chosen("aim", list(titles), aim)) == _ONE_SCORE:
        aim = chosen("aim-score", scores, score)
    margin = round(chosen_number("margin", 0.0, _MOST_MARGIN, own.margin), 6)
    if (aim, margin) == (own.aim, own.margin):
        return run
    record = replace(run.record, recipe=run.recipe.with_settings(aim=aim, margin=margin))
    # The stored run is kept too, so that no other can take its id.
    return kept(lambda: (replace(run, record=record), run), "aimed", id(run), aim, margin)[0]


def chosen_decision(run: Run) -> Decision:
    """The controls, for a run that `with_aim_on_screen` gave. A new aim puts its own model in focus."""
    (titles, scores), (aim, score), settings = _offered(run), _usual(run), run.recipe.settings
    style: dict[str, Any] = {"widget": st.segmented_control, "required": True, "wrap": True}
    if choice("What matters most to you?", list(titles), titles.get, "aim", aim, **style) == _ONE_SCORE:
        choice("Score", scores, run.titles.__getitem__, "aim-score", score)
    hint = "Two models are as good as each other if their AUC is shown to differ by less than this."
    number(
        "Margin of AUC",
        0.0,
        _MOST_MARGIN,
        settings.margin,
        0.005,
        "margin",
        True,
        format="%.3f",
        help=hint,
        width=160,
    )
    if st.session_state.get("aim on screen", (now := (settings.aim, settings.margin))) != now:
        forget_choices(*MODEL_KEYS)
    st.session_state["aim on screen"] = now
    return decision_of(run)
