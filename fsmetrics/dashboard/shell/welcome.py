"""What a classroom's visitor must know of their workspace."""

import streamlit as st

from fsmetrics.dashboard.shell.state import page_view

BOOKMARK = "This page's address is the key to your private workspace. Bookmark it, and don't share it."
_REASONS = {
    "for a bare address": "**You have a new, empty workspace.** If you have been here before, your work is safe at "
    "the address that you had then: open your bookmark, or look in your browser's history.",
    "for a lost link": "This link's workspace doesn't exist on this server, so **you have a new, empty one.**",
}


def show_welcome() -> None:
    """On the page itself, since a phone hides the sidebar. It stays until the visitor moves to another page."""
    reason, page = st.session_state.get("new workspace"), page_view().page
    if reason and st.session_state.setdefault("arrival page", page) == page:
        st.info(f"{_REASONS[reason]} {BOOKMARK}", icon=":material/bookmark:")
    else:
        st.session_state.pop("new workspace", None)
        with st.container(key="bookmark-advice"):
            st.caption(BOOKMARK)
    st.sidebar.caption(BOOKMARK)
