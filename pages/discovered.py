import streamlit as st

from fsmetrics.dashboard.forms.discovery_results import (
    show_downloads,
    show_features,
    show_one_feature,
    study_form,
)
from fsmetrics.dashboard.shell.loading import from_file
from fsmetrics.dashboard.shell.messages import show_notes
from fsmetrics.dashboard.shell.navigation import next_step
from fsmetrics.dashboard.shell.state import manager, workspace
from fsmetrics.dashboard.widgets.results import entry_titles, pick_by_address
from fsmetrics.dashboard.widgets.views import show_view
from fsmetrics.dashboard.widgets.waiting import finished
from fsmetrics.reporting.views.discovery import held_out_view, pareto_view
from fsmetrics.storage.discovery_file import read_discovery

heading, picker = st.columns(2, vertical_alignment="bottom")
heading.title("Features found", anchor=False)
titles = entry_titles([entry for entry, _ in manager().listing() if entry.kind == "discovery"])
if not titles:
    st.info("Nothing has been discovered yet. Search a log of your own, or the example.")
    next_step("discover", "Discover features")
    st.stop()
with picker:
    discovery_id = pick_by_address("Discovery", "discovery", titles, label_visibility="collapsed")
if not finished(discovery_id):
    st.stop()

found = from_file(read_discovery, workspace().result_path(discovery_id))
show_features(found)
study_form(found, discovery_id)
show_downloads(found, discovery_id)
show_view(held_out_view(found))
show_view(pareto_view(found))
show_one_feature(found, discovery_id)
show_notes(found.notes)
