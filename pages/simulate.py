from dataclasses import asdict, replace
from typing import Any

import streamlit as st

from fsmetrics.dashboard.filters import choice
from fsmetrics.dashboard.glossary import show_glossary
from fsmetrics.dashboard.navigation import go
from fsmetrics.dashboard.results import live_runs
from fsmetrics.dashboard.views import download, show_view
from fsmetrics.engine.classifiers import CLASSIFIERS
from fsmetrics.engine.settings import Settings
from fsmetrics.engine.spec import StudySpec
from fsmetrics.reporting.spreadsheet import csv_bytes
from fsmetrics.reporting.views.features import truth_view
from fsmetrics.reporting.views.probabilities import predicted_rate_view
from fsmetrics.reporting.views.what_if import SWEPT, sweep_view
from fsmetrics.results.record import current_titles
from fsmetrics.scoring.metrics import PAPER_METRICS
from fsmetrics.spec import settings_of
from fsmetrics.tables.simulation import SimulatedClass, simulate

SWEPT_RATES = (0.05, 0.1, 0.2, 0.35, 0.5, 0.7)
SLIDERS: list[dict[str, tuple[str, Any, Any, Any]]] = [
    {
        "students": ("Students", 60, 2000, 20),
        "rows_per_student": ("Rows per student", 1, 10, 1),
        "base_rate": ("Base rate", 0.05, 0.95, 0.05),
    },
    {
        "useful": ("Useful features", 1, 10, 1),
        "redundant": ("Redundant features", 0, 10, 1),
        "noise": ("Noise features", 0, 40, 1),
    },
    {
        "signal": ("Signal", 0.0, 4.0, 0.25),
        "student_effect": ("Student effect", 0.0, 3.0, 0.25),
        "yes_no": ("Share of yes/no features", 0.0, 1.0, 0.25),
    },
]

st.title("Simulated class", anchor=False)
st.write("Make up a class, so that the truth is known, and see what each metric finds in it.")
now, classifier, sweep = st.session_state.get("simulation", (SimulatedClass(yes_no=0.5), "logreg", None))
with st.form("class"):
    values = asdict(now) | {"noise": now.features - now.useful - now.redundant}
    for column, sliders in zip(st.columns(3, gap="large"), SLIDERS, strict=True):
        for name, (title, least, most, step) in sliders.items():
            hint = (
                settings_of(now)[name].help if name != "noise" else "They have nothing to do with the label."
            )
            values[name] = column.slider(title, least, most, values[name], step, help=hint)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        classifier = st.selectbox(
            "Classifier",
            CLASSIFIERS,
            list(CLASSIFIERS).index(classifier),
            current_titles().__getitem__,
            width=230,
        )
        values["seed"] = st.number_input("Seed", 0, 9999, now.seed, width=130)
        pressed = (
            st.form_submit_button("Run this class", type="primary"),
            st.form_submit_button("Sweep the base rate"),
        )
if any(pressed):
    values["features"] = values["useful"] + values["redundant"] + values.pop("noise")
    now, sweep = SimulatedClass(**values), pressed[1]
    st.session_state["simulation"] = (now, classifier, sweep)
if sweep is None:
    st.info("Set the controls, then run one class, or sweep six base rates from 5% to 70%.")
    st.stop()

settings = Settings(classifiers=(classifier,), averaging=("macro",), repeats=2)
designs = [replace(now, base_rate=rate) for rate in SWEPT_RATES] if sweep else [now]
if done := live_runs([StudySpec.simulated(design, settings) for design in designs]):
    runs = list(done.values())
    if sweep:
        show_view(sweep_view(runs, choice("Show", list(SWEPT), SWEPT.__getitem__, "swept", "predicted_rate")))
    else:
        show_view(truth_view(runs[0], now.useful))
        show_view(predicted_rate_view(runs[0]))
        with st.container(horizontal=True):
            if st.button("Open all its results", icon=":material/flag:"):
                go("summary", run=next(iter(done)))
            download("Download the class", "simulated.csv", lambda: csv_bytes(simulate(now)), repr(now))
    show_glossary(PAPER_METRICS)
