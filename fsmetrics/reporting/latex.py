"""Tables as LaTeX, for the booktabs package."""

import math
import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from fsmetrics.reporting.wording import in_words
from fsmetrics.results.record import Titles

_WORDS = {
    "\\": "textbackslash",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
}
_SPECIAL = re.compile(r"[\\~^<>|&%$#_{}\[\]*]")
_STYLES = {"best": r"\textbf{%s}", "worst": r"\textit{%s}", "": "%s"}


def cell_text(value: object) -> str:
    """A table's cell as people read it."""
    if isinstance(value, float) and not math.isnan(value):
        return f"{value:.3f}"
    return "–" if pd.isna(value) else str(value)


def _escaped(text: str) -> str:
    """pandas' own escaping misses <, >, | and brackets."""

    def escape(found: re.Match[str]) -> str:
        mark = found[0]
        if mark in "[]*":  # at a row's start, they would be read as part of the line break
            return f"{{{mark}}}"
        return f"\\{_WORDS[mark]}{{}}" if mark in _WORDS else f"\\{mark}"

    return _SPECIAL.sub(escape, " ".join(text.split())).replace("–", "--")


def latex_table(table: pd.DataFrame, marks: pd.DataFrame | None = None, titles: Titles | None = None) -> str:
    """`marks` is shaped like the table: 'best' sets a cell in bold, and 'worst' in italics."""
    worded = in_words(table, titles)
    # pandas' Styler gives the same text, but took a fifth of the time of a whole report.
    alignments = "".join("r" if pd.api.types.is_numeric_dtype(kind) else "l" for kind in worded.dtypes)
    marked = np.full(table.shape, "") if marks is None else marks.to_numpy()
    rows = map(_row, worded.to_numpy(object), marked)
    heading = _row(worded.columns, [""] * worded.shape[1])
    lines = [r"\toprule", heading, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}", ""]
    return "\n".join([rf"\begin{{tabular}}{{{alignments}}}", *lines])


def _row(cells: Iterable[object], marks: Iterable[str]) -> str:
    styled = (_STYLES[mark] % _escaped(cell_text(cell)) for cell, mark in zip(cells, marks, strict=True))
    return " & ".join(styled) + r" \\"
