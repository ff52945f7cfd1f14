import streamlit as st

from fsmetrics.dashboard.shell.messages import show_glossary, show_warnings
from fsmetrics.dashboard.widgets.filters import several, switch
from fsmetrics.dashboard.widgets.results import finished_run, run_name, study_titles
from fsmetrics.dashboard.widgets.views import download, show_view
from fsmetrics.reporting.report import comparison_report
from fsmetrics.reporting.views.across import comparison_views
from fsmetrics.workflows.compare import compare_runs

st.title("Across data sets", anchor=False)
st.write(
    "One data set seldom settles which metric is best. Choose one finished run for each of your data sets."
)
titles = study_titles(finished_only=True)
chosen = several(
    "Your runs", list(titles), titles.__getitem__, "compared", are_ids=True, placeholder="None", wrap=True
)
published = switch(
    "Add the published results for 11 data sets (Sanyal, Bosch and Paquette, 2020)", True, "published"
)
if not chosen and not published:
    st.info("Choose at least one run, or the published results.")
    st.stop()

runs = [(run_name(run_id), finished_run(run_id)) for run_id in chosen]
comparison = compare_runs(runs, published)
names = comparison.results["dataset"].unique()
hint = "For the same students under two names. They stay in the tables, but not in the means and the test."
without = several("Data sets to leave out", names, key="without", placeholder="None", help=hint, wrap=True)
if without:
    comparison = compare_runs(runs, published, without)
show_warnings(comparison.notes, most=12)
for view in comparison_views(comparison):
    show_view(view, comparison.titles)
download(
    "Download this as a report",
    "across.html",
    lambda: comparison_report(comparison),
    f"{chosen} {published} {without}",
)
show_glossary(comparison.metrics)
