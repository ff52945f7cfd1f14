"""What the forms hold. Each tab has its own, and the last one is saved for after a reload."""

from contextlib import suppress

import streamlit as st

from fsmetrics.dashboard.shell.state import workspace
from fsmetrics.recipe.record import Recipe
from fsmetrics.records import Record
from fsmetrics.storage.drafts import STUDY_DRAFT, Draft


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
