"""What the forms hold: each tab's drafts, which outlast a reload, and what was chosen for earlier data sets."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from fsmetrics.dashboard.shell.state import manager, workspace
from fsmetrics.engine.settings import Settings
from fsmetrics.recipe.record import Recipe
from fsmetrics.records import Record
from fsmetrics.storage.drafts import HISTORY_DRAFT, STUDY_DRAFT, DataHistory, Draft
from fsmetrics.storage.workspace import upload_digest
from fsmetrics.tables.sources import Source


def draft(kind: Draft[Record]) -> Record | None:
    if f"draft-{kind.name}" not in st.session_state:
        st.session_state[f"draft-{kind.name}"] = kind.read(workspace())
    return st.session_state[f"draft-{kind.name}"]


def keep_draft(kind: Draft[Record], content: Record | None) -> None:
    if content != draft(kind):
        st.session_state[f"draft-{kind.name}"] = content
        with suppress(OSError):  # on a full disk the form still works, though not across a reload
            kind.save(workspace(), content)


def study_draft() -> Recipe | None:
    """The data, roles and settings that the Run page would start; None before any are chosen."""
    recipe = draft(STUDY_DRAFT)
    return recipe if recipe and all(map(workspace().holds, recipe.sources)) else None


_MOST_STUDIES = 20


def _history() -> DataHistory:
    """Without what has been deleted, so that saving it brings none of that back."""
    history, here = draft(HISTORY_DRAFT) or DataHistory(), workspace()
    return DataHistory(
        tuple(recipe for recipe in history.studies if here.holds(recipe.source)),
        tuple(filter(here.has_upload, history.unreadable)),
    )


def _change(**changes: Any) -> None:
    keep_draft(HISTORY_DRAFT, replace(_history(), **changes))


def set_aside(recipe: Recipe | None) -> None:
    if recipe is not None and recipe.discovery is None:
        others = (other for other in _history().studies if other.source.address != recipe.source.address)
        _change(studies=(recipe, *others)[:_MOST_STUDIES])


def earlier_study(source: Source) -> Recipe | None:
    return next((recipe for recipe in _history().studies if recipe.source.address == source.address), None)


def latest_settings() -> Settings:
    return next((recipe.settings for recipe in _history().studies), Settings())


def upload_on_trial(name: str, content: bytes) -> str:
    """The upload's digest. One that was here before is never on trial, since work may rest on it."""
    is_new = not workspace().has_upload(upload_digest(content))
    digest = manager().upload(name, content).digest
    if is_new:
        st.session_state[f"on-trial-{digest}"] = True
    return digest


def note_reading(source: Source, succeeded: bool) -> None:
    is_new = st.session_state.pop(f"on-trial-{source.address}", False)
    if succeeded and is_unreadable(source.address):
        _change(unreadable=tuple(digest for digest in _history().unreadable if digest != source.address))
    elif is_new and not succeeded:
        _change(unreadable=(*_history().unreadable, source.address))


def is_unreadable(address: str) -> bool:
    return address in _history().unreadable


def drop_if_unreadable(address: str) -> None:
    """It was kept only while it was shown, in case a reading option would mend it."""
    if is_unreadable(address):
        manager().delete_upload(address)
        _change()


def controls_key() -> str:
    """It changes whenever the settings' controls must start afresh."""
    return f"settings-{st.session_state.get('settings replaced', 0)}"


def reset_controls() -> None:
    st.session_state["settings replaced"] = st.session_state.get("settings replaced", 0) + 1
