"""Choose one of a run's models and whom it flags, and fit it."""

from dataclasses import replace

import streamlit as st

from fsmetrics.dashboard.forms.starting import button_with_estimate
from fsmetrics.dashboard.shell.loading import data_of, kept
from fsmetrics.dashboard.shell.navigation import go
from fsmetrics.dashboard.shell.state import manager, remember, server_settings
from fsmetrics.dashboard.widgets.filters import choice, number, set_choice, several
from fsmetrics.dashboard.widgets.focus import focus_control, set_focus
from fsmetrics.dashboard.widgets.results import ShownRun
from fsmetrics.errors import counted
from fsmetrics.recipe.record import Recipe
from fsmetrics.results.recommendation.decision import decision_of
from fsmetrics.results.recommendation.leaderboard import ModelRow
from fsmetrics.scoring.decision_rule import DecisionRule
from fsmetrics.scoring.outcome import Outcome
from fsmetrics.workflows.estimate import Estimate
from fsmetrics.workflows.fit import prepare_fit
from fsmetrics.workflows.from_run import ModelChoice, chosen_model
from fsmetrics.workflows.splitting import splittable_columns

_WAYS = {
    "own": "At its own threshold",
    "threshold": "Above a threshold",
    "count": "A number of rows",
    "share": "A share of the rows",
}

_MOST_PLACES = 1_000_000_000


def flagging_controls(usual: DecisionRule, key: str, outcome: Outcome) -> DecisionRule:
    if not outcome.is_binary:
        return DecisionRule()
    capacity = usual.capacity or 0
    way = choice("Flag", list(_WAYS), _WAYS.__getitem__, f"{key}-way", _way(usual))
    if way == "own":
        return DecisionRule()
    if way == "threshold":
        return DecisionRule(
            number("Threshold", 0.0, 1.0, usual.threshold or 0.5, 0.05, f"{key}-threshold", True, width=150)
        )
    if way == "count":
        places = int(capacity) or 50
        return DecisionRule(
            capacity=number("Rows", 1, _MOST_PLACES, places, 5, f"{key}-count", True, width=150)
        )
    percent = 100 * capacity if 0 < capacity < 1 else 10.0
    percent = number("Percent", 0.0001, 99.9999, percent, 5.0, f"{key}-share", True, width=150, format="%g")
    return DecisionRule(capacity=round(percent / 100, 10))


def fit_form(shown: ShownRun, recipe: Recipe) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        decision = focus_control(shown.run)
        flagging = flagging_controls(
            DecisionRule(capacity=recipe.settings.capacity), "flag", shown.run.outcome
        )
    offered, own = _groups_on_offer(shown, recipe)
    groups = several(
        "Groups to compare on its card", offered, key="card-groups", usual=own, placeholder="None"
    )
    one = chosen_model(recipe, decision, ModelChoice(*decision.focus[:3])).with_settings(groups=tuple(groups))
    expected = _estimate(one)
    if button_with_estimate("Fit the model", expected):
        _submit(replace(one, flagging=flagging), expected)
        st.rerun()  # the links above must carry the new model


def fit_at_once(shown: ShownRun, recipe: Recipe, row: ModelRow, flagging: DecisionRule | None = None) -> None:
    """Fit one of the run's models, and go to its card. For a hopeless one, that page asks first."""
    one = chosen_model(recipe, decision := decision_of(shown.run), ModelChoice(*row[:3]))
    flagging = flagging or DecisionRule(capacity=one.settings.capacity)
    set_focus(decision.evidence.board, row)
    set_choice("flag-way", way := _way(flagging))
    capacity = flagging.capacity or 0
    set_choice(f"flag-{way}", {"count": int(capacity), "share": 100 * capacity}.get(way, flagging.threshold))
    one = replace(one.with_settings(groups=tuple(_groups_on_offer(shown, one)[1])), flagging=flagging)
    if not (expected := _estimate(one)).is_hopeless:
        _submit(one, expected)
    go("model")


def _groups_on_offer(shown: ShownRun, recipe: Recipe) -> tuple[list[str], list[str]]:
    """Those that the data allow, and among them the run's own, which may have come from another table."""
    columns = [name for name in splittable_columns(data_of(recipe)) if name != recipe.roles.student]
    named = [*recipe.settings.groups, *(sliced.record.by for sliced in shown.run.sliced)]
    own = [by for by in dict.fromkeys(named) if by in columns or by.partition(":")[0] in columns]
    return list(dict.fromkeys([*columns, *own])), own


def _estimate(one: Recipe) -> Estimate:
    prepared = kept(lambda: prepare_fit(one, data_of(one)), "fit", one, sources=one.sources)
    return prepared.estimate(server_settings().workers)


def _submit(one: Recipe, expected: Estimate) -> None:
    settings = one.settings
    model = settings.only or f"{settings.classifiers[0]} by {settings.metrics[0]}"
    name = f"{one.default_name}, {model}{_in_brief(one.flagging)}"
    remember(model=manager().submit(one, name, expected.cpu_seconds, "model"))


def _way(flagging: DecisionRule) -> str:
    if flagging.capacity is None:
        return "threshold" if flagging else "own"
    return "share" if flagging.capacity < 1 else "count"


def _in_brief(flagging: DecisionRule) -> str:
    if (capacity := flagging.capacity) is not None:
        return f", top {100 * capacity:g}%" if capacity < 1 else f", top {capacity:,.0f}"
    return f", above {flagging.threshold:.3g}" if flagging else ""


def save_button(shown: ShownRun, flagging: DecisionRule, cost_ratio: float | None = None) -> None:
    """For the model in focus. With a cost ratio, the model's card gives its cost."""
    if (recipe := shown.recipe) is None:
        return
    whom = f"above {flagging.threshold or 0:.3g}"
    if capacity := flagging.capacity:
        whom = f"the highest {f'{100 * capacity:g}%' if capacity < 1 else counted(int(capacity), 'row')}"
    if st.button(
        f"Save a model that flags {whom}", icon=":material/model_training:", key=f"keep-{_way(flagging)}"
    ):
        recipe = recipe.with_settings(cost_ratio=cost_ratio or recipe.settings.cost_ratio)
        fit_at_once(shown, recipe, decision_of(shown.run).focus, flagging)


def fit_buttons(shown: ShownRun) -> None:
    """For the model in focus, and any small one."""
    if (recipe := shown.recipe) is None:
        st.caption("This run's data are not here, so no model can be fitted.")
        return
    decision = decision_of(shown.run)
    label = "Fit this model" if decision.follows_advice else "Fit your choice"
    if st.button(
        label,
        type="primary",
        icon=":material/model_training:",
        help="Train it on all the rows, to get a list for new students.",
    ):
        fit_at_once(shown, recipe, decision.focus)
    if decision.small and decision.small != decision.focus and st.button("Fit the small one"):
        fit_at_once(shown, recipe, decision.small)
