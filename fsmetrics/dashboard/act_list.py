"""The list to act on, highest rank first."""

from typing import Any

import pandas as pd
import streamlit as st

from fsmetrics.dashboard.filters import choice
from fsmetrics.results.models.reasons import REASONS

_ROWS_SHOWN = 20_000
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
    headings: dict[str, Any] = {name: name.replace("_", " ").capitalize() for name in ("row", *_FIRST)}
    headings |= {
        "probability": st.column_config.NumberColumn("Probability", format="%.3f"),
        "predicted": "Flagged",
        "line": "Line in the file",
    }
    st.dataframe(rows[order], hide_index=True, column_config=headings, placeholder="–")
    cut = f" Only the first {_ROWS_SHOWN:,} are shown; the download has all." * (
        len(parts[part]) > _ROWS_SHOWN
    )
    st.caption(
        "Click a heading to sort. A flagged row's reasons are the values that raise its score most, against the "
        f"training median or commonest category. They are associations, not causes.{cut}"
    )
