"""One study on several days of a course, and adding more days."""

import streamlit as st

from fsmetrics.dashboard.shell.loading import prepared
from fsmetrics.dashboard.shell.messages import failures_shown
from fsmetrics.dashboard.shell.state import manager, server_settings, workspace
from fsmetrics.dashboard.widgets.filters import choice
from fsmetrics.dashboard.widgets.results import ShownRun, finished_run, recipe_of_run
from fsmetrics.dashboard.widgets.views import show_view
from fsmetrics.dashboard.widgets.waiting import finished
from fsmetrics.discovery.logs.timing import as_point
from fsmetrics.errors import InputError
from fsmetrics.reporting.views.by_day import by_day_view
from fsmetrics.results.comparison.by_day import ByDay, as_of

_MOST_NEW_DAYS = 12


def runs_on_other_days(shown: ShownRun) -> dict[str, str]:
    """By as-of time, the id of each finished or active run that differs from this one in nothing else."""
    recipe, own_time = workspace().entry(shown.id).recipe, str(as_of(shown.run.recipe))
    found: dict[str, str] = {}
    for entry, status in manager().listing():
        if entry.kind != "study" or not entry.recipe or not (status.is_active or status.state == "finished"):
            continue
        if (time := as_of(entry.recipe)) not in (None, own_time) and entry.recipe.on_day(own_time) == recipe:
            found.setdefault(str(time), entry.id)
    return found


def more_days_form(shown: ShownRun, others: dict[str, str]) -> None:
    recipe = recipe_of_run(shown.id, shown.stored)
    if recipe is None:
        st.caption("To add days here, start the study from Discover features, with its tables uploaded.")
        return
    hint = "Numbers or dates like this run's, with commas between. Each gets a study with the same settings."
    typed = st.text_input("Other days to predict on", key=f"more-days-{shown.id}", help=hint, width=280)
    if st.button("Run these days", type="primary", icon=":material/play_arrow:"):
        with failures_shown():
            times = dict.fromkeys(time.strip() for time in typed.replace(";", ",").split(",") if time.strip())
            if not 0 < len(times) <= _MOST_NEW_DAYS:
                raise InputError(f"Type from 1 to {_MOST_NEW_DAYS} days, with commas between.")
            checked = {time: prepared(recipe.on_day(time)) for time in times}
            known = {as_point(str(time)) for time in (*others, as_of(recipe))}
            for time in {
                as_point(time): time for time in times if as_point(time) not in known
            }.values():  # 60.0 is 60
                expected = checked[time].estimate(server_settings().workers)
                manager().submit(recipe.on_day(time), cpu_seconds=expected.cpu_seconds)
            st.rerun()


def show_by_day(shown: ShownRun) -> None:
    run, others = shown.run, runs_on_other_days(shown)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        scorer = choice(
            "Evaluation metric", run.reported, run.titles.__getitem__, "by-day-judge", run.usual_scorer
        )
        more_days_form(shown, others)
    states = {run_id: manager().status(run_id) for run_id in others.values()}
    if waiting := [run_id for run_id, status in states.items() if status.is_active]:
        finished(*waiting)
    done = [finished_run(run_id) for run_id, status in states.items() if status.state == "finished"]
    show_view(by_day_view(ByDay([*done, run]), scorer), run.titles, titled=False)
