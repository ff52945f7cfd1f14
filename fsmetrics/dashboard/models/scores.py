"""How the model in focus scores: beside the others, along its curves, by size, and through its features."""

import streamlit as st

from fsmetrics.dashboard.shell.loading import kept
from fsmetrics.dashboard.shell.messages import as_text
from fsmetrics.dashboard.shell.state import workspace
from fsmetrics.dashboard.widgets.filters import part_choice
from fsmetrics.dashboard.widgets.results import ShownRun
from fsmetrics.dashboard.widgets.views import show_view
from fsmetrics.reporting.report import further_views
from fsmetrics.reporting.views.answers import size_views
from fsmetrics.reporting.views.in_focus import focus_views, stability_views
from fsmetrics.reporting.views.leaderboard import effects_view, leaderboard_view
from fsmetrics.reporting.views.verdict import expected_view
from fsmetrics.results.recommendation.decision import decision_of
from fsmetrics.results.recommendation.sentences import row_title

_MEASURES = {
    "Scores": ["expected"],
    "Calibration curve": ["calibration-curve", "calibration-measures"],
    "ROC curve": ["roc-curve"],
    "Precision-recall curve": ["precision-recall-curve"],
    "Decision curve": ["decision-curve"],
    "Learning curve": ["learning-curve"],
}


def show_leaderboard(shown: ShownRun) -> None:
    run = shown.run
    show_view(leaderboard_view(run, decision_of(run)), run.titles, titled=False)
    for view in further_views(run):
        show_view(view, run.titles)


def show_performance(shown: ShownRun) -> None:
    run, decision = shown.run, decision_of(shown.run)
    if not decision.has_model:
        st.info(as_text(f"{decision.reason} To see one's scores anyway, choose it above."))
        return
    curves = kept(
        lambda: focus_views(decision), "curves", workspace().name, shown.id, decision.focus, decision.small
    )
    views = {view.name: view for view in [expected_view(decision), *curves]}
    parts = {title: found for title, names in _MEASURES.items() if (found := [*filter(views.get, names)])}
    for place, name in enumerate(parts[part_choice("Judge it by", list(parts), key="performance-part")]):
        show_view(views[name], run.titles, titled=place > 0)


def show_sizes(shown: ShownRun) -> None:
    for view in size_views(decision_of(shown.run)):
        show_view(view, shown.run.titles, titled=False)


def show_effects(shown: ShownRun) -> None:
    run, decision = shown.run, decision_of(shown.run)
    if decision.focus.kind != "search":
        st.info(
            as_text(
                f"A run measures effects for searched models, so these are for {row_title(run, decision.best_search)}. "
                "Fit the model in focus to get its own card, and each student's reasons."
            )
        )
    show_view(effects_view(run, *decision.search_in_focus[:3]), run.titles, titled=False)
    for view in stability_views(decision):
        show_view(view, run.titles)
