"""Views across data sets."""

from typing import Any

import numpy as np
import pandas as pd

from fsmetrics.reporting.charts.by_metric import metric_chart, metric_lines
from fsmetrics.reporting.charts.style import GREY
from fsmetrics.reporting.views.ranks import rank_by_view
from fsmetrics.reporting.views.view import View
from fsmetrics.results.across import Comparison
from fsmetrics.results.friedman import Friedman

# The title, the column that best and worst go by, and the words for its lowest and highest.
_TABLES = {
    "mean_rank": ("Mean rank", "mean_rank", "the best mean rank", "the worst"),
    "cal": ("Calibration (CAL)", "cal", "the lowest CAL", "the highest"),
    "predicted_rate": ("Predicted rate", "rate_gap", "the smallest gap to the base rate", "the largest"),
    "n_features": ("Number of features", "n_features", "the fewest features", "the most"),
}


def comparison_views(comparison: Comparison) -> list[View]:
    own = [
        rank_by_view(comparison.rank_by(column), column, comparison.titles)
        for column in ("classifier", "averaging")
        if len(comparison.answers)
    ]
    return [
        _test_view(comparison.test),
        *(_table_view(comparison, name) for name in _TABLES),
        _step_view(comparison),
        *own,
    ]


def _table_view(comparison: Comparison, quantity: str) -> View:
    title, merit, lowest, highest = _TABLES[quantity]
    counted = comparison.table(merit, counted_only=True)
    means, gap = counted.mean(), "" if merit == quantity else " of the absolute gap"
    table = pd.concat(
        [comparison.table(quantity), pd.DataFrame({f"Mean{gap}": means, f"SD{gap}": counted.std()}).T]
    )
    merits = np.vstack([comparison.table(merit), means, np.full(len(means), np.nan)]).round(9)
    ends = merits.min(axis=1, keepdims=True), merits.max(axis=1, keepdims=True)
    marks = pd.DataFrame(
        np.select([merits == end for end in ends], ["best", "worst"], ""), columns=table.columns
    )
    if merit != quantity:
        table.insert(0, "base rate", comparison.results.groupby("dataset")["base_rate"].first())
    table = table.rename_axis(index="data set", columns=None).reset_index()
    sentence = f"{title} is undefined for these runs."
    if means.notna().any():
        sentence = (
            f"On average, {comparison.titles[means.idxmin()]} has {lowest} ({means.min():.3f}) and "
            f"{comparison.titles[means.idxmax()]} {highest} ({means.max():.3f})."
        )
    marks = marks.reindex(columns=table.columns, fill_value="").rename(columns=comparison.titles)
    caption = "Each row's best is in bold on blue, and its worst on orange."
    return View(
        f"across-{quantity.replace('_', '-')}",
        title,
        sentence,
        None,
        table.rename(columns=comparison.titles),
        caption,
        marks,
    )


def _step_view(comparison: Comparison) -> View:
    ranks = comparison.table("mean_rank", counted_only=True)
    limits = np.unique([0, *ranks.to_numpy().ravel(), ranks.shape[1] - 1])
    counts = pd.DataFrame([(ranks <= limit).sum() for limit in limits], pd.Index(limits, name="mean_rank"))
    chart = metric_lines(
        comparison.titles, counts, "Mean rank", "Data sets with that rank or better"
    ).update_traces(line_shape="hv", mode="lines")
    safest = ranks.max().idxmin()
    sentence = (
        f"{comparison.titles[safest]} has the best worst case: its mean rank is never above "
        f"{ranks[safest].max():.2f}."
    )
    return View(
        "across-steps", "Step graph", sentence, chart, counts.reset_index(), "A higher curve is better."
    )


def _test_view(test: Friedman) -> View:
    table = test.places.rename("mean_place").rename_axis("metric").reset_index()
    if test.critical_difference is None:
        return View("across-test", "Friedman's test", test.sentence, None, table)
    chart = metric_chart(
        test.titles,
        table,
        "mean_place",
        "Mean place over the data sets (0 is best)",
        number_format=".2f",
        bars=False,
    )
    places, groups = table["mean_place"].to_numpy(), _alike_groups(test)
    line: dict[str, Any] = {"mode": "lines", "hoverinfo": "skip"}
    for number, (first, last) in enumerate(groups):
        style = {"name": "Not told apart", "showlegend": number == 0, "line": {"color": GREY, "width": 6}}
        chart.add_scatter(x=places[[first, last]], y=[len(places) + number / 2] * 2, **line, **style)
    ruler = {
        "name": f"Critical difference {test.critical_difference:.2f}",
        "line": {"color": GREY, "dash": "dot"},
    }
    chart.add_scatter(x=places[0] + np.array([0, test.critical_difference]), y=[-1, -1], **line, **ruler)
    chart.update_layout(
        yaxis_range=[len(places) + len(groups) / 2, -1.5], height=chart.layout.height + 40 + 18 * len(groups)
    )
    caption = (
        "Nemenyi's critical difference, at the 5% level. A bar spans metrics that the test can't tell apart."
    )
    return View("across-test", "Friedman's test", test.sentence, chart, table, caption)


def _alike_groups(test: Friedman) -> list[tuple[int, int]]:
    """The longest runs of neighbouring metrics that hold no separated pair."""
    names, separated = list(test.places.index), set(test.separated)
    first_by_last: dict[int, int] = {}
    for first, name in enumerate(names):
        first_by_last.setdefault(
            max(n for n, other in enumerate(names) if (name, other) not in separated), first
        )
    return [(first, last) for last, first in first_by_last.items() if last > first]
