"""The script that Streamlit runs for every page view."""

from pathlib import Path

import streamlit as st

from fsmetrics import paths
from fsmetrics.dashboard.forms.starting import start_if_pressed
from fsmetrics.dashboard.shell.messages import failures_shown
from fsmetrics.dashboard.shell.navigation import (
    FORMER_ADDRESSES,
    PAGES,
    go,
    show_sidebar,
    show_view_row,
    show_welcome,
    streamlit_page,
)
from fsmetrics.dashboard.shell.state import begin_page_view, server_settings, sync_address
from fsmetrics.dashboard.shell.turns import PAGE_TURNS
from fsmetrics.dashboard.widgets.filters import set_choice
from fsmetrics.service.runner_control import wake_runner

PAGE_TURNS.wait()
page = st.navigation(list(map(streamlit_page, [*PAGES, *FORMER_ADDRESSES])), position="hidden")
st.set_page_config(f"{page.title} · fsmetrics", "📊", layout="wide", initial_sidebar_state=200)
st.html(Path(__file__).with_name("style.css"))
st.sidebar.html(
    f"<script>{Path(__file__).with_name('page.js').read_text()}</script>", unsafe_allow_javascript=True
)
name = page.url_path or "start"
with failures_shown():
    sync_address()
    if name in FORMER_ADDRESSES:
        name, choices = FORMER_ADDRESSES[name]
        for key, value in choices.items():
            set_choice(key, value)
        go(name)
    start_if_pressed()
    begin_page_view(name)
    wake_runner(paths.home())
    show_sidebar(name)
    if server_settings().classroom:
        show_welcome()
    show_view_row(name)
    page.run()
