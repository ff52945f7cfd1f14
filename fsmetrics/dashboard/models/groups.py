"""The model in focus by groups of students, and adding more groups."""

import streamlit as st

from fsmetrics.dashboard.forms.groups import columns_of, new_groups
from fsmetrics.dashboard.shell.messages import failures_shown
from fsmetrics.dashboard.shell.navigation import go
from fsmetrics.dashboard.shell.state import address, manager
from fsmetrics.dashboard.widgets.filters import choice, set_choice
from fsmetrics.dashboard.widgets.results import ShownRun
from fsmetrics.dashboard.widgets.views import show_view
from fsmetrics.reporting.views.groups import GAP_TITLES, gaps_by_metric_views, model_views
from fsmetrics.results.recommendation.decision import decision_of
from fsmetrics.results.run import Run, with_sliced
from fsmetrics.storage.run_file import EXAMPLE_ID, run_bytes
from fsmetrics.workflows.groups import add_groups


def show_groups(shown: ShownRun) -> None:
    run, decision = shown.run, decision_of(shown.run)
    if not run.sliced:
        st.write(
            "See whether the model serves every group of students equally well. Choose a category, such as gender, "
            "or a number to cut into bands. Nothing is refitted."
        )
        _offer_more(shown)
        return
    columns = {column.record.by: column for column in run.sliced}
    column = columns[choice("Groups by", list(columns), key="groups-by")]
    for position, view in enumerate(model_views(decision, column)):
        show_view(view, run.titles, titled=position > 0)
    if gaps_by_metric_views(decision.evidence, column):
        st.subheader("Which metric narrows the gaps?", anchor=False)
        measure = choice(
            "Gap", ["", *column.record.gaps], lambda name: GAP_TITLES.get(name, "Their mean"), "groups-gap"
        )
        views = gaps_by_metric_views(decision.evidence, column, [measure] if measure else column.record.gaps)
        for view in views:
            show_view(view, run.titles, titled=False)
        if not views:
            st.info("This gap is undefined, because no two groups have the rows that it needs.")
    st.subheader("More groups", anchor=False)
    _offer_more(shown)
    if shown.recipe and st.button(
        "Take the groups shown out of this run", type="tertiary", icon=":material/delete:"
    ):
        _keep(shown, with_sliced(shown.stored, [other for other in run.sliced if other is not column]))


def _offer_more(shown: ShownRun) -> None:
    if (recipe := shown.recipe) is None:
        st.info("This run came without its data, so groups can't be added here. Its author can add them.")
        return
    with failures_shown():
        if by := new_groups(recipe):
            with st.spinner("Comparing the groups"):
                changed = add_groups(shown.stored, columns_of(recipe), [by])
            set_choice("groups-by", by)
            _keep(shown, changed)


def _keep(shown: ShownRun, changed: Run) -> None:
    """The example is everyone's, so it becomes a run of the user's own."""
    if shown.id == EXAMPLE_ID:
        copy = manager().store(run_bytes(changed), f"{shown.name}, with groups", shown.recipe)
        go("models", run=copy, focus=address().get("focus"))
    manager().replace_result(shown.id, run_bytes(changed))
    st.rerun()
