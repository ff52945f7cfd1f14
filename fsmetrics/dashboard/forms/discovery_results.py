"""The features found, and the way from them to a study."""

import json

import numpy as np
import pandas as pd
import streamlit as st

from fsmetrics.dashboard.forms.drafts import keep_draft, set_aside, study_draft
from fsmetrics.dashboard.shell.loading import data_of, kept
from fsmetrics.dashboard.shell.messages import as_text, show_notes, show_warnings
from fsmetrics.dashboard.shell.navigation import go
from fsmetrics.dashboard.shell.state import workspace
from fsmetrics.dashboard.widgets.views import download, show_lead, show_view
from fsmetrics.discovery.search.discover import Discovery
from fsmetrics.errors import listed
from fsmetrics.files import json_bytes
from fsmetrics.recipe.options import make_recipe
from fsmetrics.reporting.spreadsheet import csv_bytes
from fsmetrics.reporting.views.discovery import best_feature_sentence, fit_view, numbered_warnings
from fsmetrics.storage.drafts import STUDY_DRAFT
from fsmetrics.workflows.discover import study_of
from fsmetrics.workflows.study_data import giveaways_in


def show_features(found: Discovery) -> None:
    show_lead(best_feature_sentence(found))
    show_warnings(numbered_warnings(found))
    shares = found.features.get("filled_share", pd.Series(np.nan, found.features.index))
    rows = (
        f"| {number} | {as_text(row.description)} | {row.score:.3f} | {'positive' if row.slope > 0 else 'negative'} "
        f"| {_percent(share)} |"
        for number, (row, share) in enumerate(zip(found.features.itertuples(), shares, strict=True), 1)
    )
    st.markdown("\n".join(["| | Feature | Score | Direction | Filled in |", "|--:|---|--:|---|--:|", *rows]))
    st.caption("Filled in: the share of rows that have no value of their own, and get the median.")


def _percent(share: float) -> str:
    return "not recorded" if np.isnan(share) else "under 1%" if 0 < share < 0.01 else f"{share:.0%}"


def show_downloads(found: Discovery, discovery_id: str) -> None:
    with st.container(horizontal=True):
        download("The enlarged table", "table.csv", lambda: csv_bytes(found.table), discovery_id)
        if (filled := found.filled) is not None:
            download("Its filled-in cells", "filled.csv", lambda: csv_bytes(filled.astype(int)), discovery_id)
        download(
            "The definitions", "definitions.json", lambda: json_bytes(found.fitted.to_json()), discovery_id
        )
        download("This list", "features.csv", csv_bytes(found.features))


def show_one_feature(found: Discovery, discovery_id: str) -> None:
    features = found.features
    st.subheader("One feature against the outcome", anchor=False)
    position = st.selectbox(
        "Feature",
        range(len(features)),
        format_func=lambda n: f"{n + 1}. {features['description'].iloc[n]}",
        key=f"feature-{discovery_id}",
    )
    show_view(fit_view(found, position), titled=False)
    st.subheader("How it is computed", anchor=False)
    name = features["name"].iloc[position]
    example = found.examples[name]
    st.dataframe(example.rename(columns={name: "the feature"}), hide_index=True, placeholder="")
    st.caption(
        f"{len(example)} of one group's {example.attrs.get('rows_in_group', len(example)):,} log rows. "
        "The last column is the feature's value."
    )
    st.markdown("\n".join(f"1. {as_text(step)}" for step in example.attrs.get("steps", ())))
    show_notes(json.loads(features["aliases"].iloc[position]), "Look-alikes of this feature")


def study_form(found: Discovery, discovery_id: str) -> None:
    discovery = workspace().entry(discovery_id).recipe
    if discovery is None or not all(map(workspace().holds, discovery.sources)):
        st.caption("To compare metrics on these features, upload their tables under Discover features.")
        return
    recipe = study_of(discovery, found)
    data, by_then = data_of(recipe), recipe.search.as_of is not None and bool(recipe.gradebooks)
    own = (
        name for found in data.mends if not found.mend for name in found.columns if name in data.table.kinds
    )
    offered, added = [*data.dataset.columns, *own], []
    if by_then:
        data = data_of(make_recipe({"known": [*recipe.search.known, *offered]}, recipe))
    if offered:
        table = "gradebook" if discovery.gradebooks else "log"
        findings = kept(lambda: list(giveaways_in(data)), "giveaways", recipe, sources=recipe.sources)
        leaks = {found.columns[0]: found.cause for found in findings}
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
    hint = "The search runs again inside each outer fold, so that the study's scores stay fair."
    if st.button(
        "Compare metrics on these features", type="primary", icon=":material/arrow_forward:", help=hint
    ):
        unadded = [name for name in offered if name not in added]
        set_aside(study_draft())
        keep_draft(
            STUDY_DRAFT,
            make_recipe(
                {"search_only": unadded, "known": [*recipe.search.known, *added] if by_then else None}, recipe
            ),
        )
        go("run")
