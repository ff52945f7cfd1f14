from dataclasses import replace

import streamlit as st

from fsmetrics.dashboard.controls import show_footnotes
from fsmetrics.dashboard.messages import failures_shown
from fsmetrics.dashboard.results import finished_run, open_run, pick_by_address, study_titles
from fsmetrics.dashboard.settings_form import settings_form, start_button
from fsmetrics.dashboard.state import address, remember
from fsmetrics.dashboard.views import show_lead, show_table, show_view
from fsmetrics.dashboard.waiting import finished
from fsmetrics.records import plain_json
from fsmetrics.reporting.views.what_if import QUANTITIES, two_runs_view
from fsmetrics.results.differences import setting_key, settings_side_by_side, shared_metrics
from fsmetrics.storage.example_run import EXAMPLE_ID

first = open_run("Change one thing", partial=False)
if address().get("other") == first.id:
    remember(other=None)
with (
    st.expander("Copy this run's settings, and change them", expanded="other" not in address()),
    failures_shown(),
):
    if (spec := first.spec) is None:
        st.info(
            "This run's data are not here, so it can't be run again. You can still set it beside another run."
        )
    else:
        copy = replace(spec, settings=settings_form(spec, f"copy-{first.id}", advanced_open=True))
        changed = [
            name.replace("_", " ")
            for name, value in plain_json(copy.settings).items()
            if setting_key(value) != setting_key(first.run.settings[name])
        ]
        if not changed:
            st.info("Change a setting, such as the class imbalance or the seed. Then you can run the copy.")
        elif run_id := start_button(copy, "Run the copy", f"{first.name} (other {', '.join(changed)})"):
            remember(other=run_id)
            st.rerun()

others = {run_id: title for run_id, title in study_titles().items() if run_id != first.id}
if not others:
    st.stop()
other = pick_by_address("Set it beside", "other", {"": "No other run"} | others)
if other and (other == EXAMPLE_ID or finished(other)):
    second = finished_run(other)
    settings = settings_side_by_side(first.run, second)
    differing = settings[settings["differs"]].drop(columns="differs")
    show_lead(
        f"The two runs differ in: {', '.join(differing['setting'])}."
        if len(differing)
        else "The two runs have the same settings."
    )
    if len(differing):
        show_table(differing)
    if not shared_metrics(first.run, second):
        st.info("These runs have no metric in common. Choose another run.")
        st.stop()
    for quantity in QUANTITIES:
        show_view(two_runs_view(first.run, second, quantity), second.titles)
    show_footnotes(second)
