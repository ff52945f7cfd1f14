"""Runs that follow a page's controls, and that the list of runs leaves out."""

from collections.abc import Sequence

import streamlit as st

from fsmetrics.dashboard.shell.loading import prepared
from fsmetrics.dashboard.shell.messages import show_failure
from fsmetrics.dashboard.shell.navigation import link
from fsmetrics.dashboard.shell.state import manager, server_settings, workspace
from fsmetrics.dashboard.widgets.results import finished_run
from fsmetrics.dashboard.widgets.waiting import finished
from fsmetrics.errors import InputError
from fsmetrics.recipe.record import Recipe
from fsmetrics.results.run import Run
from fsmetrics.service.manager import unlisted_id


def live_runs(recipes: Sequence[Recipe]) -> dict[str, Run]:
    """By id. Until all are done there are none, and the page shows their progress."""
    wanted = {unlisted_id(recipe): recipe for recipe in recipes}
    is_missing = not all(workspace().run_folder(run_id).is_dir() for run_id in wanted)
    # Only when the controls have moved, so that the user's own Cancel holds.
    if is_missing or st.session_state.get("live runs") != list(wanted):
        if not _replace_earlier(wanted):
            return {}
        st.session_state["live runs"] = list(wanted)
    return {run_id: finished_run(run_id) for run_id in wanted} if finished(*wanted) else {}


def _replace_earlier(wanted: dict[str, Recipe]) -> bool:
    """Whether there was room. An older position's runs are cancelled, or a few moves would fill a visitor's queue."""
    runs = manager()
    for entry in workspace().entries():
        if not entry.listed and entry.id not in wanted and runs.status(entry.id).is_active:
            runs.cancel(entry.id)
    for run_id, recipe in wanted.items():
        if runs.status(run_id).state == "finished":
            continue
        expected = prepared(recipe).estimate(server_settings().workers)
        if expected.is_hopeless:
            raise InputError(expected.warning, *expected.remedies)
        try:
            runs.submit_unlisted(recipe, expected.cpu_seconds)
        except InputError as refusal:
            show_failure(refusal)
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button("Try again", icon=":material/refresh:")
                link("runs", "Cancel or delete a run")
            return False
    return True
