"""The pages, and the ways between them. The sidebar lists the sections, and a section's views stand in a row."""

from copy import copy
from functools import cache
from typing import Any, NamedTuple, NoReturn

import streamlit as st

from fsmetrics import paths
from fsmetrics.dashboard.shell.state import address, page_view, remember


class Place(NamedTuple):
    section: str
    title: str


SECTION_ICONS = {
    "Start": "home",
    "Data": "table",
    "Run": "play_arrow",
    "Results": "flag",
    "Predict": "model_training",
    "Compare": "compare_arrows",
    "Learn": "school",
    "Stored": "folder_open",
}

# A page's name is its address, and its script in `pages` with underscores. A section opens on its first page.
PAGES = {
    "start": Place("Start", "Start"),
    "data": Place("Data", "Data"),
    "discover": Place("Data", "Discover features"),
    "discovered": Place("Data", "Features found"),
    "run": Place("Run", "Run"),
    "summary": Place("Results", "Summary"),
    "ranks": Place("Results", "Ranks"),
    "calibration": Place("Results", "Calibration"),
    "predicted-rate": Place("Results", "Predicted rate"),
    "feature-paths": Place("Results", "Feature paths"),
    "why": Place("Results", "Why"),
    "models": Place("Results", "Models"),
    "export": Place("Results", "Export"),
    "model": Place("Predict", "Fit a model"),
    "predict": Place("Predict", "List to act on"),
    "evaluate": Place("Predict", "Check on new data"),
    "two-runs": Place("Compare", "Change one thing"),
    "across": Place("Compare", "Across data sets"),
    "atlas": Place("Compare", "Atlas"),
    "lessons": Place("Learn", "Lessons"),
    "metric-map": Place("Learn", "Map of a metric"),
    "simulate": Place("Learn", "Simulated class"),
    "runs": Place("Stored", "Stored runs"),
}


FORMER_ADDRESSES = {
    "leaderboard": ("models", {"models-part": "Leaderboard"}),
    "groups": ("models", {"models-part": "Groups"}),
    "by-day": ("models", {"models-part": "By day"}),
    "flag": ("models", {"models-part": "Whom to flag"}),
    "threshold": ("models", {"models-part": "Whom to flag", "flag-part": "Threshold"}),
    "capacity": ("models", {"models-part": "Whom to flag", "flag-part": "Capacity"}),
    "two-paths": ("why", {"why-part": "Two paths"}),
}
"""Each opens a page, with these choices made."""


def pages_of(section: str) -> list[str]:
    return [name for name, place in PAGES.items() if place.section == section]


def streamlit_page(name: str) -> Any:
    """A copy, since Streamlit marks the page that it runs. A new one would look at the disk for each link."""
    return copy(_page(name))


@cache
def _page(name: str) -> Any:
    if name in FORMER_ADDRESSES:
        return st.Page(lambda: None, title=name, url_path=name)
    place, script = PAGES[name], paths.ROOT / "pages" / f"{name.replace('-', '_')}.py"
    # No icon here: the browser would fetch it from Google, for its tab.
    return st.Page(script, title=place.title, url_path=name, default=name == "start")


def link(name: str, label: str | None = None, with_icon: bool = True, **more: Any) -> None:
    """Streamlit's own links would drop the run and the workspace from the address."""
    icon = f":material/{SECTION_ICONS[PAGES[name].section]}:" if with_icon else None
    st.page_link(streamlit_page(name), label=label, icon=icon, query_params=address(), **more)


def go(name: str, **values: str | None) -> NoReturn:
    remember(**values)
    st.switch_page(streamlit_page(name), query_params=address())


def next_step(name: str, label: str) -> None:
    if st.button(
        label, type="primary", icon=":material/arrow_forward:", icon_position="right", key=f"next-{name}"
    ):
        go(name)


def show_sidebar(current: str) -> None:
    with st.sidebar:
        for section in SECTION_ICONS:
            # Streamlit marks a link to the page that is open.
            names = pages_of(section)
            link(current if current in names else names[0], section, width="stretch")


def show_view_row(current: str) -> None:
    """The views of the current page's section."""
    if len(names := pages_of(PAGES[current].section)) > 1:
        with st.container(horizontal=True, gap=None, key="view-row"):
            for name in names:
                link(name, with_icon=False)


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
