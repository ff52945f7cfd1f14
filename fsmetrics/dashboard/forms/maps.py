"""Two metrics' maps, side by side."""

from collections.abc import Mapping, Sequence

import streamlit as st

from fsmetrics.dashboard.forms.formulas import map_metric
from fsmetrics.dashboard.shell.messages import as_text
from fsmetrics.dashboard.widgets.filters import number
from fsmetrics.dashboard.widgets.views import show_chart, show_lead
from fsmetrics.reporting.views.metric_map import HOW_TO_READ
from fsmetrics.reporting.views.view import View
from fsmetrics.scoring.metrics import Metric


def two_metrics(more: Mapping[str, Metric] | None = None) -> list[Metric]:
    return [
        map_metric("First metric", "first-map", "f1", more),
        map_metric("Second metric", "second-map", "accuracy", more),
    ]


def base_rate_slider(usual: float, key: str) -> float:
    """Left alone, it gives the usual rate exactly."""
    start = min(99, max(1, round(100 * usual)))
    percent = number("Base rate", 1, 99, start, 1, key, format="%d%%", width=260)
    return usual if percent == start else percent / 100


def show_maps(views: Sequence[View], lead: str) -> None:
    show_lead(lead)
    for column, view in zip(st.columns(2), views, strict=False):
        with column, st.container(gap="xsmall"):
            st.markdown(f"##### {as_text(view.title)}", anchors=False)
            show_chart(view)
            if view.caption:
                st.caption(as_text(view.caption))
    st.caption(HOW_TO_READ)
