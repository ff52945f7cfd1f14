import streamlit as st

from fsmetrics.dashboard.shell.messages import as_text, show_glossary
from fsmetrics.dashboard.shell.navigation import go, next_step
from fsmetrics.dashboard.widgets.results import finished_run
from fsmetrics.dashboard.widgets.views import show_view
from fsmetrics.reporting.views.probabilities import predicted_rate_view
from fsmetrics.reporting.views.ranks import ranks_view
from fsmetrics.reporting.wording import data_in_brief
from fsmetrics.storage.run_file import EXAMPLE_ID

st.title("fsmetrics", anchor=False)
st.write(
    "Forward selection picks a model's features by a metric. Change the metric, and you get another "
    "model. See how, on your own students."
)
with st.container(horizontal=True):
    next_step("data", "Use your own data")
    if st.button("Explore this example", icon=":material/flag:"):
        go("summary", run=EXAMPLE_ID)
    if st.button("Take a lesson", icon=":material/school:"):
        go("lessons")

run = finished_run(EXAMPLE_ID)
st.subheader("An example: who does well in an economics course?", anchor=False)
st.caption(as_text(data_in_brief(run)))
show_view(ranks_view(run), titled=False)
show_view(predicted_rate_view(run))
show_glossary(run.metrics)
