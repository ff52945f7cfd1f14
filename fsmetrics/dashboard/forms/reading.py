"""The controls that override what the reader would detect."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from fsmetrics.dashboard.shell.loading import kept, table_of
from fsmetrics.dashboard.shell.state import workspace
from fsmetrics.dashboard.widgets.setting_controls import setting_control
from fsmetrics.errors import InputError
from fsmetrics.spec import settings_of
from fsmetrics.tables.options import KINDS, SEPARATORS, ReadOptions
from fsmetrics.tables.reading import sheet_names
from fsmetrics.tables.sources import Source

_ENCODINGS = ["utf-8", "windows-1252", "windows-1250", "gbk", "shift_jis"]


def _sheets_and_columns(source: Source) -> tuple[list[str], list[str]]:
    """As far as the file can be read. If it can't, the caller says why, and a column's name can be typed."""
    path, sheets, columns = workspace().path_of(source), [], []
    with suppress(InputError):
        sheets = kept(lambda: sheet_names(path) if path else [], "sheets", sources=[source])
        columns = list(table_of(source).kinds)
    return sheets, columns


def _control(now: ReadOptions, name: str, key: str, offered: Sequence[str]) -> Any:
    """The mark between several values and the clock are never detected, so their controls don't say so."""
    if name == "keep_first":
        item = settings_of(now)[name]
        return st.text_input(
            item.title, now.keep_first, key=f"{key}-{name}", help=item.help, placeholder="None"
        )
    return setting_control(now, name, key, offered, is_free=name != "clock")


def reading_options(source: Source, key: str) -> ReadOptions:
    now, (sheets, columns) = source.reading, _sheets_and_columns(source)
    offered = {"sheet": sheets, "encoding": _ENCODINGS, "separator": list(SEPARATORS)}
    names = [name for name in settings_of(now) if name != "kinds" and (name != "sheet" or sheets)]
    *cells, last = st.columns(3)
    values = {}
    for number, name in enumerate(names):
        with cells[2 * number >= len(names)]:
            values[name] = _control(now, name, key, offered.get(name, ()))
    kinds: dict[str, str] = {}
    for kind in KINDS:
        usual = [name for name in now.kinds if now.kinds[name] == kind]
        style: dict[str, Any] = {"placeholder": "Columns", "accept_new_options": True, "wrap": True}
        chosen = last.multiselect(
            f"Read as {kind}", dict.fromkeys(columns + usual), usual, key=f"{key}-{kind}", **style
        )
        kinds |= dict.fromkeys(chosen, kind)
    return replace(now, **values, kinds=kinds)
