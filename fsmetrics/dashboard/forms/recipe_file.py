"""Load a `recipe.toml`. Its tables must be this workspace's: a file's path is never followed."""

from pathlib import PureWindowsPath

import streamlit as st

from fsmetrics.dashboard.forms.data_history import set_aside
from fsmetrics.dashboard.shell.drafts import keep_draft, study_draft
from fsmetrics.dashboard.shell.messages import failures_shown
from fsmetrics.dashboard.shell.state import workspace
from fsmetrics.errors import InputError
from fsmetrics.recipe.plans import one_study, plan_of
from fsmetrics.storage.drafts import DATA_DRAFT, DISCOVERY_DRAFT, STUDY_DRAFT
from fsmetrics.tables.examples import PREFIX
from fsmetrics.tables.sources import Source


def controls_key() -> str:
    """It changes whenever the settings' controls must start afresh."""
    return f"settings-{st.session_state.get('settings replaced', 0)}"


def reset_controls() -> None:
    st.session_state["settings replaced"] = st.session_state.get("settings replaced", 0) + 1


def recipe_upload() -> None:
    with st.expander("Load a recipe", icon=":material/upload:"), failures_shown():
        label = "A recipe.toml, from Report and export or from an output folder"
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
