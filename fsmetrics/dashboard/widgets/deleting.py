"""Ask before deleting, about one named item at a time, and list what is damaged."""

from collections.abc import Callable, Sequence

import streamlit as st

from fsmetrics.dashboard.shell.loading import forget_all
from fsmetrics.dashboard.shell.messages import as_text
from fsmetrics.dashboard.shell.state import address, manager, remember
from fsmetrics.service.damaged_items import damaged_items


def delete_control(
    label: str, item: str, question: str, confirm: str, delete: Callable[[], None], run_ids: Sequence[str]
) -> None:
    """`item` is an id. Without it as key, the open popover would pass to whatever takes this one's place."""
    with st.popover(label, key=f"ask-delete-{item}"):
        st.markdown(as_text(question))
        if st.button(confirm, key=f"delete-{item}", type="primary"):
            delete()
            remember(**{name: None for name, value in address().items() if value in run_ids})
            forget_all()
            st.rerun()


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
