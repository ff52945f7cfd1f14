"""Choose one of a run's models and whom it flags, and fit it."""

from dataclasses import replace

import streamlit as st

from fsmetrics.dashboard.controls import metric_choice
from fsmetrics.dashboard.filters import choice, number, set_choice
from fsmetrics.dashboard.loading import data_of, kept
from fsmetrics.dashboard.navigation import go
from fsmetrics.dashboard.results import ShownRun
from fsmetrics.dashboard.settings_form import button_with_estimate
from fsmetrics.dashboard.state import manager, remember, server_settings
from fsmetrics.engine.flagging import USUAL_THRESHOLD, Flagging
from fsmetrics.engine.spec import StudySpec
from fsmetrics.errors import counted
from fsmetrics.results.threshold import Thresholded
from fsmetrics.workflows.fit import prepare_fit

_WAYS = {"threshold": "Above a threshold", "count": "A number of rows", "share": "A share of the rows"}
_MOST_PLACES = 1_000_000_000
_AT_ONCE = "fit at once"


def flagging_controls(usual: Flagging, key: str) -> Flagging:
    capacity = usual.capacity or 0
    usual_way = "threshold" if not capacity else "share" if capacity < 1 else "count"
    way = choice("Flag", list(_WAYS), _WAYS.__getitem__, f"{key}-way", usual_way)
    if way == "threshold":
        return Flagging(number("Threshold", 0.0, 1.0, usual.cut, 0.05, f"{key}-threshold", True, width=150))
    if way == "count":
        places = int(capacity) or 50
        return Flagging(capacity=number("Rows", 1, _MOST_PLACES, places, 5, f"{key}-count", True, width=150))
    percent = 100 * capacity if 0 < capacity < 1 else 10.0
    percent = number("Percent", 0.0001, 99.9999, percent, 5.0, f"{key}-share", True, width=150, format="%g")
    return Flagging(capacity=round(percent / 100, 10))


def fit_form(shown: ShownRun, spec: StudySpec) -> None:
    run = shown.run
    with st.container(horizontal=True, vertical_alignment="bottom"):
        classifier = choice(
            "Classifier", run.classifiers, run.titles.__getitem__, "model-classifier", "logreg"
        )
        metric = metric_choice(run)
        averaging = choice("Averaging", run.averagings, key="model-averaging")
        flagging = flagging_controls(Flagging(capacity=spec.settings.capacity), "flag")
    one = spec.with_settings(classifiers=(classifier,), metrics=(metric,), averaging=(averaging,))
    prepared = kept(lambda: prepare_fit(one, data_of(one)), "fit", one, sources=one.sources)
    expected = prepared.estimate(server_settings().workers)
    asked_already = st.session_state.pop(_AT_ONCE, False) and not expected.is_hopeless
    if button_with_estimate("Fit the model", expected) or asked_already:
        name = f"{one.default_name}, {classifier} by {metric}{_in_brief(flagging)}"
        remember(model=manager().submit(replace(one, flagging=flagging), name, expected.cpu_seconds, "model"))
        st.rerun()  # the links above must carry the new model


def _in_brief(flagging: Flagging) -> str:
    if (capacity := flagging.capacity) is not None:
        return f", top {100 * capacity:g}%" if capacity < 1 else f", top {capacity:,.0f}"
    return "" if flagging.cut == USUAL_THRESHOLD else f", above {flagging.cut:g}"


def offer_to_keep(shown: ShownRun, model: Thresholded, threshold: float) -> None:
    """Buttons that fit a model with this threshold, or with as many places as it flags."""
    if shown.spec is None or not shown.is_finished:
        return
    tp, fp, *_ = (int(cell[0]) for cell in model.confusion(threshold))
    offers = {"threshold": (f"flags above {threshold:g}", threshold)}
    if tp + fp:
        offers["count"] = (f"flags the highest {counted(tp + fp, 'row')}", tp + fp)
    with st.container(horizontal=True):
        for way, (words, value) in offers.items():
            if st.button(f"Save a model that {words}", icon=":material/model_training:", key=f"keep-{way}"):
                set_choice("model-classifier", model.classifier)
                set_choice("model-averaging", model.averaging)
                set_choice("Features selected by", model.metric)
                set_choice("flag-way", way)
                set_choice(f"flag-{way}", value)
                st.session_state[_AT_ONCE] = True
                go("model")
