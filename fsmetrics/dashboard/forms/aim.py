"""The controls of the decision."""

import streamlit as st

from fsmetrics.dashboard.forms.fit import fit_at_once
from fsmetrics.dashboard.widgets.filters import choice, number
from fsmetrics.dashboard.widgets.results import ShownRun
from fsmetrics.results.recommendation.aims import AIMS, aim_names
from fsmetrics.results.recommendation.decision import Decision, decision_of
from fsmetrics.results.run import Run
from fsmetrics.workflows.from_run import can_be_saved, recommended_model

_ONE_SCORE = "one score"


def chosen_decision(run: Run) -> Decision:
    """Controls for the aim and the margin, which start at the run's own."""
    settings, names = run.recipe.settings, aim_names(run.recipe)
    titles = {name: AIMS[name].title for name in names if name in AIMS} | {_ONE_SCORE: "One score"}
    usual = settings.aim if settings.aim in AIMS else _ONE_SCORE
    question = "What matters most to you?"
    aim = choice(
        question,
        list(titles),
        titles.get,
        "aim",
        usual,
        widget=st.segmented_control,
        required=True,
        wrap=True,
    )
    if aim == _ONE_SCORE:
        judges = [name for name in names if name not in AIMS]
        usual = settings.aim if settings.aim in judges else run.usual_judge
        aim = choice("Score", judges, run.titles.__getitem__, "aim-score", usual)
    hint = "Two models are as good as each other if their AUC is shown to differ by less than this."
    margin = number(
        "Margin of AUC",
        0.0,
        0.5,
        settings.margin,
        0.005,
        "margin",
        True,
        format="%.3f",
        help=hint,
        width=160,
    )
    return decision_of(run, aim, round(margin, 6))


def fit_button(shown: ShownRun, decision: Decision) -> None:
    if decision.recommended is None:
        return
    if (recipe := shown.recipe) is None:
        st.caption("This run's data are not here, so the model can't be fitted.")
    elif not can_be_saved(shown.run, decision.recommended.row):
        st.caption("This kind of model can be judged here, but not saved.")
    elif st.button("Fit this model", type="primary", icon=":material/model_training:"):
        fit_at_once(shown, recommended_model(recipe, decision))
