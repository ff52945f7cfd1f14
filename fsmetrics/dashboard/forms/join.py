"""Join a log's tables, and show what was left over."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import streamlit as st

from fsmetrics.dashboard.shell.loading import kept
from fsmetrics.dashboard.shell.messages import as_text
from fsmetrics.dashboard.widgets.views import show_preview
from fsmetrics.discovery.logs.joined import Joined
from fsmetrics.discovery.logs.joining import JoinPlan, with_lookups
from fsmetrics.discovery.logs.matching import UnjoinedError, suggest_pairs
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.discovery.tables import LogTables
from fsmetrics.errors import InputError, counted
from fsmetrics.tables.reading import Table
from fsmetrics.tables.sources import Source, Sources

Result = TypeVar("Result")


def join_form(
    sources: Sources, tables: LogTables, settings: DiscoverySettings, key: str
) -> DiscoverySettings:
    """Each table's keys, suggested from its names and values, for the user to confirm."""
    log = tables.log.frame
    on: list[tuple[str, str]] = []
    for number, (source, table) in enumerate(_joined_to_the_log(sources, tables)):
        suggested = kept(
            partial(suggest_pairs, log, table.frame, settings.outcome),
            "pairs",
            key,
            number,
            settings.outcome,
            on,
            sources=sources.all,
        )
        usual = [(a, b) for a, b in settings.on if a in log and b in table.kinds]
        # A lookup that has just been added may supply a key that was missing.
        usual = list(suggested) if set(usual) <= set(suggested) else usual
        place, (left, right) = f"{key}-{number}-{suggested}", st.columns(2)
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
        if number < len(tables.lookups):  # a later table may join on the columns that this one adds
            join = partial(with_lookups, log, [table.frame], JoinPlan(settings.outcome, settings.student, on))
            log = kept(partial(_in_the_pages_words, join), "looked up", key, number, on, sources=sources.all)[
                0
            ]
    return replace(settings, on=on)


def joined_tables(sources: Sources, tables: LogTables, timing: DiscoverySettings) -> Joined:
    join = partial(_in_the_pages_words, partial(tables.join, timing))
    return kept(join, "joined", sources, timing, sources=sources.all)


def _in_the_pages_words(join: Callable[[], Result]) -> Result:
    try:
        return join()
    except UnjoinedError as error:
        raise InputError(
            f"{error} Tables are added under More tables, and their keys are chosen above."
        ) from error


def _joined_to_the_log(sources: Sources, tables: LogTables) -> list[tuple[Source, Table]]:
    """The lookups and the first gradebook. Any other gradebook is joined to that one."""
    return list(zip(sources.all, tables.all, strict=True))[1 : len(tables.lookups) + 2]


def show_matches(sources: Sources, tables: LogTables, joined: Joined) -> None:
    """Count the rows that found no partner, and show the first of them."""
    for (source, table), match in zip(_joined_to_the_log(sources, tables), joined.matches, strict=True):
        other = (
            joined.enrolled if match is joined.matches[-1] and joined.enrolled is not None else table.frame
        )
        sides = {
            "the log": tables.log.frame.iloc[match.unmatched_log_rows],
            source.name: other.iloc[match.unmatched_table_rows],
        }
        counts = " and ".join(f"{counted(len(rows), 'row')} of {name}" for name, rows in sides.items())
        with st.expander(as_text(f"Without a match: {counts}"), icon=":material/link_off:"):
            for name, rows in sides.items():
                st.caption(as_text(f"From {name}:" if len(rows) else f"Every row of {name} has a match."))
                if len(rows):
                    show_preview(rows)
