"""From the features found to a study, with the user's choice of the outcome rows' own columns."""

import streamlit as st

from fsmetrics.dashboard.forms.data_history import set_aside
from fsmetrics.dashboard.shell.drafts import keep_draft, study_draft
from fsmetrics.dashboard.shell.loading import data_of, kept
from fsmetrics.dashboard.shell.messages import as_text, show_warnings
from fsmetrics.dashboard.shell.navigation import go
from fsmetrics.dashboard.shell.state import workspace
from fsmetrics.discovery.search.discover import Discovery
from fsmetrics.errors import listed
from fsmetrics.recipe.options import make_recipe
from fsmetrics.storage.drafts import STUDY_DRAFT
from fsmetrics.workflows.discover import study_of
from fsmetrics.workflows.study_data import findings_about


def study_form(found: Discovery, discovery_id: str) -> None:
    discovery = workspace().entry(discovery_id).recipe
    if discovery is None or not all(map(workspace().holds, discovery.sources)):
        st.caption("To compare metrics on these features, upload their tables under Discover features.")
        return
    recipe = study_of(discovery, found)
    data = data_of(recipe)
    offered, added = list(data.dataset.columns), []
    if offered:
        table = "gradebook" if discovery.gradebooks else "log"
        findings = kept(lambda: findings_about(data), "findings", recipe, sources=recipe.sources)
        leaks = {found.columns[0]: str(found) for found in findings if found.kind == "giveaway"}
        added = st.pills(
            f"Add the {table}'s own columns to the study? Choose only what is known when the prediction is made.",
            offered,
            selection_mode="multi",
            format_func=as_text,
            key=f"added-{discovery_id}",
            persist_state="session",
        )
        show_warnings([leaks[name] for name in added if name in leaks])
        if unsafe := [name for name in leaks if name not in added]:
            st.caption(as_text(f"Best left out, since they give the outcome away: {listed(unsafe)}."))
    hint = (
        "The search runs again inside each outer fold, so that the study's scores stay fair. A "
        "numeric outcome is split at its median."
    )
    if st.button(
        "Compare metrics on these features", type="primary", icon=":material/arrow_forward:", help=hint
    ):
        unadded = [name for name in offered if name not in added]
        set_aside(study_draft())
        keep_draft(STUDY_DRAFT, make_recipe({"search_only": unadded}, recipe))
        go("run")
