import streamlit as st

from fsmetrics.dashboard.shell.navigation import go, link, next_step
from fsmetrics.dashboard.widgets.controls import scoped, show_footnotes
from fsmetrics.dashboard.widgets.filters import set_choice
from fsmetrics.dashboard.widgets.results import open_run
from fsmetrics.dashboard.widgets.views import show_view
from fsmetrics.reporting.views.probabilities import predicted_rate_view

run = open_run("Predicted rate").run
with st.container(horizontal=True):
    run = scoped(run)
show_view(predicted_rate_view(run), run.titles, titled=False)
with st.container(horizontal=True, vertical_alignment="center"):
    next_step("feature-paths", "See the features")
    link("why", "See why the metrics differ")
    if run.outcome.is_binary and st.button("Try another threshold", type="tertiary", icon=":material/flag:"):
        set_choice("models-part", "Whom to flag")
        go("models")
show_footnotes(run)
