"""Type a metric as a formula, and see its map."""

from collections.abc import Mapping
from dataclasses import replace

import streamlit as st

from fsmetrics.dashboard.shell.loading import data_of
from fsmetrics.dashboard.shell.messages import as_text
from fsmetrics.dashboard.widgets.filters import choice
from fsmetrics.dashboard.widgets.views import show_view
from fsmetrics.errors import InputError
from fsmetrics.recipe.record import Recipe
from fsmetrics.recipe.settings import checked_definitions
from fsmetrics.reporting.views.metric_map import map_view
from fsmetrics.scoring.formulas import LANGUAGE
from fsmetrics.scoring.metrics import (
    BUILT_IN_METRICS,
    COUNTS_EXPLAINED,
    Metric,
    defined_metric,
    without_synonyms,
)

EXAMPLE = "10*TP / (10*TP + 9*FN + FP)"


def definitions_form(recipe: Recipe, key: str) -> dict[str, str]:
    """The setting `define`."""
    known = recipe.settings.define
    with st.container():
        text = st.text_area(
            "Your own metrics, a line for each: its name, = and its formula",
            "\n".join(f"{name} = {formula}" for name, formula in known.items()),
            key=f"{key}-define",
            placeholder=f"f3 = {EXAMPLE}",
        )
        st.caption(as_text(f"{LANGUAGE} Higher is better. {COUNTS_EXPLAINED}"))
        lines = [line.partition("=") for line in text.splitlines() if line.strip()]
        for start, sign, _ in lines:
            if not sign:
                raise InputError(f"'{start.strip()}' has no name. Write it as: mine = {start.strip()}")
        defined = checked_definitions({name: formula for name, _, formula in lines})
        for name, formula in defined.items():
            show_view(
                map_view(defined_metric(name, formula), data_of(recipe).dataset.base_rate), titled=False
            )
    return defined


def map_metric(label: str, key: str, usual: str, more: Mapping[str, Metric] | None = None) -> Metric:
    """Controls for a metric that has a map: a built-in one, one of `more`, or one typed here."""
    known = {
        name: metric
        for name, metric in (without_synonyms(BUILT_IN_METRICS) | dict(more or {})).items()
        if metric.of_counts
    }
    name = choice(
        label,
        [*known, ""],
        lambda name: known[name].title if name else "Your own formula",
        key,
        usual,
        width=200,
    )
    if name:
        return known[name]
    formula = st.text_input(
        "Formula", EXAMPLE, key=f"{key}-formula", help=LANGUAGE, width=300, persist_state="session"
    )
    return replace(defined_metric("formula", formula), title=f"Your {label.split()[0].lower()} formula")
