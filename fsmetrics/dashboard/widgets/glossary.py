"""What the words mean, wherever they appear."""

from collections.abc import Sequence

import streamlit as st

from fsmetrics.dashboard.shell.messages import as_text
from fsmetrics.engine.settings import Settings
from fsmetrics.scoring.metrics import FORMULA_TERMS, METRICS
from fsmetrics.spec import settings_of

METHOD_TERMS = {name: item.help for name, item in settings_of(Settings).items()}


def show_glossary(metrics: Sequence[str]) -> None:
    known = [METRICS[name] for name in metrics if name in METRICS]
    with st.expander("What the metrics mean", icon=":material/menu_book:"):
        rows = (
            f"| **{metric.title}** | {metric.explanation} | {as_text(metric.formula)} |" for metric in known
        )
        st.markdown("\n".join(["| Metric | Meaning | Formula |", "|---|---|---|", *rows]))
        st.caption(f"{FORMULA_TERMS} The base rate is the share of rows that are positive.")
