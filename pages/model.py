import streamlit as st

from fsmetrics.dashboard.controls import choice, metric_choice
from fsmetrics.dashboard.loading import data_of, from_file
from fsmetrics.dashboard.messages import failures_shown
from fsmetrics.dashboard.navigation import link
from fsmetrics.dashboard.results import entry_titles, open_run, pick_by_address
from fsmetrics.dashboard.scoring_form import describe_model, scoring_form
from fsmetrics.dashboard.settings_form import button_with_estimate
from fsmetrics.dashboard.state import manager, remember, server_settings, workspace
from fsmetrics.dashboard.views import download
from fsmetrics.dashboard.waiting import finished
from fsmetrics.storage.model_file import read_model
from fsmetrics.workflows.fit import estimate_fit

shown = open_run("Fit and predict", partial=False)
st.subheader("1. Fit a model", anchor=False)
if (spec := shown.spec) is None:
    st.info(
        "This run's data are not here, so no model can be fitted. Choose another run, or open a saved model below."
    )
    link("data", "Upload the data")
else:
    st.write(
        "A study judges many models. This selects features once more, on all the rows, and keeps that one model."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        classifier = choice(
            "Classifier", shown.run.classifiers, shown.run.titles.__getitem__, "model-classifier", "logreg"
        )
        metric = metric_choice(shown.run)
        averaging = choice("Averaging", shown.run.averagings, key="model-averaging")
    one = spec.with_settings(classifiers=(classifier,), metrics=(metric,), averaging=(averaging,), repeats=1)
    with failures_shown():
        expected = estimate_fit(data_of(one), one.settings, server_settings().workers)
        if button_with_estimate("Fit the model", expected):
            name = f"{one.default_name}, {classifier} by {metric}"
            remember(model=manager().submit(one, name, expected.cpu_seconds, "model"))
with st.expander("Or open a saved model", icon=":material/upload:"), failures_shown():
    if file := st.file_uploader("A model's file", key=f"model-file-{st.session_state.get('models opened')}"):
        read_model(file.getvalue())
        remember(model=manager().store(file.getvalue(), file.name, None, kind="model"))
        st.session_state["models opened"] = file.file_id  # a new key empties the uploader
        st.rerun()

st.subheader("2. The model", anchor=False)
models = entry_titles([entry for entry, _ in manager().listing() if entry.kind == "model"])
if not models:
    st.info("You have no model yet. Fit one above, and then you can score a new file with it.")
    st.stop()
model_id = pick_by_address("Model", "model", models, label_visibility="collapsed")
if finished(model_id):
    path = workspace().result_path(model_id)
    saved = from_file(read_model, path)
    describe_model(saved)
    download("Download the model", "model.zip", path.read_bytes, model_id)
    st.subheader("3. Score new rows", anchor=False)
    scoring_form(saved, model_id)
