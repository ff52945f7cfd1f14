import streamlit as st

from fsmetrics.dashboard.shell.messages import show_glossary
from fsmetrics.dashboard.widgets.controls import metric_choice, model_choice, place_choice
from fsmetrics.dashboard.widgets.filters import number
from fsmetrics.dashboard.widgets.results import open_run
from fsmetrics.dashboard.widgets.views import show_lead, show_view
from fsmetrics.reporting.views.path import mark_row, parting_sentence, path_chart, step_sentence
from fsmetrics.reporting.views.view import View

opened = open_run("Two paths")
run = opened.run
with st.container(horizontal=True):
    model = model_choice(opened, with_metric=False) | place_choice(run, with_fold=True)
with st.container(horizontal=True, vertical_alignment="bottom"):
    metrics = [
        metric_choice(run, "First metric", "auc"),
        metric_choice(run, "Second metric", "recall" if "recall" in run.metrics else run.metrics[-1]),
    ]
    paths = [run.path(metric=metric, **model) for metric in metrics]
    last = max(1, *(int(path["step"].max()) for path in paths))
    step = number("Step", 0, last, min(3, last), 1)
show_lead(f"{step_sentence(run.titles, paths[0], paths[1], step)} {parting_sentence(run.titles, *paths)}")

room = max(map(len, paths))
for side, (column, metric, path) in enumerate(zip(st.columns(2), metrics, paths, strict=True)):
    with column:
        shown = int((path["step"] <= step).sum())
        chart = path_chart(path, run.metric(metric), shown=shown, room=room, runners_up=False)
        if step in path["step"].to_numpy():
            mark_row(chart, shown - 1)
        show_view(View(f"path-{side + 1}", run.titles[metric], "", chart, path), run.titles, titled=False)
st.caption(
    "The band marks the current step, a star the subset kept, and hollow dots the steps tried after it. "
    "Both searches see the same "
    "students. With the paper's grid, each path is that of its own winning grid point."
)
show_glossary(metrics)
