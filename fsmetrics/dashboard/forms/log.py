"""Choose a log with its lookup tables and its gradebook."""

from collections.abc import Sequence

import streamlit as st

from fsmetrics.dashboard.forms.source import pick_source, read_source
from fsmetrics.discovery.spec import LogSources, LogTables
from fsmetrics.tables.reading import Table
from fsmetrics.tables.sources import Source


def log_form(
    label: str, key: str, current: LogSources | None, with_others: bool = True
) -> tuple[LogSources | None, LogTables | None]:
    """The chosen sources, and their tables if all can be read."""
    read: dict[str, Table | None] = {}

    def pick(what: str, slot: str, now: Source | None) -> Source | None:
        source = pick_source(what, f"{key}-{slot}", now, with_examples=slot == "log")
        if source is not None:
            source, table = read_source(source, f"{key}-{slot}")
            read[repr(source)] = table  # not by address, since one workbook may give two tables
        return source

    def pick_several(noun: str, slot: str, now: Sequence[Source]) -> list[Source]:
        chosen: list[Source] = []
        while source := pick(
            f"another {noun}" if chosen else f"a {noun}",
            f"{slot}-{len(chosen)}-{log and log.address}",
            [*now[len(chosen) :], None][0],
        ):
            chosen.append(source)
        return chosen

    log = pick(label, "log", current.log if current else None)
    if log is None:
        return None, None
    sources = LogSources(log)
    if with_others:
        earlier = current if current and current.log.address == log.address else sources
        with st.expander("More tables: a gradebook, and lookups", icon=":material/join:", key=f"{key}-more"):
            st.caption(
                "A gradebook holds the outcome, with one row for each student, or each student and course. "
                "Several with the same keys are joined side by side."
            )
            gradebooks = pick_several("gradebook", "outcomes", earlier.gradebooks)
            st.caption("A lookup adds columns to the log, such as each assessment's course.")
            lookups = pick_several("lookup", "lookup", earlier.lookups)
        sources = LogSources.of(log, lookups, gradebooks)
    tables = {name: table for name, table in read.items() if table is not None}
    return sources, sources.load(lambda source: tables[repr(source)]) if len(tables) == len(read) else None
