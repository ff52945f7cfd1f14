import streamlit as st

from fsmetrics.dashboard.shell.navigation import next_step
from fsmetrics.dashboard.widgets.controls import scoped, show_footnotes
from fsmetrics.dashboard.widgets.filters import number
from fsmetrics.dashboard.widgets.results import open_run
from fsmetrics.dashboard.widgets.views import show_view
from fsmetrics.reporting.views.probabilities import calibration_views

shown = open_run("Calibration")
usual = shown.run.recipe.settings.window
with st.container(horizontal=True):
    run = scoped(shown.run)
    hint = (
        "A small window is noisy, and a large one hides errors. Confidence intervals are drawn only at "
        f"this run's own {usual}."
    )
    most = max(usual, run.tested_rows)
    window = number("Window size, in rows", 2, most, usual, 10, "window", typed=True, help=hint, width=230)
for position, view in enumerate(calibration_views(run, window)):
    show_view(view, run.titles, titled=position > 0)
next_step("predicted-rate", "See the predicted rate")
show_footnotes(run)
