import streamlit as st

from fsmetrics.dashboard.controls import metric_choice, model_choice
from fsmetrics.dashboard.glossary import show_glossary
from fsmetrics.dashboard.messages import as_text
from fsmetrics.dashboard.results import open_run
from fsmetrics.dashboard.views import show_lead, show_view
from fsmetrics.reporting.charts.paths import path_chart
from fsmetrics.reporting.views.view import View
from fsmetrics.reporting.views.what_if import parting_sentence

run = open_run("Two paths").run
with st.container(horizontal=True):
    model = model_choice(run, with_fold=True)
with st.container(horizontal=True, vertical_alignment="bottom"):
    metrics = [
        metric_choice(run, "First metric", "auc"),
        metric_choice(run, "Second metric", "recall" if "recall" in run.metrics else run.metrics[-1]),
    ]
    paths = [run.path(metric=metric, **model) for metric in metrics]
    longest = max(map(len, paths))
    shown = st.slider("Steps shown", 0, longest, min(3, longest), key=f"steps-{longest}")
show_lead(parting_sentence(run, *paths))

for side, (column, metric, path) in enumerate(zip(st.columns(2), metrics, paths, strict=True)):
    with column:
        chart = path_chart(path, run.metric(metric), shown=shown, room=longest, runners_up=False)
        show_view(View(f"path-{side + 1}", as_text(run.titles[metric]), "", chart, path))
st.caption(
    "A star marks the subset kept, and hollow dots the steps tried after it. Both searches see the same "
    "students. With the paper's grid, each path is that of its own winning grid point."
)
show_glossary(metrics)
