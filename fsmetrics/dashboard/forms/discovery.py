"""Give a log's columns their roles."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from fsmetrics.dashboard.forms.roles import column_choice, label_rule
from fsmetrics.dashboard.forms.weights import weights_form, wording_form
from fsmetrics.dashboard.shell.loading import kept
from fsmetrics.dashboard.shell.messages import show_warnings
from fsmetrics.dashboard.widgets.setting_controls import setting_control
from fsmetrics.discovery.logs.joined import Joined
from fsmetrics.discovery.logs.rows import LogRows
from fsmetrics.discovery.search.leaks import repeated_attempts
from fsmetrics.discovery.search.roles import guess_roles
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.discovery.tables import LogTables
from fsmetrics.errors import InputError
from fsmetrics.tables.ids import guess_student
from fsmetrics.tables.options import Roles
from fsmetrics.tables.roles import guess_roles as guess_table_roles

_ROLES = {
    "keys": "Columns to group by, besides the student.",
    "values": "Numbers to aggregate.",
    "filters": "Categories to fix at one level, such as activity = quiz.",
    "peers": "Columns within which students are compared with each other, such as the course and the assessment.",
}
_TIMING = ("time", "as_of", "start", "until", "nobody_left", "keep_inactive", "past_only", "known", "attempt")


def first_guess(tables: LogTables, earlier: DiscoverySettings | None) -> DiscoverySettings:
    """What was chosen for this log still holds when its other tables change."""
    if len(tables.columns) < 2:
        raise InputError("This table has one column. Discovery needs a student column and an outcome.")
    if earlier and earlier.outcome in _possible_outcomes(tables):
        return earlier
    student = earlier.student if earlier else guess_student(tables.log) or tables.columns[0]
    outcome = guess_table_roles(tables.outcomes or tables.log).label
    outcome = outcome if outcome != student else tables.columns[-1]
    guess = _for_outcome(earlier, outcome, student) if earlier else DiscoverySettings(outcome, student)
    return replace(guess, keep_inactive=tables.outcomes is not None)


def _possible_outcomes(tables: LogTables) -> list[str]:
    return list(dict.fromkeys(name for table in tables.gradebooks for name in table.kinds)) or tables.columns


def _for_outcome(settings: DiscoverySettings, outcome: str, student: str) -> DiscoverySettings:
    """The columns' roles are guessed afresh, and the timing, the wording and the weights stay."""
    changes: dict[str, Any] = dict.fromkeys(("keys", "values", "filters", "peers", "differences", "split"))
    changes |= {name: None for name in ("time", "start", "until") if getattr(settings, name) == outcome}
    for role in ("known", "attempt", "exclude"):
        changes[role] = [name for name in getattr(settings, role) if name != outcome]
    changes["on"] = [pair for pair in settings.on if outcome not in pair]
    return replace(settings, outcome=outcome, student=student, positive=(), buckets={}, **changes)


def outcome_form(tables: LogTables, initial: DiscoverySettings, key: str) -> DiscoverySettings:
    first, second, third = st.columns(3)
    with first:
        student = str(column_choice("Student column", tables.columns, initial.student, f"{key}-student"))
    with second:
        label, offered = "Outcome: the column to predict", _possible_outcomes(tables)
        outcome = str(column_choice(label, offered, initial.outcome, f"{key}-outcome"))
    is_same = (outcome, student) == (initial.outcome, initial.student)
    start = initial if is_same else _for_outcome(initial, outcome, student)
    column = next(table.frame[outcome] for table in tables.gradebooks or tables.all if outcome in table.kinds)
    with third:
        given = Roles(positive=tuple(start.positive), split=None if start.split is None else str(start.split))
        rule = label_rule(column, given, f"{key}-{outcome}", of_a_discovery=True)
    return replace(start, positive=rule.positive, split=rule.split)


def search_form(
    joined: Joined, timing: DiscoverySettings, earlier: DiscoverySettings, key: str
) -> DiscoverySettings:
    """Roles stay None while they equal the guess, so that a study guesses them afresh inside each fold."""
    st.subheader("What to search", anchor=False)
    columns = [name for name in joined.log if name not in (timing.outcome, joined.student)]
    measures = [name for name in columns if not pd.api.types.is_string_dtype(joined.log[name])]
    first, second = st.columns([2, 1], vertical_alignment="bottom")
    offered = [name for name in dict.fromkeys([*columns, *joined.outcomes]) if name not in timing.known]
    exclude = first.multiselect(
        "Columns to leave out",
        offered,
        [name for name in earlier.exclude if name in offered],
        key=f"{key}-exclude",
        placeholder="None",
        wrap=True,
    )
    with second:
        own_rows_only = setting_control(earlier, "own_rows_only", key)
    unset: dict[str, Any] = dict.fromkeys([*_ROLES, "differences"]) | {
        "buckets": {},
        "names": {},
        "units": {},
    }
    unset |= {name: getattr(timing, name) for name in _TIMING}
    plain, past_only = (
        replace(earlier, **unset, exclude=exclude, own_rows_only=own_rows_only),
        timing.past_only,
    )
    guess = kept(lambda: guess_roles(joined, plain), "roles", key, plain)
    show_warnings(
        kept(
            lambda: repeated_attempts(LogRows(joined, guess.time, guess.attempt), guess),
            "repeats",
            key,
            plain,
        )
    )
    roles: dict[str, Any] = {}
    for cell, (role, hint) in zip(st.columns(len(_ROLES)), _ROLES.items(), strict=True):
        offered = [name for name in (measures if role == "values" else columns) if name not in exclude]
        offered += [timing.outcome] * (role == "values" and past_only)
        guessed, given = [name for name in getattr(guess, role) if name in offered], getattr(earlier, role)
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
    roles["differences"] = None
    if (values := roles["values"]) is not None:  # a due date is no value, but lateness must not go with it
        roles["differences"] = [
            (a, b) for a, b in guess.differences or () if a == guess.time or {a, b} <= {*values}
        ]
    searched = replace(plain, **roles)
    used = kept(lambda: guess_roles(joined, searched), "roles", key, searched)
    worded = wording_form(replace(searched, names=earlier.names, units=earlier.units), used, key)
    return weights_form(worded, used, earlier.buckets, key)
