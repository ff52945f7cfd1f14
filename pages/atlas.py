from dataclasses import replace

import streamlit as st

from fsmetrics.dashboard.shell.loading import kept
from fsmetrics.dashboard.shell.messages import show_glossary
from fsmetrics.dashboard.widgets.filters import choice, switch
from fsmetrics.dashboard.widgets.results import open_run
from fsmetrics.dashboard.widgets.views import show_lead, show_view
from fsmetrics.reporting.views.atlas import (
    PROTOCOL_TITLES,
    advice_view,
    findings_view,
    links_view,
    nearest_view,
    overall_view,
    property_view,
    rarer_view,
    regret_view,
)
from fsmetrics.results.comparison.atlas import PROPERTIES, load_atlas, protocol_of
from fsmetrics.results.record import current_titles
from fsmetrics.scoring.metrics import PAPER_METRICS

shown = open_run("Atlas", partial=False)
runs, top = {shown.name: shown.run}, st.container()
if not shown.run.outcome.is_binary:
    st.info("The atlas is of yes-or-no labels, so it says nothing of this run. Choose another run above.")
    st.stop()
with st.container(horizontal=True):
    protocol = choice(
        "Protocol",
        list(PROTOCOL_TITLES),
        PROTOCOL_TITLES.__getitem__,
        "atlas-protocol",
        protocol_of(shown.run),
    )
    is_simulated = choice("Data sets", ["Real", "Simulated"], key="atlas-kind") == "Simulated"
atlas = load_atlas(is_simulated, protocol)
advice = advice_view(atlas, runs)
with top:
    show_lead(advice.sentence)
show_view(replace(advice, sentence=""), titled=False)
show_view(kept(lambda: findings_view(is_simulated), "atlas findings", is_simulated))
if not is_simulated:
    show_view(rarer_view(atlas))
show_view(nearest_view(atlas, runs))

if switch("Show which properties matter, and the tests", key="atlas-more"):
    with st.container(horizontal=True):
        best = advice.facts.select[0]
        metric = choice(
            "Features selected by", PAPER_METRICS, current_titles().__getitem__, "atlas-metric", best
        )
        name = choice("Against", list(PROPERTIES), PROPERTIES.__getitem__, "atlas-property", "base_rate")
    show_view(property_view(atlas, metric, name, runs), titled=False)
    for view in (links_view(atlas), overall_view(atlas), *[regret_view(protocol)] * (not is_simulated)):
        show_view(view)
show_glossary(PAPER_METRICS)
