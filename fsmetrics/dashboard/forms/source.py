"""Choose a table: upload one, or take an earlier upload or an example. Then say how to read it."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import streamlit as st

from fsmetrics.dashboard.forms.drafts import (
    drop_if_unreadable,
    is_unreadable,
    note_reading,
    upload_on_trial,
)
from fsmetrics.dashboard.shell.loading import kept, table_of
from fsmetrics.dashboard.shell.messages import as_text, failures_shown, show_failure, show_notes
from fsmetrics.dashboard.shell.state import workspace
from fsmetrics.dashboard.widgets.setting_controls import setting_control
from fsmetrics.errors import InputError, Remedy
from fsmetrics.spec import settings_of
from fsmetrics.tables.examples import EXAMPLES, PREFIX, download
from fsmetrics.tables.options import KINDS, SEPARATORS, ReadOptions
from fsmetrics.tables.reading import sheet_names
from fsmetrics.tables.reading.table import Table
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
    names = [
        name
        for name in settings_of(now)
        if name not in ("kinds", "missing_in") and (name != "sheet" or sheets)
    ]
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


FORMATS = "CSV or tab text, Excel, Parquet, ARFF, SPSS or Stata; also gzipped."
_MOST_REMEDIES = 6


def pick_source(label: str, key: str, current: Source | None, with_examples: bool = True) -> Source | None:
    """An upload is saved at once, since Streamlit drops it on a reload or a change of page."""
    left, right = st.columns(2)
    turn = st.session_state.setdefault(f"{key}-turn", 0)
    if file := left.file_uploader(f"Upload {label}", key=f"{key}-file-{turn}", help=FORMATS):
        with failures_shown():
            st.session_state[f"{key}-choice"] = upload_on_trial(file.name, file.getvalue())
            st.session_state[f"{key}-turn"] += 1  # a new key empties the uploader
            st.rerun()
    shown = st.session_state.get(f"{key}-shown", current and current.address)
    if shown and st.session_state.get(f"{key}-choice", shown) != shown:
        drop_if_unreadable(shown)
    wanted = st.session_state.get(f"{key}-choice", shown)
    uploads = workspace().uploads()
    sources = [item.source for item in uploads if item.digest == wanted or not is_unreadable(item.digest)]
    sources += [Source.named(PREFIX + name) for name in EXAMPLES if with_examples]
    choices = {source.address: source for source in sources}
    if current is not None and workspace().holds(current):
        choices[current.address] = current
    if st.session_state.get(f"{key}-choice", "") not in (None, *choices):
        st.session_state[f"{key}-choice"] = (
            current.address if current and current.address in choices else None
        )
    titles = _titles(choices)
    chosen = right.selectbox(
        f"Or choose {label}",
        choices,
        None,
        titles.__getitem__,
        key=f"{key}-choice",
        placeholder="An example or an earlier upload" if with_examples else "An earlier upload",
    )
    st.session_state[f"{key}-shown"] = chosen
    if chosen is not None and choices[chosen].kind == "example":
        right.caption(EXAMPLES[chosen].description)
    return None if chosen is None else choices[chosen]


def _titles(choices: dict[str, Source]) -> dict[str, str]:
    """Two versions of one file need two titles."""
    names = [source.name for source in choices.values()]
    return {
        address: f"Example: {EXAMPLES[address].title}"
        if source.kind == "example"
        else source.name + (f" ({address[:6]})" if names.count(source.name) > 1 else "")
        for address, source in choices.items()
    }


def read_source(source: Source, key: str) -> tuple[Source, Table | None]:
    """The source with the user's reading options, and its table unless something stands in the way."""
    if source.kind == "example" and EXAMPLES[source.address].needs_download:
        st.info("This example is not bundled. It comes from the UCI repository, and nothing is sent there.")
        if st.button("Download it", key=f"{key}-download", icon=":material/download:"):
            with failures_shown(), st.spinner("Downloading"):
                download(EXAMPLES[source.address])
                st.rerun()
        return source, None
    key, title = f"{key}-{source.address}", f"What was assumed about {as_text(source.name)}"
    source = replace(source, reading=st.session_state.pop(f"{key}-mended", source.reading))
    messages, table = st.container(), None
    form = st.expander(f"Reading options for {as_text(source.name)}", icon=":material/settings:")
    with messages, failures_shown():
        try:
            with form:
                turn = st.session_state.setdefault(f"{key}-mendings", 0)
                source = replace(source, reading=reading_options(source, f"{key}-{turn}"))
            table = table_of(source)
            notes, remedies = table.notes, table.remedies
        except InputError as error:
            show_failure(error)
            notes = getattr(error, "__notes__", ())
            remedies = error.remedies
        note_reading(source, succeeded=table is not None)

        show_notes(notes, title, expanded=len(notes) < 4 or bool(remedies))
        _offer(remedies, source.reading, key)
    return source, table


def _offer(remedies: Sequence[Remedy], options: ReadOptions, key: str) -> None:
    def mend(remedy: Remedy) -> None:
        st.session_state[f"{key}-mended"] = options.adding(**{remedy.option: remedy.value})
        st.session_state[f"{key}-mendings"] += 1  # new keys start the controls at the mended options

    for remedy in remedies[:_MOST_REMEDIES]:
        st.button(
            as_text(remedy.title), f"{key}-{remedy}", on_click=mend, args=(remedy,), icon=":material/build:"
        )
