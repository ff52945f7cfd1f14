from dataclasses import replace

import streamlit as st

from fsmetrics.dashboard.forms.data_check import show_check
from fsmetrics.dashboard.forms.drafts import controls_key, keep_draft, reset_controls, study_draft
from fsmetrics.dashboard.forms.settings import recipe_upload, settings_form
from fsmetrics.dashboard.forms.starting import start_button
from fsmetrics.dashboard.shell.loading import data_of
from fsmetrics.dashboard.shell.messages import as_text, show_glossary
from fsmetrics.dashboard.shell.navigation import go, link, next_step
from fsmetrics.engine.suiting import adapted, for_outcome
from fsmetrics.errors import InputError, counted
from fsmetrics.reporting.wording import protocol_sentence
from fsmetrics.scoring.outcome import label_sentence
from fsmetrics.storage.drafts import STUDY_DRAFT

st.title("Run", anchor=False)
recipe = study_draft()
if recipe is None:
    st.info("There is nothing to run yet. Choose a table and its label first.")
    next_step("data", "Choose data")
    recipe_upload()
    st.stop()

link("discover" if recipe.discovery else "data", f"Change the data: {as_text(recipe.source.name)}")
dataset, outcome = data_of(recipe).dataset, data_of(recipe).outcome
if outcome.kind != recipe.settings.outcome.kind:
    reset_controls()
try:
    recipe = replace(recipe, settings=for_outcome(recipe.settings, outcome))
except InputError:  # they were chosen for another label
    recipe = replace(recipe, settings=adapted(recipe.settings, outcome))
rate = f", base rate {dataset.base_rate:.3f}" * outcome.is_binary
discovery = " Features are discovered again inside each outer fold." if recipe.discovery else ""
st.caption(
    as_text(
        f"{counted(len(dataset.labels), 'row')}{rate}. {label_sentence(outcome, dataset.label_rule)}{discovery}"
    )
)

recipe = replace(recipe, settings=settings_form(recipe, controls_key()))
keep_draft(STUDY_DRAFT, recipe)
show_check(recipe)
key = f"name-{recipe.source.address}"
name = st.text_input(
    "Name of the run", placeholder=recipe.default_name, width=480, key=key, persist_state="session"
)
if run_id := start_button(recipe, "Start", name, is_draft=True):
    go("summary", run=run_id)
st.caption(protocol_sentence(recipe.settings))
show_glossary(list(outcome.metrics), recipe.settings)
recipe_upload()
