"""Join a log, its lookups and its outcome tables, as of the moment of prediction."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np
import pandas as pd

from fsmetrics.arrays import Ints
from fsmetrics.discovery.logs.columns import first_rows, is_steady, key_codes, level_codes
from fsmetrics.discovery.logs.gradebooks import date_columns, rows_of, side_by_side
from fsmetrics.discovery.logs.joined import Joined
from fsmetrics.discovery.logs.matching import Match, Pairs, match, with_keys_respelled
from fsmetrics.discovery.logs.timing import Attrition, Timing, cut, time_column
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.errors import InputError, counted, require_known
from fsmetrics.tables.options import value_text

OutcomeTables: TypeAlias = pd.DataFrame | Sequence[pd.DataFrame] | None


@dataclass(frozen=True)
class JoinPlan:
    outcome: str
    student: str
    on: Pairs = ()
    wanted: Sequence[str] = ()
    """An outcome table's other columns may hold other results, so only these reach the log."""
    outcome_keys: Sequence[str] = ()
    """Without an outcome table, these make one from the log's own keys."""
    time: str | None = None
    timing: Timing = field(default_factory=Timing)


def join_tables(
    log: pd.DataFrame,
    settings: DiscoverySettings,
    lookups: Sequence[pd.DataFrame] = (),
    outcomes: OutcomeTables = None,
) -> Joined:
    """Join the lookups in order, then the outcome tables. Join again when the settings' columns change."""
    gradebooks = listed_tables(outcomes)
    known = list(dict.fromkeys(str(name) for table in [log, *lookups, *gradebooks] for name in table.columns))
    for name in [settings.student, *(name for pair in settings.on for name in pair)]:
        require_known(name, known, "column")
    if gradebooks:
        names = dict.fromkeys(str(name) for table in gradebooks for name in table.columns)
        require_known(settings.outcome, names, "column of the outcome table")
    else:
        require_known(settings.outcome, known, "column")
    wanted = settings.named_columns()
    plan = JoinPlan(
        settings.outcome, settings.student, settings.on, wanted, (), settings.time, Timing.of(settings)
    )
    data = assemble(log, lookups, gradebooks, plan)
    for a, b in settings.on:
        if not any((a, b) in found.pairs for found in data.matches):
            raise InputError(
                f"The keys {a}={b} join no table. Put the log's column first, then the other table's."
            )
    columns = dict.fromkeys([*known, *data.log.columns])
    for name in [*settings.exclude, *settings.known, *settings.key_weights, *settings.filter_weights]:
        require_known(name, columns, "column")
    for name in [*settings.names, *settings.units]:
        # A difference is named as "a - b".
        for part in [name] if name in columns else name.split(" - "):
            require_known(part, columns, "column")
    return data


def listed_tables(outcomes: OutcomeTables) -> list[pd.DataFrame]:
    return [outcomes] if isinstance(outcomes, pd.DataFrame) else list(outcomes or ())


def assemble(
    log: pd.DataFrame, lookups: Sequence[pd.DataFrame], gradebooks: Sequence[pd.DataFrame], plan: JoinPlan
) -> Joined:
    """The join itself."""
    log, timing, attrition = _numbered(log, "the log"), plan.timing, Attrition()
    own_columns, time = list(log.columns), None
    if not gradebooks and (timing.start or timing.until):
        raise InputError(
            f"'{timing.start or timing.until}' must be a column of an outcome table. Give that table."
        )
    if timing.as_of is not None and not timing.start and (plan.time is None or plan.time in log):
        time = time_column(log, plan.time)
        log, attrition = cut(log, time, timing.limit(log[time]), timing)
    log, matches = with_lookups(log, lookups, plan)
    if timing.as_of is not None and time is None:
        time = time_column(log, plan.time)
        require_known(time, log.columns, "column of the log")
        if not timing.start:
            log, attrition = cut(log, time, timing.limit(log[time]), timing)

    if gradebooks:
        data = _with_gradebook(log, gradebooks, replace(plan, time=time), attrition)
    else:
        data = _without_gradebook(log, own_columns, plan, attrition)
    made = date_columns(data.log, data.student)
    matches += data.matches
    data = replace(
        data,
        log=pd.concat([data.log, *(column.rename(name) for name, (column, _) in made.items())], axis=1),
        from_dates={name: dates for name, (_, dates) in made.items()},
        matches=tuple(matches),
        untimed=tuple(
            name
            for found in matches
            if timing.as_of is not None and data.student in dict(found.pairs) and time not in found.added
            for name in found.added
            if name in data.log and name not in (plan.outcome, *data.outcome_keys)
        ),
        timing=timing,
        time=time,
    )
    notes = [*(found.note for found in matches), *data.notes, *data.account]
    if loose := int((data.outcome_of_row < 0).sum()):
        notes.append(
            f"{counted(loose, 'log row')} without an outcome row still count in aggregates, but are not scored."
        )
    return replace(data, notes=tuple(notes))


def require_columns(log: pd.DataFrame, names: Sequence[str]) -> None:
    for name in names:
        if name not in log.columns:
            raise InputError(f"The log has no column '{name}'. Add it, or give the table that holds it.")


def with_lookups(
    log: pd.DataFrame, lookups: Sequence[pd.DataFrame], plan: JoinPlan
) -> tuple[pd.DataFrame, list[Match]]:
    matches = []
    for number, lookup in enumerate(lookups, 1):
        name = f"lookup {number}"
        lookup = _numbered(lookup, name)
        log = with_keys_respelled(log, lookup, plan.on, plan.outcome)
        rows, found = match(log, lookup, plan.on, plan.outcome, name)
        added = lookup.drop(columns=[key for _, key in found.pairs])
        added = added.rename(columns={column: f"{column} ({name})" for column in log.columns})
        log = log.join(rows_of(added, rows).set_axis(log.index))
        matches.append(replace(found, added=tuple(added)))
    return log, matches


def _without_gradebook(
    log: pd.DataFrame, own_columns: list[str], plan: JoinPlan, attrition: Attrition
) -> Joined:
    keys, student = list(plan.outcome_keys), plan.student
    require_columns(log, [*keys, student])
    outcome_of_row = key_codes(log, keys) if keys else np.arange(len(log))
    _require_one_student(log[student], outcome_of_row)
    holder = log.iloc[first_rows(outcome_of_row)] if keys else log
    outcome = _outcome_of(holder[keys] if keys else holder, plan.outcome)
    outcomes, roster = holder[keys or own_columns], holder[[student]]
    return Joined(
        log, outcomes, roster, outcome_of_row, outcome, student, tuple(keys), {}, (), (), attrition=attrition
    )


def _with_gradebook(
    log: pd.DataFrame, gradebooks: Sequence[pd.DataFrame], plan: JoinPlan, attrition: Attrition
) -> Joined:
    timing, name = plan.timing, "the outcome table"
    key_names = {*log.columns, *(key for _, key in plan.on)} - {plan.outcome}
    table, notes = side_by_side([_numbered(one, name) for one in gradebooks], key_names)
    dates = [column for column in (timing.start, timing.until) if column]
    for column in dates:
        require_known(column, table.columns, "column of the outcome table")
    log = with_keys_respelled(log, table.drop(columns=dates), plan.on, plan.outcome)
    rows, found = match(log, table.drop(columns=dates), plan.on, plan.outcome, name)
    student = {b: a for a, b in found.pairs}.get(plan.student, plan.student)
    log = log.drop(columns=plan.outcome, errors="ignore")
    carried = [
        column for column in table if column in {student, *plan.wanted} - {plan.outcome, *dates, *log.columns}
    ]
    log = log.join(rows_of(table[carried], rows).set_axis(log.index))
    require_columns(log, [student])

    stays = np.ones(len(table), dtype=bool)
    if plan.time:
        moments, ended = timing.moments(log[plan.time], table), timing.ended(log[plan.time], table)
        if timing.start:
            known, attrition = cut(log, plan.time, moments[rows], timing)
            log, rows = known, rows[log.index.get_indexer(known.index)]
        unstarted = np.isnan(moments[:-1]) & ~ended
        attrition = replace(attrition, ended=int(ended.sum()), unstarted=int(unstarted.sum()))
        stays = ~ended & ~unstarted
        # Those who have left are nobody's classmates any more.
        present = np.append(stays, True)[rows]
        log, rows = log[present], rows[present]
    active = np.bincount(rows + 1, minlength=len(table) + 1)[1:] > 0
    attrition = replace(attrition, inactive=int((stays & ~active).sum()))
    if not active.any():
        raise InputError(
            f"Everyone with a log row had left by {timing.moment}. Check the as-of time and the end column."
        )

    used = np.flatnonzero(stays if timing.keep_inactive else active)
    outcomes, outcome_of_row = table.iloc[used], np.where(rows < 0, -1, used.searchsorted(rows))
    _require_one_student(log[student], outcome_of_row)
    roster = pd.DataFrame({a: outcomes[b] for a, b in found.pairs}).join(outcomes[carried])
    roster[student] = _students(log[student], outcome_of_row, roster, outcomes.get(student))
    keys, outcome = tuple(key for key, _ in found.pairs), _outcome_of(outcomes, plan.outcome)
    return Joined(
        log,
        outcomes,
        roster,
        outcome_of_row,
        outcome,
        student,
        keys,
        {},
        (found,),
        tuple(notes),
        attrition=attrition,
        enrolled=table,
    )


def _students(
    logged: pd.Series, outcome_of_row: Ints, roster: pd.DataFrame, listed: pd.Series | None
) -> pd.Series:
    """As the log writes them where it can. An inactive row that names no student is a student of its own."""
    rows = first_rows(outcome_of_row)
    active = logged.iloc[rows].set_axis(roster.index[outcome_of_row[rows]])
    if len(active) == len(roster):
        return active
    named = roster.get(str(logged.name), listed)
    if named is not None:
        return named
    keys = roster.drop(active.index).map(value_text).agg(", ".join, axis=1)
    return pd.concat([active.map(value_text, na_action="ignore"), "no log: " + keys]).reindex(roster.index)


def _outcome_of(holder: pd.DataFrame, outcome: str) -> pd.Series:
    return holder.get(outcome, pd.Series(np.nan, index=holder.index, name=outcome))


def _require_one_student(students: pd.Series, outcome_of_row: Ints) -> None:
    if not is_steady(level_codes(students)[0], outcome_of_row):
        raise InputError(
            f"Some outcome rows match several students. Add '{students.name}' to the join's keys."
        )


def _numbered(table: pd.DataFrame, name: str) -> pd.DataFrame:
    table = table.reset_index(drop=True).rename(columns=str)
    if not len(table):
        raise InputError(f"There are no rows in {name}. Choose a table with data.")
    if table.columns.has_duplicates:
        repeated = table.columns[table.columns.duplicated()][0]
        raise InputError(f"Two columns of {name} are named '{repeated}'. Rename one.")
    return table
