"""The controls and footnotes that result pages share."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from fsmetrics.dashboard.shell.loading import kept
from fsmetrics.dashboard.shell.messages import METHOD_TERMS, show_glossary, show_notes
from fsmetrics.dashboard.shell.state import workspace
from fsmetrics.dashboard.widgets.filters import choice
from fsmetrics.dashboard.widgets.results import KIND_KEY, SEARCHED, ShownRun
from fsmetrics.reporting.views.choice import usual_choice
from fsmetrics.results.baseline_models import BASE_RATE
from fsmetrics.results.recommendation.decision import Decision, decision_of
from fsmetrics.results.recommendation.leaderboard import Leaderboard, ModelRow
from fsmetrics.results.run import Run
from fsmetrics.results.subsets import narrowed
from fsmetrics.results.uncertainty.spread import SPREAD_EXPLAINED


def scoped(run: Run) -> Run:
    """Controls for one classifier or averaging, and that part of the run."""
    classifier = choice(
        "Classifier",
        ["", *run.classifiers],
        lambda name: run.titles[name] or "All classifiers",
        "scope-classifier",
    )
    averaging = choice(
        "Averaging",
        ["", *run.averagings],
        lambda name: name or "All averagings",
        "scope-averaging",
        hint=METHOD_TERMS["averaging"],
    )
    return narrowed(run, [classifier] if classifier else None, [averaging] if averaging else None)


def model_choice(shown: ShownRun, with_metric: bool = True) -> dict[str, Any]:
    """Controls for one searched model. They start at the one that is recommended for the aim on screen."""
    run = shown.run
    usual = kept(lambda: usual_choice(run), "usual choice", workspace().name, shown.id, run.recipe)
    classifier, averaging, metric = (names[n] for names, n in zip(_axes(run).values(), usual, strict=True))
    return {
        **({"metric": metric_choice(run, usual=metric)} if with_metric else {}),
        "classifier": choice(
            "Classifier", run.classifiers, run.titles.__getitem__, "model-classifier", classifier
        ),
        "averaging": choice(
            "Averaging", run.averagings, str, "model-averaging", averaging, METHOD_TERMS["averaging"]
        ),
    }


def decision_shown(shown: ShownRun) -> Decision:
    return kept(lambda: decision_of(shown.run), "decision", workspace().name, shown.id, shown.run.recipe)


def row_choice(shown: ShownRun) -> tuple[Leaderboard, ModelRow]:
    """Controls for any row of the leaderboard. They start at the recommended one."""
    decision = decision_shown(shown)
    board, found = decision.evidence.board, decision.recommended
    rows = {
        (row.classifier, row.metric): row
        for row in board.rows
        if row.kind != "search" and row.classifier != BASE_RATE and row.averaging == board.averaging
    }
    titles = {SEARCHED: "One that a search selected"} | {key: row.title for key, row in rows.items()}
    usual = (found.row.classifier, found.row.metric) if found else SEARCHED
    kind = choice("Model", list(titles), titles.__getitem__, KIND_KEY, usual, width=300)
    return board, ModelRow.searched(shown.run, **model_choice(shown)) if kind == SEARCHED else rows[kind]


def place_choice(run: Run, with_fold: bool = False) -> dict[str, Any]:
    """Controls for one repeat, and perhaps one outer fold."""
    place = {"repeat": choice("Repeat", range(run.recipe.settings.repeats), hint=METHOD_TERMS["repeats"])}
    if with_fold:
        place["fold"] = choice("Outer fold", range(run.fold_count), hint=METHOD_TERMS["outer_folds"])
    return place


def _axes(run: Run) -> dict[str, Sequence[str]]:
    return {"classifier": run.classifiers, "averaging": run.averagings, "metric": run.metrics}


def metric_choice(run: Run, label: str = "Features selected by", usual: str = "mcc") -> str:
    return choice(label, run.metrics, run.titles.__getitem__, usual=usual)


def show_footnotes(run: Run) -> None:
    st.divider()
    with st.expander("What the whiskers and ticks cover", icon=":material/straighten:"):
        st.write(SPREAD_EXPLAINED)
    show_glossary(run.metrics, run.recipe.settings)
    show_notes(run.notes, "Notes on this run")


def choice_of_model(shown: ShownRun) -> tuple[int, ...]:
    """Its place along the run's classifiers, averagings and metrics."""
    model = model_choice(shown)
    return tuple(names.index(model[what]) for what, names in _axes(shown.run).items())
