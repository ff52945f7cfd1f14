from dataclasses import replace

import streamlit as st

from fsmetrics.dashboard.forms.settings import settings_form
from fsmetrics.dashboard.forms.starting import start_button
from fsmetrics.dashboard.shell.messages import failures_shown
from fsmetrics.dashboard.shell.state import address, remember
from fsmetrics.dashboard.widgets.controls import show_footnotes
from fsmetrics.dashboard.widgets.results import (
    finished_run,
    open_run,
    pick_by_address,
    recipe_of_run,
    study_titles,
)
from fsmetrics.dashboard.widgets.views import show_lead, show_table, show_view
from fsmetrics.dashboard.widgets.waiting import finished
from fsmetrics.reporting.views.two_runs import (
    difference_sentence,
    differing_settings,
    settings_in_words,
    two_runs_view,
)
from fsmetrics.reporting.views.view import OF_ANY_RUN
from fsmetrics.results.comparison.differences import shared_metrics
from fsmetrics.storage.run_file import EXAMPLE_ID

first = open_run("Change one thing", partial=False)
if address().get("other") == first.id:
    remember(other=None)
with (
    st.expander("Copy this run's settings, and change them", expanded="other" not in address()),
    failures_shown(),
):
    if (recipe := first.recipe) is None:
        st.info(
            "This run's data are not here, so it can't be run again. You can still set it beside another run."
        )
    else:
        key = f"copy-{first.id}"
        copy = replace(
            recipe, settings=settings_form(st.session_state.get(key, recipe), key, advanced_open=True)
        )
        st.session_state[key] = copy
        before, after = (settings_in_words(one.settings, first.run.titles) for one in (recipe, copy))
        changed = [title.lower() for title in before if before[title] != after[title]]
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
    differing = differing_settings(first.run, second)
    show_lead(difference_sentence(first.run, second, (first.recipe, recipe_of_run(other, second))))
    if len(differing):
        show_table(differing)
    if not shared_metrics(first.run, second):
        st.info("These runs have no metric in common. Choose another run.")
        st.stop()
    for quantity in OF_ANY_RUN:
        show_view(two_runs_view(first.run, second, quantity), second.titles)
    show_footnotes(second)
