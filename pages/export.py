import streamlit as st

from fsmetrics.dashboard.shell.loading import data_of
from fsmetrics.dashboard.shell.messages import as_text
from fsmetrics.dashboard.shell.navigation import link
from fsmetrics.dashboard.widgets.focus import focus_control
from fsmetrics.dashboard.widgets.results import open_run
from fsmetrics.dashboard.widgets.views import download, show_view
from fsmetrics.recipe.plans import RECIPE_FILE, recipe_toml
from fsmetrics.reporting.command import repeat_command
from fsmetrics.reporting.methods import citations, methods_sections
from fsmetrics.reporting.outputs import all_tables
from fsmetrics.reporting.report import report_file, run_report
from fsmetrics.reporting.tripod import tripod_view
from fsmetrics.reporting.views.validation import participant_views
from fsmetrics.results.recommendation.decision import decision_of
from fsmetrics.service.stored_items import shared_table
from fsmetrics.storage.run_file import run_bytes

shown = open_run("Export")
run, recipe = shown.run, shown.recipe
identity = f"{shown.id} {shown.name} {shown.is_finished} {run.recipe.settings} {run.focus}"


def offer_tables() -> None:
    st.subheader("Every table", anchor=False)
    st.write(
        "Each view's table, and the results down to each prediction. These files **include student ids**."
    )
    download(
        "Download the tables", "tables.zip", lambda: all_tables(run, shown.is_finished, shown.name), identity
    )


if not shown.is_finished:
    offer_tables()
    st.caption(
        "The download is marked as unfinished. The report and the file for a colleague need the whole run."
    )
    st.stop()
focus_control(run)
report, tables, sharing = st.columns(3, border=True)
with report:
    st.subheader("The report", anchor=False)
    st.write(
        "The results, the methods and the TRIPOD+AI checklist. The web page works offline, and has every chart. "
        "The Word file has what a paper needs."
    )
    download("Download the report", "report.html", lambda: run_report(run), identity, type="primary")
    download("Download it for Word", "report.docx", lambda: report_file(run, "report.docx"), identity)
with tables:
    offer_tables()
with sharing:
    st.subheader("For a colleague", anchor=False)
    st.write(
        "One file that opens under Stored. It holds the run's name, each row's label and predictions, "
        "and the features' names and summaries."
        + " It has each group's figures too, but not who is in which."
        * bool(run.sliced)
    )
    with_ids = st.checkbox("Add student ids")
    with_values = st.checkbox(
        "Add feature values",
        disabled=recipe is None or recipe.discovery is not None,
        help="For a study of one table, whose data are here.",
    )
    values = shared_table(data_of(recipe), with_ids) if with_values and recipe else None
    download(
        "Download the run",
        "run.zip",
        lambda: run_bytes(run, with_ids=with_ids, data=values, title=shown.name),
        f"{identity} {with_ids} {with_values}",
    )

with st.expander("Methods, for a paper"):
    for heading, text in methods_sections(run).items():
        st.markdown(f"**{heading}.** {as_text(text)}")
    st.caption("\n".join(f"- {as_text(work)}" for work in citations(run)))
for view in (
    *participant_views(run.record.participants),
    tripod_view(run, decision_of(run).has_model),
):
    with st.expander(view.title):
        show_view(view, run.titles, titled=False)
st.subheader("Repeat this run", anchor=False)
st.code(repeat_command(run), None, wrap_lines=True)
if not run.own_objects:
    st.write(
        "Or keep its recipe. The Run page loads it, and so does `fsmetrics run --recipe`, from the data's folder."
    )
    download("Download the recipe", RECIPE_FILE, recipe_toml([run.recipe]))
link("model", "Fit a model to all the data, and score new students")
