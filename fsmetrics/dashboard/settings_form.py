"""Choose a study's settings, see what they will cost, and start it."""

from dataclasses import replace

import streamlit as st

from fsmetrics.analysis.run import classifier_title, metric_title
from fsmetrics.dashboard.glossary import METHOD_TERMS, show_glossary
from fsmetrics.dashboard.loading import data_of, prepared
from fsmetrics.dashboard.messages import as_text, show_warnings
from fsmetrics.dashboard.state import manager, server_settings
from fsmetrics.engine.backends import BACKENDS
from fsmetrics.engine.classifiers import CLASSIFIERS
from fsmetrics.engine.settings import GRIDS, RANGES, Settings
from fsmetrics.engine.splits import IMBALANCE
from fsmetrics.runs.estimate import Estimate
from fsmetrics.runs.progress import duration_text
from fsmetrics.runs.studies import StudyRequest
from fsmetrics.scoring.averaging import AVERAGINGS
from fsmetrics.scoring.metrics import METRICS

_GRID_TITLES = {"quick": "Quick: one setting each", "paper": "Paper: up to 25 settings each"}
_BACKEND_TITLES = {"compiled": "Compiled (fast)", "sklearn": "scikit-learn (slow reference)"}
_NUMBERS = ("repeats", "seed", "patience", "outer_folds", "inner_folds", "window")


def settings_form(request: StudyRequest, key: str, advanced_open: bool = False) -> Settings:
    now = request.settings
    classifiers = st.pills(
        "Classifiers",
        CLASSIFIERS,
        selection_mode="multi",
        default=now.classifiers,
        format_func=classifier_title,
        key=f"{key}-classifiers",
    )
    metrics = st.pills(
        "Metrics to select features by",
        METRICS,
        selection_mode="multi",
        default=now.metrics,
        format_func=metric_title,
        key=f"{key}-metrics",
    )
    show_glossary(list(METRICS))
    with st.expander("Advanced settings", expanded=advanced_open, icon=":material/settings:"):
        left, right = st.columns(2)
        imbalance = left.selectbox(
            "Class imbalance",
            IMBALANCE,
            list(IMBALANCE).index(now.imbalance),
            IMBALANCE.__getitem__,
            key=f"{key}-imbalance",
        )
        grid = right.selectbox(
            "Hyperparameter grid", GRIDS, GRIDS.index(now.grid), _GRID_TITLES.__getitem__, key=f"{key}-grid"
        )
        cells = [*st.columns(3), *st.columns(3)]
        numbers = {
            name: cell.number_input(
                name.replace("_", " ").capitalize(),
                *RANGES[name],
                getattr(now, name),
                key=f"{key}-{name}",
                help=METHOD_TERMS[name],
            )
            for cell, name in zip(cells, _NUMBERS, strict=True)
        }
        left, right = st.columns(2)
        averaging = left.pills(
            "Averaging",
            AVERAGINGS,
            selection_mode="multi",
            default=now.averaging,
            key=f"{key}-averaging",
            help=METHOD_TERMS["averaging"],
        )
        backend = right.selectbox(
            "Back end",
            BACKENDS,
            BACKENDS.index(now.backend),
            _BACKEND_TITLES.__getitem__,
            key=f"{key}-backend",
        )
        columns = list(dict.fromkeys([*data_of(request).dataset.columns, *now.force]))
        force = left.multiselect(
            "Features to force in", columns, now.force, key=f"{key}-force", placeholder="None", wrap=True
        )
        blocks = right.checkbox("Select a category's levels as one block", now.blocks, key=f"{key}-blocks")
    return replace(
        now,
        classifiers=tuple(name for name in CLASSIFIERS if name in classifiers),
        metrics=tuple(name for name in METRICS if name in metrics),
        averaging=tuple(name for name in AVERAGINGS if name in averaging),
        grid=grid,
        imbalance=imbalance,
        backend=backend,
        force=tuple(force),
        blocks=blocks,
        **numbers,
    )


def start_button(request: StudyRequest, label: str, name: str = "") -> str | None:
    """Check the study and say how long it will take. Once the button is pressed, the new run's id."""
    study = prepared(request)
    expected = study.estimate(server_settings().workers)
    show_warnings(study.study.notes)
    return (
        manager().submit(request, name, expected.cpu_seconds)
        if button_with_estimate(label, expected)
        else None
    )


def button_with_estimate(label: str, expected: Estimate) -> bool:
    server = server_settings()
    allowed = True
    if expected.is_hopeless:
        st.error(as_text(expected.warning), icon=":material/hourglass_disabled:")
        allowed = st.checkbox("Start it anyway")
    with st.container(horizontal=True, vertical_alignment="center"):
        pressed = st.button(label, type="primary", icon=":material/play_arrow:", disabled=not allowed)
        where = "of processor time, to be shared by the cluster" if server.scheduler else "on this machine"
        st.markdown(
            f"About **{duration_text(expected.cpu_seconds if server.scheduler else expected.seconds)}** "
            f"{where}, less what is cached."
        )
    return pressed
