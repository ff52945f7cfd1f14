"""Choose a study's settings or load them from a recipe."""

from dataclasses import replace
from pathlib import PureWindowsPath
from typing import Any

import streamlit as st

from fsmetrics.dashboard.forms.drafts import controls_key, keep_draft, reset_controls, set_aside, study_draft
from fsmetrics.dashboard.forms.formulas import definitions_form
from fsmetrics.dashboard.forms.groups import groups_control
from fsmetrics.dashboard.shell.loading import data_of, kept
from fsmetrics.dashboard.shell.messages import failures_shown
from fsmetrics.dashboard.shell.state import workspace
from fsmetrics.dashboard.widgets.setting_controls import controls_in_rows
from fsmetrics.engine.cv.splitters import MOST_LEVELS
from fsmetrics.engine.grids import tuning_as_text, tuning_from_text
from fsmetrics.engine.settings import PAPER, PAPER_PROTOCOL, Settings
from fsmetrics.engine.suiting import ONLY_BINARY, models_for, usual_for
from fsmetrics.errors import InputError
from fsmetrics.recipe.plans import one_study, plan_of
from fsmetrics.recipe.record import Recipe
from fsmetrics.results.recommendation.aims import aim_names
from fsmetrics.results.recommendation.leaderboard import ALL_ROUND
from fsmetrics.spec import settings_of
from fsmetrics.storage.drafts import DATA_DRAFT, DISCOVERY_DRAFT, STUDY_DRAFT
from fsmetrics.tables.examples import PREFIX
from fsmetrics.tables.labels import label_values
from fsmetrics.tables.sources import Source
from fsmetrics.workflows.splitting import splittable_columns

_RANDOM, _HELD_BACK, _EACH = "Students at random", "A later year or class", "Each school or course in turn"


def split_form(recipe: Recipe, key: str) -> dict[str, Any]:
    """The settings `test_on` and `leave_out`."""
    now, ways = recipe.settings, [_RANDOM, _HELD_BACK, _EACH]
    levels = kept(
        lambda: _levels(recipe),
        "levels",
        replace(recipe, settings=Settings()),
        sources=recipe.sources,
    )
    first, second, third = st.columns(3)
    usual = _HELD_BACK if now.test_on else _EACH if now.leave_out else _RANDOM
    hint = "Testing on a later year or on another school shows whether a result carries over."
    way = first.selectbox("Test on", ways, ways.index(usual), key=f"{key}-way", help=hint)
    if way == _RANDOM:
        return {"test_on": {}, "leave_out": None}
    if not levels:
        raise InputError(f"No column has 2 to {MOST_LEVELS} values. Test on students at random.")
    index = list(levels).index(now.split_column) if now.split_column in levels else None
    name = second.selectbox("Column that tells them apart", levels, index, key=f"{key}-column")
    if name is None:
        st.info("Choose the column, such as the year or the school. It won't be a feature.")
        st.stop()
    if way == _EACH:
        return {"test_on": {}, "leave_out": name}
    start = [value for value in now.test_on.get(name, ()) if value in levels[name]] or levels[name][-1:]
    values = third.multiselect("Values to test on", levels[name], start, key=f"{key}-{name}", wrap=True)
    return {"test_on": {name: tuple(values)}, "leave_out": None}


def _levels(recipe: Recipe) -> dict[str, list[str]]:
    columns = splittable_columns(data_of(recipe)).items()
    return {name: label_values(column) for name, column in columns if 2 <= column.nunique() <= MOST_LEVELS}


_FIRST_SCREEN = ("classifiers", "metrics")
_ON_THE_ANSWER = ("aim", "margin")


def settings_form(recipe: Recipe, key: str, advanced_open: bool = False) -> Settings:
    before = recipe.settings
    values = controls_in_rows(before, _FIRST_SCREEN, key, across=1) | split_form(recipe, f"{key}-split")
    values["groups"] = groups_control(recipe, key)
    settings = replace(before, aim=ALL_ROUND) if before.aim == "fair" and not values["groups"] else before
    # Drawn only while it is open, since a class opens this page all at once.
    style: dict[str, Any] = {
        "icon": ":material/settings:",
        "key": f"advanced-{advanced_open}",
        "on_change": "rerun",
    }
    if (advanced := st.expander("Advanced settings", advanced_open, **style)).open:
        with advanced:
            settings = _advanced_form(
                replace(recipe, settings=settings), key, list(values), not advanced_open
            )
    settings = _with_formulas(replace(settings, **values), before)
    is_on_offer = settings.aim in aim_names(replace(recipe, settings=settings))
    return settings if is_on_offer else replace(settings, aim=Settings.aim, references=True)


def _advanced_form(recipe: Recipe, key: str, shown: list[str], with_presets: bool) -> Settings:
    """Every setting but those already `shown`."""
    settings, outcome = recipe.settings, recipe.settings.outcome
    if with_presets:
        _preset_buttons(recipe)
    hidden = () if outcome.is_binary else ONLY_BINARY
    if outcome.is_binary:
        staff = controls_in_rows(settings, ("capacity", "cost_ratio"), key, 3)
        settings = replace(settings, capacity=staff["capacity"]).with_cost_ratio(staff["cost_ratio"])
    apart = (*shown, *hidden, *_ON_THE_ANSWER, "capacity", "cost_ratio", "define", "tune")
    others = [name for name in settings_of(Settings) if name not in apart]
    values = controls_in_rows(settings, others, key, 3, list(data_of(recipe).dataset.columns))
    own = st.text_area(
        "Your own grid",
        tuning_as_text(settings.tune),
        key=f"{key}-tune",
        placeholder="ridge.alpha = [1, 10, 100]" if hidden else "logreg.C = [0.1, 1, 10]",
        help=f"A line for each hyperparameter, by scikit-learn's name, after one of {', '.join(models_for(outcome))}.",
    )
    defined = {} if hidden else definitions_form(recipe, key)
    return replace(settings, **values, tune=tuning_from_text(own), define=defined)


def _preset_buttons(recipe: Recipe) -> None:
    outcome = recipe.settings.outcome
    presets = {"Use the defaults": usual_for(outcome)}
    if outcome.is_binary:
        presets["Use the paper's protocol"] = replace(recipe.settings, **PAPER_PROTOCOL)
        presets["Use the paper's full study"] = Settings(**PAPER, outcome=outcome)
    with st.container(horizontal=True):
        for title, preset in presets.items():
            if st.button(title, type="tertiary", icon=":material/restart_alt:"):
                keep_draft(STUDY_DRAFT, replace(recipe, settings=preset))
                reset_controls()
                st.rerun()


def _with_formulas(settings: Settings, before: Settings) -> Settings:
    """The controls offer only the built-in metrics. A new formula selects, and an earlier one keeps its roles."""
    formulas = settings.formula_metrics
    selecting = [name for name in formulas if name in before.metrics or name not in before.formula_metrics]
    judging = [name for name in formulas if name in before.judges]
    return replace(
        settings,
        metrics=(*settings.metrics, *selecting),
        judges=tuple(dict.fromkeys([*settings.judges, *judging])),
    )


def recipe_upload() -> None:
    with st.expander("Load a recipe", icon=":material/upload:"), failures_shown():
        label = "A recipe.toml, from the Export page or from an output folder"
        if file := st.file_uploader(label, key=f"recipe-{controls_key()}"):
            recipe = one_study(plan_of(file.getvalue(), file.name, _uploaded))[0]
            set_aside(study_draft())
            keep_draft(STUDY_DRAFT, recipe)
            if recipe.discovery is None:
                keep_draft(DATA_DRAFT, recipe.source)
            else:
                keep_draft(DISCOVERY_DRAFT, recipe)
            reset_controls()
            st.rerun()


def _uploaded(file: str) -> Source:
    if file.startswith(PREFIX):
        return Source.named(file)
    name = PureWindowsPath(file).name  # which knows both kinds of slash
    for upload in workspace().uploads():
        if upload.name == name:
            return upload.source
    raise InputError(
        f"Its table '{name}' is not here. Upload a file of that name under Data, and load it again."
    )
