"""One simulated class at rising base rates."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from fsmetrics.errors import joined
from fsmetrics.reporting.charts.by_metric import add_reference, metric_lines
from fsmetrics.reporting.views.view import QUANTITIES, Quantity, View
from fsmetrics.results.features import found_truth
from fsmetrics.results.record import Titles
from fsmetrics.results.run import Run

SWEPT_RATES = (0.05, 0.1, 0.2, 0.35, 0.5, 0.7)
SWEEP_SETTINGS: dict[str, Any] = {"imbalance": "smote", "threshold": 0.5, "repeats": 2}
"""The paper's protocol, whose effects a simulated class is there to show."""


def sweep_view(runs: Sequence[Run], name: str) -> View:
    """`name` is that of a quantity."""
    rows = [run.summary.merge(found_truth(run)).set_index("metric")[name] for run in runs]
    table = pd.DataFrame(rows, pd.Index([run.base_rate for run in runs], name="base_rate"))
    quantity, titles, is_rate = QUANTITIES[name], runs[0].titles, name == "predicted_rate"
    chart = metric_lines(
        titles, table, "Base rate", quantity.title, x_format=".0%", y_format=".0%" if is_rate else ""
    )
    if is_rate:
        add_reference(chart, table.index, table.index, "True to the base rate")
    sentence = sweep_sentence(table, quantity, titles)
    return View(
        f"sweep-{name.replace('_', '-')}", "As the base rate changes", sentence, chart, table.reset_index()
    )


def sweep_sentence(table: pd.DataFrame, quantity: Quantity, titles: Titles) -> str:
    """`table` is base rates by metrics."""
    spread = (table.max(axis=1) - table.min(axis=1)).dropna()
    if spread.empty:
        return f"{quantity.title} is undefined with so few rows."
    if np.isclose(spread.max(), 0):
        return f"{quantity.title}: the metrics don't differ at any of these base rates."
    rate, *as_wide = spread.index[np.isclose(spread, spread.max())]
    widest = table.loc[rate]
    low, high = (
        f"{quantity.text(end)} for {joined(titles.of(widest.index[np.isclose(widest, end)]))}"
        for end in (widest.min(), widest.max())
    )
    also = f" They differ as much at {joined(f'{other:.0%}' for other in as_wide)}." if as_wide else ""
    return (
        f"{quantity.title}: the metrics differ most at a base rate of {rate:.0%}, from {low} to {high}.{also}"
    )
