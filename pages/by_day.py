import streamlit as st

from fsmetrics.dashboard.forms.by_day import more_days_form, runs_on_other_days
from fsmetrics.dashboard.shell.state import manager
from fsmetrics.dashboard.widgets.filters import choice
from fsmetrics.dashboard.widgets.results import finished_run, open_run
from fsmetrics.dashboard.widgets.views import show_view
from fsmetrics.dashboard.widgets.waiting import finished
from fsmetrics.reporting.views.by_day import by_day_view
from fsmetrics.results.comparison.by_day import ByDay

shown = open_run("By day", partial=False)
run, others = shown.run, runs_on_other_days(shown)
with st.container(horizontal=True, vertical_alignment="bottom"):
    judge = choice("Judged by", run.reported, run.titles.__getitem__, "by-day-judge", run.usual_judge)
    more_days_form(shown, others)
states = {run_id: manager().status(run_id) for run_id in others.values()}
if waiting := [run_id for run_id, status in states.items() if status.is_active]:
    finished(*waiting)
done = [finished_run(run_id) for run_id, status in states.items() if status.state == "finished"]
show_view(by_day_view(ByDay([*done, run]), judge), run.titles, titled=False)
