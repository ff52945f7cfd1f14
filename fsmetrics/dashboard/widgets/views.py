"""Put a view on a page, with its table to download."""

import hashlib
import re
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import Any

import pandas as pd
import streamlit as st

from fsmetrics.dashboard.shell.messages import as_text
from fsmetrics.dashboard.shell.state import page_view, workspace
from fsmetrics.reporting.charts.style import is_wide, svg_download
from fsmetrics.reporting.latex import cell_text, latex_table
from fsmetrics.reporting.spreadsheet import csv_bytes
from fsmetrics.reporting.views.view import View
from fsmetrics.reporting.wording import in_words
from fsmetrics.results.record import Titles

_MARK_STYLES = {
    "best": "background-color: #2B87C855; font-weight: bold",
    "worst": "background-color: #E69F0055",
    "": "",
}
_ROWS_AT_ONCE = 25
_PREVIEW_ROWS, _PREVIEW_COLUMNS = 50, 100


def show_view(view: View, titles: Titles | None = None, titled: bool = True) -> None:
    """The answer, its chart, any caveat, and the method folded away. `titles` are those of the view's run."""
    if titled:
        st.subheader(view.title, anchor=False)
    if view.sentence:
        show_lead(view.answer)
    if view.figure is not None:
        show_chart(view)
    else:
        show_table(view.table, view.marks, titles)
    if view.caveat:
        st.markdown(as_text(view.caveat))
    show_table_controls(view, titles)


def show_chart(view: View, height: int | None = None, scrolls: bool = True) -> None:
    """On a phone, a wide chart scrolls sideways."""
    if view.figure is not None:
        chart = view.figure.update_layout(height=height) if height else view.figure
        with st.container(key=f"{'wide' if scrolls and is_wide(chart) else 'narrow'}-{view.name}"):
            st.plotly_chart(chart, config=svg_download(view.name), key=f"chart-{view.name}", alt=view.title)


def show_table_controls(view: View, titles: Titles | None = None) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if view.caption:
            st.popover("How to read this", type="tertiary", icon=":material/help:").write(
                as_text(view.caption)
            )
        wants_table = view.figure is not None and st.toggle("Table", key=f"table-{view.name}")
        download("CSV", f"{view.name}.csv", table := csv_bytes(view.table), type="tertiary")
        identity = repr([table, None if view.marks is None else view.marks.to_numpy().tolist(), titles])
        download(
            "LaTeX",
            f"{view.name}.tex",
            lambda: latex_table(view.table, view.marks, titles).encode(),
            identity,
            type="tertiary",
        )
    if wants_table:
        show_table(view.table, view.marks, titles)


def show_lead(sentence: str) -> None:
    st.markdown(f"**{as_text(sentence)}**")


def show_table(table: pd.DataFrame, marks: pd.DataFrame | None = None, titles: Titles | None = None) -> None:
    worded = in_words(table, titles).reset_index(drop=True)
    style: dict[str, Any] = {"height": "content" if len(table) <= _ROWS_AT_ONCE else 600, "placeholder": "–"}
    # Streamlit sizes a column by its first rows, and cuts longer names further down.
    longest = {name: worded[name].str.len().max() for name in worded.select_dtypes("str")}
    widths = {
        name: st.column_config.Column(width=24 + 7 * int(n)) for name, n in longest.items() if 12 < n < 60
    }
    if marks is not None:
        cell_styles = marks.map(_MARK_STYLES.get).to_numpy()
        styled = worded.style.format(cell_text).format(
            "{:.3g}", [*{"Features"} & set(worded.select_dtypes("number"))]
        )
        styled = styled.apply(lambda _: cell_styles, axis=None)
        st.dataframe(styled, hide_index=True, column_config=widths, **style)
    else:
        floats = {
            name: st.column_config.NumberColumn(format="%.3f") for name in worded.select_dtypes("float")
        }
        st.dataframe(worded, hide_index=True, column_config=widths | floats, **style)


def show_preview(table: pd.DataFrame) -> None:
    st.dataframe(
        table.iloc[:_PREVIEW_ROWS, :_PREVIEW_COLUMNS],
        hide_index=True,
        height=min(220, 38 + 35 * len(table)),
        placeholder="",
    )


def download(
    label: str, name: str, content: bytes | Callable[[], bytes], identity: str = "", **style: Any
) -> None:
    """Content that is made on the click needs an `identity`, which must differ whenever the content does.

    Streamlit can hand one visitor another's file if their names and lengths are equal, so names carry a hash.
    """
    digest = hashlib.sha256(
        content if isinstance(content, bytes) else f"{workspace().name} {identity}".encode()
    )
    path = PurePosixPath(name)
    words = [*re.findall(r"\w+", page_view().subject[:60]), path.stem, digest.hexdigest()[:10]]
    unique = "-".join(words) + path.suffix
    st.download_button(
        label, content, unique, key=f"download-{name}", on_click="ignore", icon=":material/download:", **style
    )
