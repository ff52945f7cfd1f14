"""Tables as LaTeX, for the booktabs package."""

import re

import pandas as pd

from fsmetrics.reporting.headings import in_words
from fsmetrics.results.record import Titles

_WORDS = {
    "\\": "textbackslash",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
}
_STYLES = {"best": "textbf:--rwrap", "worst": "textit:--rwrap", "": ""}


def cell_text(value: object) -> str:
    """A table's cell as people read it."""
    if pd.isna(value):
        return "–"
    return f"{value:.3f}" if isinstance(value, float) else str(value)


def _escaped(text: str) -> str:
    """pandas' own escaping misses <, >, | and brackets."""

    def escape(found: re.Match[str]) -> str:
        mark = found[0]
        if mark in "[]*":  # at a row's start, they would be read as part of the line break
            return f"{{{mark}}}"
        return f"\\{_WORDS[mark]}{{}}" if mark in _WORDS else f"\\{mark}"

    return re.sub(r"[\\~^<>|&%$#_{}\[\]*]", escape, " ".join(text.split())).replace("–", "--")


def latex_table(table: pd.DataFrame, marks: pd.DataFrame | None = None, titles: Titles | None = None) -> str:
    """`marks` is shaped like the table: 'best' sets a cell in bold, and 'worst' in italics."""
    styled = in_words(table, titles).reset_index(drop=True).style.hide()
    styled.format(lambda value: _escaped(cell_text(value))).format_index(
        lambda name: _escaped(str(name)), axis=1
    )
    if marks is not None:
        styled.apply(lambda _: marks.map(_STYLES.get).to_numpy(), axis=None)
    return styled.to_latex(hrules=True)
