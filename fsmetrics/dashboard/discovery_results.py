"""Show what a discovery found, and offer the next steps."""

import json

import streamlit as st

from fsmetrics.dashboard.drafts import keep_draft
from fsmetrics.dashboard.messages import as_text, show_notes, show_warnings
from fsmetrics.dashboard.navigation import go
from fsmetrics.dashboard.state import workspace
from fsmetrics.dashboard.views import download, show_lead, show_view
from fsmetrics.discovery import Discovery
from fsmetrics.files import json_bytes
from fsmetrics.reporting.spreadsheet import csv_bytes
from fsmetrics.reporting.views.discovery import best_feature_sentence, fit_view, numbered_warnings
from fsmetrics.storage.drafts import STUDY_DRAFT
from fsmetrics.workflows.discover import study_of


def show_features(found: Discovery) -> None:
    show_lead(best_feature_sentence(found))
    show_warnings(numbered_warnings(found))
    rows = (
        f"| {number} | {as_text(row.description)} | {row.score:.3f} | {'positive' if row.slope > 0 else 'negative'} |"
        for number, row in enumerate(found.features.itertuples(), 1)
    )
    st.markdown("\n".join(["| | Feature | Score | Direction |", "|--:|---|--:|---|", *rows]))


def show_next_steps(found: Discovery, discovery_id: str) -> None:
    hint = (
        "The search runs again inside each outer fold, so that the study's scores stay fair. A "
        "numeric outcome is split at its median."
    )
    spec, icon = workspace().entry(discovery_id).discovery, ":material/arrow_forward:"
    with st.container(horizontal=True):
        if spec and st.button("Compare metrics on these features", type="primary", icon=icon, help=hint):
            keep_draft(STUDY_DRAFT, study_of(spec, found))
            go("run")
        download("The enlarged table", "table.csv", lambda: csv_bytes(found.table), discovery_id)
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
    show_notes(json.loads(features["aliases"].iloc[position]), "Near-copies of this feature")
