"""Say what a job will cost, and start it."""

from contextlib import suppress
from typing import Any

import streamlit as st

from fsmetrics.dashboard.forms.drafts import controls_key, study_draft
from fsmetrics.dashboard.shell.loading import prepared
from fsmetrics.dashboard.shell.messages import as_text, show_warnings, where_to_change
from fsmetrics.dashboard.shell.navigation import go
from fsmetrics.dashboard.shell.state import manager, server_settings
from fsmetrics.errors import InputError
from fsmetrics.execution.progress import duration_text
from fsmetrics.recipe.record import Recipe
from fsmetrics.workflows.estimate import Estimate

_START, _AS_SHOWN = "start-draft", "draft as shown"


def start_button(recipe: Recipe, label: str, name: str = "", is_draft: bool = False) -> str | None:
    """Check the study and say how long it will take. Once the button is pressed, the new run's id."""
    study = prepared(recipe)
    expected = study.estimate(server_settings().workers)
    show_warnings(study.study.notes)
    if button_with_estimate(label, expected, _START if is_draft else None):
        return manager().submit(recipe, name, expected.cpu_seconds)
    if is_draft and not expected.is_hopeless:
        st.session_state[_AS_SHOWN] = _controls(), recipe, name, expected.cpu_seconds
    return None


def start_if_pressed() -> None:
    """A class presses Start all at once, so the Run page isn't drawn again only to be left.

    It is if a control changed with the click, or if it has a refusal to show.
    """
    shown = st.session_state.pop(_AS_SHOWN, None)
    if shown and st.session_state.get(_START) and shown[:2] == (_controls(), study_draft()):
        with suppress(InputError, OSError):
            go("summary", run=manager().submit(*shown[1:]))


def _controls() -> dict[Any, Any]:
    own = (controls_key(), "name-", "advanced-")
    return {key: st.session_state[key] for key in st.session_state if str(key).startswith(own)}


def button_with_estimate(label: str, expected: Estimate, key: str | None = None) -> bool:
    server = server_settings()
    allowed = True
    if expected.memory.is_heavy and not server.scheduler:
        show_warnings([expected.memory.warning])
    if expected.is_hopeless:
        st.error(
            as_text(f"{expected.warning} {where_to_change(expected.remedies)}"),
            icon=":material/hourglass_disabled:",
        )
        allowed = st.checkbox("Start it anyway")
    with st.container(horizontal=True, vertical_alignment="center"):
        pressed = st.button(label, key, type="primary", icon=":material/play_arrow:", disabled=not allowed)
        where = (
            "of processor time, to be shared by the cluster"
            if server.scheduler
            else "if this machine is idle"
        )
        st.markdown(
            f"About **{duration_text(expected.cpu_seconds if server.scheduler else expected.seconds)}** "
            f"{where}" + ("." if server.scheduler else f", with about {expected.memory.text} of memory.")
        )
    if expected.advice and not expected.is_hopeless:
        st.caption(as_text(f"{expected.advice} {where_to_change(expected.remedies)}"))
    return pressed
