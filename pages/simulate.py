from dataclasses import asdict, replace
from typing import Any

import streamlit as st

from fsmetrics.dashboard.shell.messages import failures_shown, show_glossary
from fsmetrics.dashboard.shell.navigation import go
from fsmetrics.dashboard.shell.state import address, remember
from fsmetrics.dashboard.widgets.filters import choice, number
from fsmetrics.dashboard.widgets.live import live_runs
from fsmetrics.dashboard.widgets.views import download, show_view
from fsmetrics.engine.classifiers import CLASSIFIERS
from fsmetrics.engine.settings import Settings, of_metrics_alone
from fsmetrics.recipe.record import Recipe
from fsmetrics.reporting.spreadsheet import csv_bytes
from fsmetrics.reporting.views.features import truth_view
from fsmetrics.reporting.views.probabilities import predicted_rate_view
from fsmetrics.reporting.views.sweep import SWEEP_SETTINGS, SWEPT_RATES, sweep_view
from fsmetrics.reporting.views.view import QUANTITIES
from fsmetrics.results.record import current_titles
from fsmetrics.scoring.metrics import PAPER_METRICS
from fsmetrics.spec import settings_of
from fsmetrics.tables.scenarios import simulate
from fsmetrics.tables.simulation import SimulatedClass

USUAL = SimulatedClass(yes_no=0.5)
SLIDERS: dict[str, tuple[str, Any, Any, Any]] = {
    "students": ("Students", 60, 2000, 20),
    "rows_per_student": ("Rows per student", 1, 10, 1),
    "base_rate": ("Base rate", 0.05, 0.95, 0.05),
    "student_effect": ("Student effect", 0.0, 3.0, 0.25),
    "useful": ("Useful features", 1, 10, 1),
    "signal": ("Signal", 0.0, 4.0, 0.25),
    "redundant": ("Redundant ones", 0, 10, 1),
    "noise": ("Noise features", 0, 40, 1),
    "yes_no": ("Yes/no share", 0.0, 1.0, 0.25),
}


def class_form() -> SimulatedClass:
    values = asdict(USUAL) | {"noise": USUAL.features - USUAL.useful - USUAL.redundant}
    hints = {name: item.help for name, item in settings_of(USUAL).items()}
    hints["noise"] = "They have nothing to do with the label."
    cells = [cell for _ in range(5) for cell in st.columns(2)]
    for cell, (name, (title, least, most, step)) in zip(cells, SLIDERS.items(), strict=False):
        with cell:
            values[name] = number(title, least, most, values[name], step, f"class {name}", help=hints[name])
    with cells[-1]:
        values["seed"] = number("Seed", 0, 9999, USUAL.seed, 1, "class seed", typed=True)
    values["features"] = values["useful"] + values["redundant"] + values.pop("noise")
    return SimulatedClass(**values)


def show_class(design: SimulatedClass, settings: Settings) -> None:
    for run_id, run in live_runs([Recipe.simulated(design, settings)]).items():
        show_view(truth_view(run, design.useful), titled=False)
        show_view(predicted_rate_view(run))
        with st.container(horizontal=True):
            if st.button("Open all its results", icon=":material/flag:"):
                go("summary", run=run_id)
            download("Download the class", "simulated.csv", lambda: csv_bytes(simulate(design)), repr(design))


def show_sweep(design: SimulatedClass, settings: Settings) -> None:
    with buttons:
        quantity = choice(
            "Show",
            list(QUANTITIES),
            lambda name: QUANTITIES[name].title,
            "swept",
            "predicted_rate",
            label_visibility="collapsed",
        )
    if done := live_runs([Recipe.simulated(replace(design, base_rate=r), settings) for r in SWEPT_RATES]):
        show_view(sweep_view(list(done.values()), quantity), titled=False)


st.title("Simulated class", anchor=False)
controls, results = st.columns([2, 3], gap="medium")
with controls, st.container(border=True, gap="xsmall"):
    design = class_form()
    classifier = choice(
        "Classifier", list(CLASSIFIERS), current_titles().__getitem__, "class classifier", "logreg"
    )
settings = of_metrics_alone(Settings(classifiers=(classifier,), **SWEEP_SETTINGS))

with results, failures_shown():
    buttons = st.container(horizontal=True)
    for sweep, label in (("0", "Run this class"), ("1", "Sweep the base rate")):
        if buttons.button(label, type="primary" if address().get("sweep", "0") == sweep else "secondary"):
            remember(sweep=sweep)
            st.rerun()
    if "sweep" not in address():
        st.info(
            "Make up a class, so that the truth is known, and see what each metric finds in it. Run it once, "
            "or at six base rates from 5% to 70%. The results then follow the sliders."
        )
    elif address()["sweep"] == "1":
        show_sweep(design, settings)
    else:
        show_class(design, settings)
show_glossary(PAPER_METRICS)
