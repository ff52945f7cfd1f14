"""A last row that sums or averages the others, whatever it is called."""

from dataclasses import replace

import numpy as np

from fsmetrics.errors import Remedy
from fsmetrics.tables.findings import Finding
from fsmetrics.tables.reading.table import Table

_FEWEST_ROWS, _MOST_COLUMNS = 4, 50


def without_totals(table: Table) -> Table:
    if not (what := _what_it_holds(table)):
        return table
    cause, undo = (
        f"The last row holds the {what} of the rows above.",
        Remedy("skip_last_rows", 0, "Keep the last row"),
    )
    finding = Finding("mended", (), cause, "It is left out.", (undo,))
    lines, positions = (None if part is None else part[:-1] for part in (table.lines, table.positions))
    table = replace(table, frame=table.frame.iloc[:-1], lines=lines, positions=positions)
    return without_totals(
        replace(table, findings=(*table.findings, finding), notes=(*table.notes, str(finding)))
    )


def _what_it_holds(table: Table) -> str:
    if len(table.frame) <= _FEWEST_ROWS:
        return ""
    sums = means = filled = 0
    for name in [name for name, kind in table.kinds.items() if kind == "number"][:_MOST_COLUMNS]:
        values = table.frame[name].to_numpy(np.float64)
        above, last = values[:-1][~np.isnan(values[:-1])], values[-1]
        if np.isnan(last) or (above != 0).sum() <= 2:
            continue
        with np.errstate(over="ignore", invalid="ignore"):
            is_spread = np.abs(above).max() < 0.99 * np.abs(above).sum()  # or a repeat would pass for the sum
            sums += is_spread and np.isclose(above.sum(), last, rtol=1e-4, atol=0)
            means += abs(above.mean() - last) < min(0.051, above.std() / 100) and last % 1 != 0
        filled += 1
    return "sums" if 2 * sums > filled or sums > 1 else "means" if means == filled > 1 else ""
