"""The script that Streamlit runs for every page view."""

from pathlib import Path

import streamlit as st

from fsmetrics import paths
from fsmetrics.dashboard.shell.messages import failures_shown
from fsmetrics.dashboard.shell.navigation import (
    PAGES,
    show_sidebar,
    show_view_row,
    show_welcome,
    streamlit_page,
)
from fsmetrics.dashboard.shell.state import begin_page_view, server_settings, sync_address
from fsmetrics.dashboard.shell.turns import PAGE_TURNS
from fsmetrics.dashboard.widgets.results import run_in_address
from fsmetrics.service.runner_control import wake_runner

PAGE_TURNS.wait()
st.set_page_config(layout="wide", initial_sidebar_state=200)
st.html(Path(__file__).with_name("style.css"))
# On a phone the sidebar covers the page, and Streamlit closes it only after its own links.
st.sidebar.html(
    """<script>
    window.closeSidebar ??= ({target}) => innerWidth < 768 && target.closest('[data-testid=stSidebar] a')
        && document.querySelector('[data-testid=stSidebarCollapseButton] button').click();
    document.addEventListener('click', window.closeSidebar);
    </script>""",
    unsafe_allow_javascript=True,
)
page = st.navigation([streamlit_page(name) for name in PAGES], position="hidden")
st.set_page_config(page_title=f"{page.title} · fsmetrics", page_icon="📊")
name = page.url_path or "start"
with failures_shown():
    sync_address()
    begin_page_view(name)
    wake_runner(paths.home())
    show_sidebar(name)
    if server_settings().classroom:
        show_welcome()
    show_view_row(name, run_in_address() if PAGES[name].section == "Results" else None)
    page.run()
