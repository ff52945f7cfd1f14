"""Signs that a table was read as written, but not as meant. They change nothing, and become notes."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fsmetrics.tables.options import ReadOptions
from fsmetrics.tables.reading.cells import matching
from fsmetrics.tables.reading.table import Table

_FEWEST_ROWS_TO_SUM = 4


def doubts_about_numbers(texts: pa.Array, numbers: np.ndarray) -> list[tuple[str, str]]:
    """Each doubt about a column's distinct values, with its remedy."""
    if numbers.dtype.kind == "i" and numbers.max() < 1e11:
        return []
    doubts = []
    if numbers.min() >= 1e11 and matching(texts, r"\d[.,]\d{4,5}E\+\d\d").all():
        what = "Long numbers were rounded by a spreadsheet, as in 1.23457E+16,"
        doubts.append((what, "If they are ids, different ones may now be equal: export them again as text."))
    if numbers.min() >= 0 and pc.any(pc.ends_with(texts, ".10")).as_py():
        tenths = pc.utf8_slice_codeunits(texts.filter(pc.ends_with(texts, ".10")), 0, -1)
        if pc.any(pc.is_in(texts, tenths)).as_py():
            what = "Values such as 1.1 and 1.10 were read as one number"
            doubts.append((what, "If they name different things, set the kind to category."))
    return doubts


def doubts_about_layout(table: Table, options: ReadOptions) -> list[str]:
    doubts = []
    if len(table.kinds) == 1:
        doubts.append(
            "The table has a single column. If it should have more, set the separator or the sheet, "
            "or remove the quotes around whole lines."
        )
    if options.skip_last_rows is None and _ends_in_sums(table):
        doubts.append(
            "The last row holds the sums of the rows above, and was kept as data. "
            "If it is a row of totals, set the last rows to skip to 1."
        )
    return doubts


def _ends_in_sums(table: Table) -> bool:
    if len(table.frame) <= _FEWEST_ROWS_TO_SUM:
        return False
    sums = others = 0
    for name in [name for name, kind in table.kinds.items() if kind == "number"][:50]:
        values = table.frame[name].to_numpy()
        above, last = values[:-1], values[-1]
        with np.errstate(over="ignore", invalid="ignore"):
            is_sum = np.isclose(np.nansum(above), last, rtol=1e-4, atol=0) and (np.abs(above) > 0).sum() > 2
        sums, others = sums + is_sum, others + (not is_sum and not np.isnan(last))
    return sums > others or sums > 1
