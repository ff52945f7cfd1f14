"""Choose a log with its lookup tables and its gradebook."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from fsmetrics.dashboard.forms.source import pick_source, read_source
from fsmetrics.discovery.tables import LogTables
from fsmetrics.tables.reading import Table
from fsmetrics.tables.sources import Source, Sources, TableSet


def log_form(
    label: str, key: str, current: Sources | None, with_others: bool = True, like: Sources | None = None
) -> tuple[Sources | None, LogTables | None]:
    """The chosen sources, and their tables if all can be read. A new one is read as that in its place in `like`."""
    read: dict[str, Table | None] = {}

    def pick(what: str, slot: str, now: Source | None, model: Source | None) -> Source | None:
        source = pick_source(what, f"{key}-{slot}", now, with_examples=slot == "log")
        if source is not None:
            if model is not None and source != now:
                source = replace(source, reading=model.reading)
            source, table = read_source(source, f"{key}-{slot}")
            read[repr(source)] = table  # not by address, since one workbook may give two tables
        return source

    def pick_several(noun: str, slot: str, now: Sequence[Source], models: Sequence[Source]) -> list[Source]:
        chosen: list[Source] = []
        while source := pick(
            f"another {noun}" if chosen else f"a {noun}",
            f"{slot}-{len(chosen)}-{log and log.address}",
            next(iter(now[len(chosen) :]), None),
            next(iter(models[len(chosen) :]), None),
        ):
            chosen.append(source)
        return chosen

    log = pick(label, "log", current.log if current else None, like.log if like else None)
    if log is None:
        return None, None
    sources = TableSet(log)
    if with_others:
        earlier = current if current and current.log.address == log.address else sources
        with st.expander("More tables: a gradebook, and lookups", icon=":material/join:", key=f"{key}-more"):
            st.caption(
                "A gradebook holds the outcome, with one row for each student, or each student and course. "
                "Several with the same keys are joined side by side."
            )
            gradebooks = pick_several(
                "gradebook", "outcomes", earlier.gradebooks, like.gradebooks if like else ()
            )
            st.caption("A lookup adds columns to the log, such as each assessment's course.")
            lookups = pick_several("lookup", "lookup", earlier.lookups, like.lookups if like else ())
        sources = TableSet(log, tuple(lookups), tuple(gradebooks))
    tables = {name: table for name, table in read.items() if table is not None}
    return sources, LogTables.read(sources, lambda source: tables[repr(source)]) if len(tables) == len(
        read
    ) else None
