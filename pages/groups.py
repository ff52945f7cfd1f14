import streamlit as st

from fsmetrics.dashboard.forms.groups import columns_of, new_groups
from fsmetrics.dashboard.shell.messages import failures_shown
from fsmetrics.dashboard.shell.navigation import go
from fsmetrics.dashboard.shell.state import manager
from fsmetrics.dashboard.widgets.controls import choice_of_model, show_footnotes
from fsmetrics.dashboard.widgets.filters import choice, set_choice
from fsmetrics.dashboard.widgets.results import open_run
from fsmetrics.dashboard.widgets.views import show_view
from fsmetrics.execution.progress import Progress
from fsmetrics.reporting.views.groups import GAP_TITLES, choice_views, gaps_by_metric_views
from fsmetrics.results.recommendation.verdict import verdicts_of
from fsmetrics.results.run import Run, with_sliced
from fsmetrics.storage.run_file import EXAMPLE_ID, run_bytes
from fsmetrics.workflows.groups import add_groups

shown = open_run("Groups", partial=False)
run, recipe = shown.run, shown.recipe


def keep(changed: Run) -> None:
    """The example is everyone's, so it becomes a run of the user's own."""
    if shown.id == EXAMPLE_ID:
        go("groups", run=manager().store(run_bytes(changed), f"{shown.name}, with groups", recipe))
    manager().replace_result(shown.id, run_bytes(changed))
    st.rerun()


def offer_more_groups() -> None:
    if recipe is None:
        st.info("This run came without its data, so groups can't be added here. Its author can add them.")
        return
    with failures_shown():
        if by := new_groups(recipe):
            bar = st.progress(0.0)

            def watch(now: Progress) -> None:
                if round(now.share * 1000) % 20 == 0:
                    bar.progress(now.share, now.stage)

            changed = add_groups(shown.stored, columns_of(recipe), [by], watch)
            set_choice("groups-by", by)
            keep(changed)


if not run.sliced:
    st.write(
        "See whether the models serve every group of students equally well. Choose a category, such as gender, "
        "or a number to cut into bands. Nothing is refitted."
    )
    offer_more_groups()
    st.stop()

columns = {column.record.by: column for column in run.sliced}
with st.container(horizontal=True):
    by = choice("Groups by", list(columns), key="groups-by")
    model = choice_of_model(shown)
for position, view in enumerate(choice_views(run, columns[by], model)):
    show_view(view, run.titles, titled=position > 0)

evidence = verdicts_of(run)
if gaps_by_metric_views(evidence, columns[by]):
    st.subheader("Which metric narrows the gaps?", anchor=False)
    measure = choice(
        "Gap",
        ["", *columns[by].record.gaps],
        lambda name: GAP_TITLES.get(name, "Their mean"),
        "groups-gap",
    )
    views = gaps_by_metric_views(evidence, columns[by], [measure] if measure else columns[by].record.gaps)
    for view in views:
        show_view(view, run.titles, titled=False)
    if not views:
        st.info("This gap is undefined, because no two groups have the rows that it needs.")

st.subheader("More groups", anchor=False)
offer_more_groups()
if recipe is not None and st.button(
    "Take the groups shown out of this run", type="tertiary", icon=":material/delete:"
):
    keep(with_sliced(shown.stored, [column for name, column in columns.items() if name != by]))
show_footnotes(run)
