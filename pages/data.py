import streamlit as st

from fsmetrics.dashboard.forms.data_check import show_check
from fsmetrics.dashboard.forms.drafts import (
    controls_key,
    draft,
    earlier_study,
    keep_draft,
    latest_settings,
    set_aside,
    study_draft,
)
from fsmetrics.dashboard.forms.roles import roles_form
from fsmetrics.dashboard.forms.source import pick_source, read_source
from fsmetrics.dashboard.shell.loading import data_of
from fsmetrics.dashboard.shell.messages import as_text, show_notes
from fsmetrics.dashboard.shell.navigation import link, next_step
from fsmetrics.dashboard.widgets.views import show_preview
from fsmetrics.engine.search.candidates import Candidates
from fsmetrics.errors import InputError, counted
from fsmetrics.recipe.record import Recipe
from fsmetrics.scoring.outcome import label_sentence
from fsmetrics.storage.drafts import DATA_DRAFT, STUDY_DRAFT
from fsmetrics.tables.examples import EXAMPLES
from fsmetrics.tables.roles import guess_roles

st.title("Data", anchor=False)
if (from_a_log := study_draft()) is not None and from_a_log.discovery:
    st.info(as_text(f"The study that is set up uses features discovered in {from_a_log.source.name}."))
    with st.container(horizontal=True):
        next_step("run", "Go on with that study")
        st.button("Use a plain table instead", on_click=keep_draft, args=(STUDY_DRAFT, None))
    st.stop()
source = pick_source("a table", "data", draft(DATA_DRAFT))
if source is None:
    st.info("Upload a table with a header and one or more rows for each student, or choose an example.")
    link("discover", "Have a raw event log instead? Discover features in it")
    st.stop()
earlier, shown = study_draft(), draft(DATA_DRAFT)
if earlier is None or earlier.source.address != source.address:
    set_aside(earlier)
    settings = (earlier.settings if earlier else latest_settings()).for_other_data()
    earlier = earlier_study(source)
if earlier and (shown is None or shown.address != source.address):
    source = earlier.source  # with its reading options
source, table = read_source(source, f"data-{controls_key()}")
keep_draft(DATA_DRAFT, source)
if table is None:
    set_aside(earlier)
    keep_draft(STUDY_DRAFT, None)
    st.stop()

show_preview(table.frame)
st.caption(f"The start of {counted(len(table.frame), 'row')} and {counted(len(table.kinds), 'column')}.")
if len(table.kinds) == 1:
    set_aside(earlier)
    keep_draft(STUDY_DRAFT, None)
    raise InputError(
        "This file has only one column, and a study needs a label and at least one feature. Choose another file "
        "or, if its columns ran together, their separator under Reading options."
    )
if earlier is None:
    guess = EXAMPLES[source.address].roles if source.kind == "example" else guess_roles(table)
    earlier = Recipe(source, guess, settings)
recipe = Recipe(
    source, roles_form(table, earlier.roles, f"roles-{source.address}-{controls_key()}"), earlier.settings
)
keep_draft(STUDY_DRAFT, recipe)
data = data_of(recipe)
dataset = data.dataset
features = dataset.features
with st.container(horizontal=True, border=True):
    st.metric("Rows", f"{len(dataset.labels):,}")
    st.metric("Students", f"{len(dataset.student_ids):,}")
    st.metric(
        "Features",
        f"{len(features):,}",
        help="A category gives one feature for each level, or one in all if it has two.",
    )
    if dataset.is_binary:
        st.metric("Base rate", f"{dataset.base_rate:.3f}", help="The share of rows that are positive.")
    elif dataset.levels:
        st.metric("Levels", len(dataset.levels))
    else:
        st.metric("The label's mean", f"{dataset.base_rate:.4g}")
st.caption(as_text(label_sentence(data.outcome, dataset.label_rule)))
show_notes(dataset.notes[len(data.table.notes) :], expanded=True)
show_check(recipe)
Candidates.among(features, (), by_column=False)  # refuses a table without features
next_step("run", "Choose what to run")
