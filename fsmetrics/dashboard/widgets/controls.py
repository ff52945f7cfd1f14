"""The controls and footnotes that result pages share."""

from typing import Any

import streamlit as st

from fsmetrics.dashboard.shell.loading import kept_for
from fsmetrics.dashboard.shell.messages import METHOD_TERMS, show_glossary, show_notes
from fsmetrics.dashboard.widgets.filters import choice
from fsmetrics.results.run import Run
from fsmetrics.results.subsets import narrowed
from fsmetrics.results.uncertainty.spread import SPREAD_EXPLAINED


def scoped(run: Run) -> Run:
    """Controls for one classifier or averaging, where there are several, and that part of the run."""

    def one_of(label: str, names: list[str], every: str, hint: str | None = None) -> list[str] | None:
        if len(names) == 1:
            return None
        name = choice(
            label, ["", *names], lambda name: run.titles[name] or every, f"scope-{label.lower()}", hint=hint
        )
        return [name] if name else None

    classifiers = one_of("Classifier", run.classifiers, "All classifiers")
    averagings = one_of("Averaging", run.averagings, "Both", METHOD_TERMS["averaging"])
    if not (classifiers or averagings):
        return run
    return kept_for(run, lambda: narrowed(run, classifiers, averagings), "scoped", classifiers, averagings)


def place_choice(run: Run) -> dict[str, Any]:
    """Controls for one repeat and outer fold."""
    return {
        "repeat": choice("Repeat", range(run.recipe.settings.repeats), hint=METHOD_TERMS["repeats"]),
        "fold": choice("Outer fold", range(run.fold_count), hint=METHOD_TERMS["outer_folds"]),
    }


def metric_choice(run: Run, label: str = "Features selected by", usual: str = "mcc") -> str:
    return choice(label, run.metrics, run.titles.__getitem__, usual=usual)


def show_footnotes(run: Run) -> None:
    st.divider()
    with st.expander("What the error bars cover", icon=":material/straighten:"):
        st.write(SPREAD_EXPLAINED)
    show_glossary(run.metrics, run.recipe.settings)
    show_notes(run.notes, "Notes on this run")
