"""What the data check changed, each with its undo, and what it needs to know, each with its answers."""

from dataclasses import replace

import streamlit as st

from fsmetrics.dashboard.forms.drafts import keep_draft, reset_controls
from fsmetrics.dashboard.shell.loading import data_of, kept
from fsmetrics.dashboard.shell.messages import as_text, show_warnings
from fsmetrics.engine.settings import Settings
from fsmetrics.errors import Remedy
from fsmetrics.recipe.options import make_recipe
from fsmetrics.recipe.record import Recipe
from fsmetrics.storage.drafts import DATA_DRAFT, STUDY_DRAFT
from fsmetrics.tables.findings import HEADINGS, those
from fsmetrics.workflows.study_data import findings_about

_MOST_BUTTONS = 12
_SETTINGS = ("outer_folds", "force", "test_on", "leave_out")
"""Those that the check reads."""


def show_check(recipe: Recipe) -> None:
    """The page ends here while a question is open."""
    asked = replace(
        recipe, settings=replace(Settings(), **{name: getattr(recipe.settings, name) for name in _SETTINGS})
    )
    findings = kept(
        lambda: findings_about(data_of(asked), asked.settings), "check", asked, sources=recipe.sources
    )
    for state in ("mended", "question"):
        if own := those(findings, state):
            st.subheader(HEADINGS[state], anchor=False)
        for number, finding in enumerate(own):
            with st.container(border=True):
                st.markdown(as_text(finding))
                with st.container(horizontal=True):
                    for remedy in finding.remedies[:_MOST_BUTTONS]:
                        icon = ":material/undo:" if state == "mended" else None
                        key = f"check-{state}-{number}-{remedy.title}"
                        st.button(
                            as_text(remedy.title), key, on_click=_apply, args=(recipe, remedy), icon=icon
                        )
    show_warnings(list(map(str, those(findings, "note"))))
    if those(findings, "question"):
        st.stop()


def _apply(recipe: Recipe, remedy: Remedy) -> None:
    recipe = make_recipe({remedy.option: remedy.value}, recipe)
    keep_draft(STUDY_DRAFT, recipe)
    if recipe.discovery is None:
        keep_draft(DATA_DRAFT, recipe.source)
    reset_controls()
