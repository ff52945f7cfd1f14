"""Join a log's tables, and give their columns roles."""

from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from fsmetrics.dashboard.levers_form import levers_form
from fsmetrics.dashboard.loading import kept
from fsmetrics.dashboard.messages import as_text
from fsmetrics.dashboard.roles_form import column_choice, label_rule
from fsmetrics.dashboard.setting_controls import setting_control
from fsmetrics.dashboard.views import show_preview
from fsmetrics.discovery import DiscoverySettings, Joined, guess_roles, suggest_pairs
from fsmetrics.discovery.spec import LogSources, LogTables
from fsmetrics.errors import InputError, counted
from fsmetrics.tables.roles import guess_roles as guess_table_roles
from fsmetrics.tables.roles import guess_student


def first_guess(tables: LogTables) -> DiscoverySettings:
    student = guess_student(tables.log) or tables.columns[0]
    outcome = guess_table_roles(tables.outcomes or tables.log).label
    if len(tables.columns) < 2:
        raise InputError("This table has one column. Discovery needs a student column and an outcome.")
    return DiscoverySettings(outcome if outcome != student else tables.columns[-1], student)


def outcome_form(tables: LogTables, initial: DiscoverySettings, key: str) -> DiscoverySettings:
    """The outcome and the student, with all else left to be guessed if either has changed."""
    first, second, third = st.columns(3)
    with first:
        student = column_choice("Student column", tables.columns, initial.student, f"{key}-student")
    with second:
        offered = list(tables.outcomes.kinds) if tables.outcomes else tables.columns
        outcome = str(
            column_choice("Outcome: the column to predict", offered, initial.outcome, f"{key}-outcome")
        )
    start = (
        initial
        if (outcome, student) == (initial.outcome, initial.student)
        else DiscoverySettings(outcome, str(student))
    )
    column = next(table.frame[outcome] for table in reversed(tables.all) if outcome in table.kinds)
    with third:
        positive, split = label_rule(
            column, start.positive, start.split, f"{key}-{outcome}", may_stay_numeric=True
        )
    return replace(start, positive=positive, split=split)


def join_form(
    sources: LogSources, tables: LogTables, settings: DiscoverySettings, key: str
) -> DiscoverySettings:
    """Each table's keys, suggested from its names and values, for the user to confirm."""
    log = tables.log.frame
    on: list[tuple[str, str]] = []
    for number, (source, table) in enumerate(zip(sources.all[1:], tables.all[1:], strict=True)):
        suggested = kept(
            partial(suggest_pairs, log, table.frame, settings.outcome),
            "pairs",
            key,
            number,
            settings.outcome,
            sources=sources.all,
        )
        usual = [(a, b) for a, b in settings.on if a in log and b in table.kinds] or suggested
        place, (left, right) = f"{key}-{number}", st.columns(2)
        name = as_text(source.name)
        own = left.multiselect(
            f"Join {name} by its columns", table.kinds, [b for _, b in usual], key=f"{place}-own", wrap=True
        )
        theirs = right.multiselect(
            "To these columns of the log, in the same order",
            log.columns,
            [a for a, _ in usual],
            key=f"{place}-log",
            wrap=True,
        )
        if not own or len(own) != len(theirs):
            raise InputError(
                f"To join {source.name}, choose one column of the log for each of its key columns."
            )
        on += zip(theirs, own, strict=True)
        # A later table may join on the columns that this one adds. Suggestions need their values, in any order.
        added = table.frame.drop(columns=[*own, *log.columns], errors="ignore")
        log = log.join(added.reset_index(drop=True).reindex(log.index))
    return replace(settings, on=on)


def show_matches(sources: LogSources, tables: LogTables, joined: Joined) -> None:
    """Count the rows that found no partner, and show the first of them."""
    for source, table, match in zip(sources.all[1:], tables.all[1:], joined.matches, strict=True):
        sides = {
            "the log": tables.log.frame.iloc[match.unmatched_log_rows],
            source.name: table.frame.iloc[match.unmatched_table_rows],
        }
        counts = " and ".join(f"{counted(len(rows), 'row')} of {name}" for name, rows in sides.items())
        with st.expander(as_text(f"Without a match: {counts}"), icon=":material/link_off:"):
            for name, rows in sides.items():
                st.caption(as_text(f"From {name}:" if len(rows) else f"Every row of {name} has a match."))
                if len(rows):
                    show_preview(rows)


def search_form(joined: Joined, settings: DiscoverySettings, key: str) -> DiscoverySettings:
    """Roles stay None while they equal the guess, so that a study guesses them afresh inside each fold."""
    columns = [name for name in joined.log if name not in (settings.outcome, joined.student)]
    first, second, third = st.columns(3)
    with first:
        measures = [name for name in columns if not pd.api.types.is_string_dtype(joined.log[name])]
        time = column_choice(
            "Time column",
            measures,
            settings.time,
            f"{key}-time",
            "Detect: the first date",
            "The column that puts a student's rows in order.",
        )
    exclude = second.multiselect(
        "Columns to leave out",
        list(dict.fromkeys([*columns, *joined.outcomes])),
        settings.exclude,
        key=f"{key}-exclude",
        placeholder="None",
        wrap=True,
    )
    with third:
        past_only = setting_control(settings, "past_only", key)
        own_rows_only = setting_control(settings, "own_rows_only", key)
    plain = replace(
        settings,
        keys=None,
        values=None,
        filters=None,
        buckets={},
        time=time,
        exclude=exclude,
        past_only=past_only,
        own_rows_only=own_rows_only,
    )
    guess = kept(lambda: guess_roles(joined, plain), "roles", key, plain)
    roles: dict[str, Any] = {}
    hints = {
        "keys": "Columns to group by, besides the student.",
        "values": "Numbers to aggregate.",
        "filters": "Categories to fix at one level, such as activity = quiz.",
    }
    for cell, (role, hint) in zip(st.columns(3), hints.items(), strict=True):
        offered = [name for name in (measures if role == "values" else columns) if name not in exclude] + [
            settings.outcome
        ] * (role == "values" and past_only)
        guessed, given = [name for name in getattr(guess, role) if name in offered], getattr(settings, role)
        usual = guessed if given is None else [name for name in given if name in offered]
        chosen = cell.multiselect(
            role.capitalize(),
            offered,
            usual,
            key=f"{key}-{role}-{guessed}-{exclude}",
            help=hint,
            placeholder="None",
            wrap=True,
        )
        roles[role] = None if chosen == guessed else chosen
    if (
        roles["keys"] and roles["values"] and roles["filters"] is None
    ):  # or naming both would drop the filters on show
        roles["filters"] = guess.filters
    searched = replace(plain, **roles)
    return levers_form(
        searched, guess_roles(joined, searched) if any(roles.values()) else guess, settings.buckets, key
    )
