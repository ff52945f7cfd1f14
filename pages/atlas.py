import streamlit as st

from fsmetrics.dashboard.shell.messages import show_glossary
from fsmetrics.dashboard.widgets.filters import choice
from fsmetrics.dashboard.widgets.results import open_run
from fsmetrics.dashboard.widgets.views import show_view
from fsmetrics.reporting.views.atlas import links_view, nearest_view, overall_view, property_view, regret_view
from fsmetrics.results.comparison.atlas import PROPERTIES, load_atlas
from fsmetrics.results.record import current_titles
from fsmetrics.scoring.metrics import PAPER_METRICS

shown = open_run("Atlas", partial=False)
st.write(
    "The same study on many other data sets shows which metric does well where, and which are like yours."
)
with st.container(horizontal=True):
    atlas = load_atlas(choice("Data sets", ["Real", "Simulated"], key="atlas-kind") == "Simulated")
    best = atlas.summary["metric"].iloc[0]
    metric = choice("Features selected by", PAPER_METRICS, current_titles().__getitem__, "atlas-metric", best)
    name = choice("Against", list(PROPERTIES), PROPERTIES.__getitem__, "atlas-property", "base_rate")
runs = {shown.name: shown.run}
show_view(property_view(atlas, metric, name, runs), titled=False)
for view in (nearest_view(atlas, runs), overall_view(atlas), links_view(atlas), regret_view()):
    show_view(view)
show_glossary(PAPER_METRICS)
