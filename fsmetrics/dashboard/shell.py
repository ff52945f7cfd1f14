"""The script that Streamlit runs for every page view."""

import streamlit as st

from fsmetrics import paths
from fsmetrics.dashboard.messages import failures_shown
from fsmetrics.dashboard.navigation import PAGES, show_sidebar, streamlit_page
from fsmetrics.dashboard.state import sync_address
from fsmetrics.service.runner_control import wake_runner

st.set_page_config(layout="wide", initial_sidebar_state=250)
st.html(
    "<style>[data-testid=stMainBlockContainer] {padding: 3rem 3rem 4rem; max-width: 80rem}"
    "[data-testid=stSidebarHeader] {height: 2rem; margin-bottom: 0}"
    "[data-testid=stProgress] * {transition: none}"  # gliding takes a tenth of a core from the run
    "[data-testid=stCaptionContainer] {opacity: 0.85}</style>"
)
page = st.navigation([streamlit_page(name) for name in PAGES], position="hidden")
st.set_page_config(page_title=f"{page.title} · fsmetrics", page_icon="📊")
with failures_shown():
    sync_address()
    wake_runner(paths.home())
    show_sidebar()
    page.run()
