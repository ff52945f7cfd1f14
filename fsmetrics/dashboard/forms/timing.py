"""Ask when the prediction is made, and who has already left."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import streamlit as st

from fsmetrics.dashboard.forms.roles import column_choice
from fsmetrics.discovery.logs.columns import is_date, is_number
from fsmetrics.discovery.logs.timing import span_of
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.discovery.tables import LogTables
from fsmetrics.tables.reading import Table

_NOBODY, _UNKNOWN = ("Nobody",), ("Unknown",)
"""Tuples, so that no column can be taken for one."""


def timing_form(tables: LogTables, settings: DiscoverySettings, key: str) -> DiscoverySettings:
    """The settings' timing, on its own: no column has a role in the search yet."""
    st.subheader("When is the prediction made?", anchor=False)
    taken = {settings.outcome, settings.student, *(key for _, key in settings.on)}
    logged = [tables.log, *tables.lookups]
    times = _measures(logged, {settings.outcome, settings.student})
    first, second, third, fourth = st.columns(4)
    with first:
        hint = "The column that says when each row of the log happened."
        time = column_choice("Time column", list(times), settings.time, f"{key}-time", "The first date", hint)
    hint = "A day or date (YYYY-MM-DD). Later rows are cut before anything is computed."
    as_of = second.text_input(
        "Predict as of", settings.as_of or "", key=f"{key}-as-of", placeholder="The end of the log", help=hint
    ).strip()
    if shown := time or next((name for name, column in times.items() if is_date(column)), None):
        second.caption(f"The log runs {span_of(times[shown])}.")
    chosen: dict[str, Any] = {"time": time, "as_of": as_of or None}
    if tables.outcomes:
        dates = list(_measures(tables.gradebooks, taken))
        with third:
            hint = "The gradebook's column for when a student left. Anyone gone by then has a known result."
            answers: list[Any] = [*dates, _NOBODY, _UNKNOWN]
            earlier = settings.until or (_NOBODY if settings.nobody_left else None)
            until = st.selectbox(
                "Who has already left?",
                answers,
                answers.index(earlier) if earlier in answers else None,
                lambda answer: answer if isinstance(answer, str) else answer[0],
                key=f"{key}-until",
                help=hint,
                placeholder="Choose an answer",
                persist_state="session",
            )
        with fourth:
            hint = "If students start at different times: the gradebook's column for each one's start."
            start = column_choice(
                "Count days from", dates, settings.start, f"{key}-start", "The log's own scale", hint
            )
        if as_of:
            chosen |= {
                "until": until if until in dates else None,
                "nobody_left": until == _NOBODY,
                "start": start,
            }
        elif until or start:
            third.caption("This applies once you give a day.")
        hint = "Doing nothing is a warning sign. With a day to predict on, they are always kept."
        label = "Keep students who have no log row"
        if as_of:
            st.checkbox(label, True, disabled=True, help=hint)
            chosen["keep_inactive"] = settings.keep_inactive
        else:
            chosen["keep_inactive"] = st.checkbox(
                label, settings.keep_inactive, key=f"{key}-inactive", help=hint
            )
        if as_of and until is None:
            st.info(
                "Who had already left by then? Their result is known, so counting them makes scores "
                "optimistic. Above, choose "
                "the column that says when a student left, or Nobody, or Unknown."
            )
            st.stop()
    columns = [name for table in logged for name in table.kinds if name != settings.outcome]
    chosen |= _past_only_form(list(dict.fromkeys(columns)), settings, key)
    looked_up = [
        name
        for table in tables.lookups
        if settings.student in table.kinds
        for name in table.kinds
        if name not in taken
    ]
    if as_of and looked_up and "known" not in chosen:
        chosen["known"] = st.multiselect(
            "Known by then, in the lookups of students",
            looked_up,
            [name for name in settings.known if name in looked_up],
            key=f"{key}-known-by-then",
            placeholder="None",
            help="The cut can't tell when such a value came about, so only the columns named here are searched.",
        )
    return replace(DiscoverySettings(settings.outcome, settings.student, on=settings.on), **chosen)


def _past_only_form(columns: list[str], settings: DiscoverySettings, key: str) -> dict[str, Any]:
    hint = (
        "For an outcome that each row has, such as a right answer: a row then sees only earlier rows. It doesn't "
        "protect an end-of-course result. For that, give a day above."
    )
    first, second, third = st.columns([1, 1.5, 1.5], vertical_alignment="bottom")
    if not first.checkbox("Past only", settings.past_only, key=f"{key}-past_only", help=hint):
        return {}
    style: dict[str, Any] = {"placeholder": "None", "wrap": True}
    known = second.multiselect(
        "Known before the row's outcome",
        columns,
        [name for name in settings.known if name in columns],
        key=f"{key}-known",
        help="A row's own hints or duration may be results of that row, so only the columns named here are used.",
        **style,
    )
    attempt = third.multiselect(
        "Columns that identify one attempt",
        columns,
        [name for name in settings.attempt if name in columns],
        key=f"{key}-attempt",
        help="If an attempt is written on several rows, such as one for each skill, they must not see each other.",
        **style,
    )
    return {"past_only": True, "known": known, "attempt": attempt}


def _measures(tables: Sequence[Table], taken: set[str]) -> dict[str, Any]:
    columns = {
        name: table.frame[name] for table in reversed(tables) for name in table.kinds if name not in taken
    }
    names = dict.fromkeys(name for table in tables for name in table.kinds if name in columns)
    return {name: columns[name] for name in names if is_number(columns[name]) or is_date(columns[name])}
