"""Ask before deleting, about one named item at a time."""

from collections.abc import Callable, Sequence

import streamlit as st

from fsmetrics.dashboard.loading import forget_all
from fsmetrics.dashboard.messages import as_text
from fsmetrics.dashboard.state import address, remember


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
