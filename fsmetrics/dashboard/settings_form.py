"""Choose a study's settings, see what they will cost, and start it."""

from dataclasses import replace

import streamlit as st

from fsmetrics.dashboard.glossary import show_glossary
from fsmetrics.dashboard.groups_form import groups_form
from fsmetrics.dashboard.loading import data_of, prepared
from fsmetrics.dashboard.messages import as_text, show_warnings
from fsmetrics.dashboard.page_wording import for_a_page
from fsmetrics.dashboard.setting_controls import controls_in_rows
from fsmetrics.dashboard.split_form import split_form
from fsmetrics.dashboard.state import manager, server_settings
from fsmetrics.engine.classifiers import CLASSIFIERS
from fsmetrics.engine.grids import tuning_as_text, tuning_from_text
from fsmetrics.engine.settings import Settings
from fsmetrics.engine.spec import StudySpec
from fsmetrics.execution.progress import duration_text
from fsmetrics.results.aims import aim_names
from fsmetrics.scoring.metrics import METRICS
from fsmetrics.spec import settings_of
from fsmetrics.workflows.estimate import Estimate

_FIRST_SCREEN = ("classifiers", "metrics")
_ON_THE_ANSWER = ("aim", "margin")


def settings_form(spec: StudySpec, key: str, advanced_open: bool = False) -> Settings:
    values = controls_in_rows(spec.settings, _FIRST_SCREEN, key, across=1)
    values |= split_form(spec, f"{key}-split")
    values |= groups_form(spec, key)
    show_glossary(list(METRICS))
    with st.expander("Advanced settings", expanded=advanced_open, icon=":material/settings:"):
        others = [name for name in settings_of(Settings) if name not in (*values, "tune", *_ON_THE_ANSWER)]
        values |= controls_in_rows(spec.settings, others, key, 3, list(data_of(spec).dataset.columns))
        own = st.text_area(
            "Your own grid",
            tuning_as_text(spec.settings.tune),
            key=f"{key}-tune",
            placeholder="logreg.C = [0.1, 1, 10]",
            help=f"A line for each hyperparameter, by scikit-learn's name, after one of {', '.join(CLASSIFIERS)}.",
        )
    settings = replace(spec.settings, **values, tune=tuning_from_text(own))
    is_on_offer = settings.aim in aim_names(replace(spec, settings=settings))
    return settings if is_on_offer else replace(settings, aim=Settings.aim)


def start_button(spec: StudySpec, label: str, name: str = "") -> str | None:
    """Check the study and say how long it will take. Once the button is pressed, the new run's id."""
    study = prepared(spec)
    expected = study.estimate(server_settings().workers)
    show_warnings(study.study.notes)
    return (
        manager().submit(spec, name, expected.cpu_seconds) if button_with_estimate(label, expected) else None
    )


def button_with_estimate(label: str, expected: Estimate) -> bool:
    server = server_settings()
    allowed = True
    if expected.memory.is_heavy and not server.scheduler:
        show_warnings([expected.memory.warning])
    if expected.is_hopeless:
        st.error(as_text(for_a_page(expected.warning)), icon=":material/hourglass_disabled:")
        allowed = st.checkbox("Start it anyway")
    with st.container(horizontal=True, vertical_alignment="center"):
        pressed = st.button(label, type="primary", icon=":material/play_arrow:", disabled=not allowed)
        where = "of processor time, to be shared by the cluster" if server.scheduler else "on this machine"
        st.markdown(
            f"About **{duration_text(expected.cpu_seconds if server.scheduler else expected.seconds)}** "
            f"{where}, less what is cached."
            + ("" if server.scheduler else f" Memory: about {expected.memory.text}.")
        )
    return pressed
