"""The list to act on, highest rank first."""

from math import ceil
from typing import Any

import pandas as pd
import streamlit as st

from fsmetrics.dashboard.widgets.filters import choice
from fsmetrics.deployment.reasons import REASONS

_ROWS_SHOWN = 20_000
_TEXT_WIDTH, _LETTER_WIDTH = 700, 6.5
"""In pixels: what the other columns leave of a page, and one letter."""
_FIRST = ("rank", "student", "line", "probability", "predicted", "warning", *REASONS)
_PARTS = {"all": "Everyone", "flagged": "Flagged", "marked": "With a warning"}


def show_list(table: pd.DataFrame) -> None:
    flagged, marked = table["predicted"].fillna(0) == 1, table["warning"] != ""
    parts = {"all": table, "flagged": table[flagged], "marked": table[marked]}
    style: dict[str, Any] = {
        "widget": st.segmented_control,
        "required": True,
        "label_visibility": "collapsed",
    }
    part = choice(
        "Show", list(_PARTS), lambda name: f"{_PARTS[name]} ({len(parts[name]):,})", "list-part", **style
    )
    rows = parts[part].sort_values("rank").head(_ROWS_SHOWN)
    rows = rows.assign(predicted=flagged[rows.index])
    is_named = "student" in table or "line" in table
    hidden = [name for name in ("warning", *REASONS) if (rows[name] == "").all()] + ["row"] * is_named
    order = [name for name in dict.fromkeys([*_FIRST, *table]) if name in table and name not in hidden]
    texts = [name for name in ("warning", *REASONS) if name in order]
    width = _TEXT_WIDTH // max(len(texts), 2)
    headings: dict[str, Any] = {
        "row": "Row",
        "rank": st.column_config.Column("Rank", width=55),
        "student": "Student",
        "line": "Line in the file",
        "probability": st.column_config.NumberColumn("Probability", format="%.3f", width=90),
        "predicted": st.column_config.Column("Flagged", width=70),
        **{name: st.column_config.Column(name.replace("_", " ").capitalize(), width=width) for name in texts},
    }
    longest = max((rows[name].str.len().max() for name in texts), default=0)
    # Streamlit wraps a cell's text only in a tall row.
    lines = min(5, ceil(longest * _LETTER_WIDTH / width))
    height = None if lines <= 1 else max(66, 22 * lines + 12)
    st.dataframe(
        rows[order],
        hide_index=True,
        column_config=headings,
        placeholder="–",
        row_height=height,
        height=min(560, 38 + (height or 35) * max(1, len(rows))),
    )
    cut = f" Only the first {_ROWS_SHOWN:,} are shown; the download has all." * (
        len(parts[part]) > _ROWS_SHOWN
    )
    st.caption(
        "Click a heading to sort. A flagged row's reasons are the values that raise its score most, against the "
        f"training median or commonest category. They are associations, not causes.{cut}"
    )
