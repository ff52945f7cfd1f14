"""The dashboard: `streamlit run app.py`, or `fsmetrics app`."""

import streamlit as st

from fsmetrics.dashboard.server import SHELL, host_check, lifespan, show_error

app = st.App(SHELL, lifespan=lifespan, middleware=host_check(), on_script_error=show_error)
