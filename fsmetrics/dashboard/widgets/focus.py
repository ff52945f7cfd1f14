"""The aim, and the one model in focus that every view, download and button follows."""

from typing import Any

import streamlit as st

from fsmetrics.dashboard.shell.loading import kept_for
from fsmetrics.dashboard.shell.state import address, remember
from fsmetrics.dashboard.widgets.filters import choice, chosen, chosen_number, number
from fsmetrics.results.baseline_models import BASE_RATE
from fsmetrics.results.recommendation.aims import AIMS, aim_names
from fsmetrics.results.recommendation.decision import Decision, decision_of
from fsmetrics.results.recommendation.leaderboard import Leaderboard, ModelRow
from fsmetrics.results.recommendation.sentences import row_title
from fsmetrics.results.run import Run, as_viewed

_ONE_SCORE, _MOST_MARGIN = "one score", 0.5


def _offered(run: Run) -> tuple[dict[str, str], list[str]]:
    """The aims by their titles, and the scores that can be one."""
    names = aim_names(run.recipe)
    titles = {name: AIMS[name].title for name in names if name in AIMS} | {_ONE_SCORE: "One metric"}
    return titles, [name for name in names if name not in AIMS]


def _usual(run: Run) -> tuple[str, str]:
    aim = run.recipe.settings.aim
    return (aim, run.usual_scorer) if aim in AIMS else (_ONE_SCORE, aim)


def as_on_screen(run_id: str, run: Run) -> Run:
    (titles, scores), (aim, score), own = _offered(run), _usual(run), run.recipe.settings
    if (aim := chosen("aim", list(titles), aim)) == _ONE_SCORE:
        aim = chosen("aim-score", scores, score)
    margin = round(chosen_number("margin", 0.0, _MOST_MARGIN, own.margin), 6)
    if st.session_state.setdefault(f"aim of {run_id}", (aim, margin)) != (aim, margin):
        remember(focus=None)  # a new aim puts its own model in focus
    st.session_state[f"aim of {run_id}"] = aim, margin
    if run.resamples is None:
        return run
    if (aim, margin) != (own.aim, own.margin):
        run = kept_for(run, lambda: as_viewed(run, aim, margin, None), "aimed", aim, margin)
    rows = decision_of(run).evidence.board.rows
    wanted = (row[:3] for number, row in enumerate(rows) if str(number) == address().get("focus"))
    return as_viewed(run, aim, margin, focus) if (focus := next(wanted, None)) else run


def aim_controls(run: Run) -> None:
    (titles, scores), (aim, score) = _offered(run), _usual(run)
    style: dict[str, Any] = {"widget": st.segmented_control, "required": True, "wrap": True}
    if choice("What matters most to you?", list(titles), titles.get, "aim", aim, **style) == _ONE_SCORE:
        choice("Metric", scores, run.titles.__getitem__, "aim-score", score)


def margin_control(run: Run) -> None:
    label = f"A difference in {run.outcome.quality_title} too small to matter"
    hint = "The small model comes within this of the recommended one."
    number(
        label,
        0.0,
        _MOST_MARGIN,
        run.recipe.settings.margin,
        0.005,
        "margin",
        True,
        format="%.3f",
        help=hint,
        width=280,
    )


def set_focus(board: Leaderboard, row: ModelRow) -> None:
    remember(focus=str(board.rows.index(row)))


def focus_control(run: Run, searches_only: bool = False) -> Decision:
    """The recommended model comes first, and the rest as on the leaderboard."""
    decision = decision_of(run)
    board, advised = decision.evidence.board, decision.recommended and decision.recommended.row
    shown = decision.search_in_focus if searches_only else decision.focus
    offered = [
        row
        for row in (board.rows[number] for number in board.order)
        if row.kind == "search"
        or (
            not searches_only
            and row.classifier != BASE_RATE
            and row.averaging in (board.averaging, shown.averaging)
        )
    ]
    st.session_state[key := f"focus-{searches_only}"] = board.rows.index(shown)
    st.selectbox(
        "Search to show" if searches_only else "Model in focus",
        [board.rows.index(row) for row in sorted(offered, key=lambda row: row != advised)],
        format_func=lambda n: row_title(run, board.rows[n]) + " (recommended)" * (board.rows[n] == advised),
        key=key,
        on_change=lambda: set_focus(board, board.rows[st.session_state[key]]),
        help="The model that you choose here is the one that every page, download and button is about.",
        width=440,
    )
    return decision
