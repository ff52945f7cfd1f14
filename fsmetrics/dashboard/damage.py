"""Damaged data sets and drafts, by name, with a way to delete each."""

import streamlit as st

from fsmetrics.dashboard.deleting import delete_control
from fsmetrics.dashboard.messages import as_text
from fsmetrics.dashboard.state import manager
from fsmetrics.service.damaged_items import damaged_items


def show_damaged_items() -> None:
    items = damaged_items(manager())
    if items:
        st.subheader("Damaged files", anchor=False)
    for item in items:
        with st.container(
            horizontal=True, vertical_alignment="center", border=True, key=f"damaged-{item.id}"
        ):
            st.markdown(f"**{as_text(item.name)}**  \n{as_text(item.problem)}", width="stretch")
            with_runs = ", with its runs and its cached results" if item.kind == "data set" else ""
            question = f"Delete '{item.name}'{with_runs}?"
            delete_control(
                f"Delete {item.kind}", f"damaged-{item.id}", question, "Delete it for good", item.delete, []
            )
