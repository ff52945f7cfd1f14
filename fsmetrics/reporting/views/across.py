"""Views across data sets."""

from typing import Any

import numpy as np
import pandas as pd

from fsmetrics.errors import counted
from fsmetrics.reporting.charts.by_metric import metric_chart, metric_lines
from fsmetrics.reporting.charts.style import GREY
from fsmetrics.reporting.views.atlas import atlas_views
from fsmetrics.reporting.views.ranks import rank_by_view
from fsmetrics.reporting.views.view import View
from fsmetrics.reporting.wording import Ends
from fsmetrics.results.comparison.across import Comparison
from fsmetrics.results.comparison.friedman import Friedman
from fsmetrics.results.recommendation.sentences import agreeing, in_turn, named
from fsmetrics.results.uncertainty.extremes import Extremes, extremes

_TABLES = {
    "mean_rank": ("Mean rank", Ends("mean rank", ".3f", "has", "the best mean rank", "the worst")),
    "cal": ("Calibration (CAL)", Ends("CAL", ".3f", "has", "the lowest CAL", "the highest")),
    "predicted_rate": (
        "Predicted rate",
        Ends("share flagged", ".3f", "flags", "the fewest rows", "the most"),
    ),
    "spread": ("Spread of the predictions", Ends("spread", ".3f", "has", "the least spread", "the most")),
    "rate_gap": ("Gap to the base rate", Ends("gap", ".3f", "has", "the smallest gap", "the largest")),
    "n_features": (
        "Number of features",
        Ends("number of features", ".3f", "keeps", "the fewest", "the most"),
    ),
}


def comparison_views(comparison: Comparison) -> list[View]:
    own = [
        rank_by_view(comparison.rank_by(column), column, comparison.titles)
        for column in ("classifier", "averaging")
        if len(comparison.answers)
    ]
    return [
        _test_view(comparison.test),
        *(_table_view(comparison, name) for name in _TABLES if name in comparison.results),
        _step_view(comparison),
        *own,
        *atlas_views(comparison.on_atlas),
    ]


def _table_view(comparison: Comparison, quantity: str) -> View:
    (title, ends), rows = _TABLES[quantity], comparison.table(quantity, counted_only=True)
    facts = extremes(rows.mean())
    table = pd.concat([comparison.table(quantity), pd.DataFrame({"Mean": rows.mean(), "SD": rows.std()}).T])
    marks, caption = (
        table.apply(_marks, axis=1),
        "Each row's best is in bold on blue, and its worst on orange.",
    )
    marks.loc["SD"] = ""
    sentence = ends.sentence(facts, comparison.titles, "On average over the data sets, ")
    if quantity == "predicted_rate":
        marks[:], caption = "", "The next table says which come closest to the base rate."
        table.insert(0, "base rate", comparison.results.groupby("dataset")["base_rate"].first())
    elif quantity == "spread":
        marks[:], caption = "", "The predictions' standard deviation, as a share of the label's."
    else:
        sentence = in_turn(sentence, _caution(comparison, quantity, facts))
    table = table.rename_axis(index="data set", columns=None).reset_index()
    marks = marks.reset_index(drop=True).reindex(columns=table.columns, fill_value="")
    table, marks = (part.rename(columns=comparison.titles) for part in (table, marks))
    return View(f"across-{quantity.replace('_', '-')}", title, sentence, None, table, caption, marks, facts)


def _marks(row: pd.Series) -> pd.Series:
    found = extremes(row)
    ends = dict.fromkeys(found.lowest, "best") | dict.fromkeys(found.highest, "worst")
    return pd.Series({name: "" if found.is_level else ends.get(name, "") for name in row.index})


def _caution(comparison: Comparison, quantity: str, facts: Extremes) -> str:
    """A nearly constant model does well on everything but the ranks."""
    if quantity == "mean_rank":
        return "" if comparison.test.p is None else "Friedman's test says which differences are significant."
    ranks, cautions = extremes(comparison.table("mean_rank", counted_only=True).mean()), []
    for name in () if facts.is_level else facts.lowest:
        if runs := sum(name in ruled_out for ruled_out in comparison.ruled_out.values()):
            cautions.append(
                f"Mind that {comparison.titles[name]} is ruled out as a weak model in {counted(runs, 'run')}."
            )
        elif name in ranks.highest and not ranks.is_level:
            cautions.append(f"Mind that {comparison.titles[name]} has the worst mean rank.")
    return " ".join(cautions)


def _step_view(comparison: Comparison) -> View:
    ranks = comparison.table("mean_rank", counted_only=True)
    limits = np.unique([0, *ranks.to_numpy().ravel(), ranks.shape[1] - 1])
    counts = pd.DataFrame([(ranks <= limit).sum() for limit in limits], pd.Index(limits, name="mean_rank"))
    chart = metric_lines(
        comparison.titles, counts, "Mean rank", "Data sets with that rank or better"
    ).update_traces(line_shape="hv", mode="lines")
    facts = extremes(ranks.max())
    sentence = (
        f"{named(comparison.titles, facts.lowest)} {agreeing(facts.lowest, 'has', 'tie for')} the best worst case: "
        f"a mean rank never above {facts.low:.2f}."
    )
    caption = "A higher curve is better."
    return View("across-steps", "Step graph", sentence, chart, counts.reset_index(), caption, facts=facts)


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
