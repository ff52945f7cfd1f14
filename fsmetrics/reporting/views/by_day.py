"""How the scores change with the day of the prediction."""

import pandas as pd

from fsmetrics.reporting.charts.style import axis, figure, metric_colour, plain, scatter
from fsmetrics.reporting.views.view import View
from fsmetrics.results.comparison.by_day import ByDay


def by_day_view(days: ByDay, scorer: str) -> View:
    run, table = next(iter(days.runs.values())), days.scores(scorer)
    assert run.recipe.discovery is not None
    timing, title = run.recipe.discovery, run.titles[scorer]
    traces = []
    for metric, rows in table.groupby("metric", sort=False):
        style = {"color": metric_colour(str(metric))}
        trace = scatter(
            "lines+markers", days.points, rows[scorer], name=plain(run.titles[str(metric)]), line=style
        )
        if "low" in rows:
            bars = {"array": rows["high"] - rows[scorer], "arrayminus": rows[scorer] - rows["low"]}
            trace["error_y"] = bars | style | {"thickness": 1, "width": 3}
        traces.append(trace | {"marker": {"size": 9}, "hovertemplate": "%{y:.3f}"})
    clock = (
        f"Days after {timing.start}" if timing.start else f"As of ({timing.time})" if timing.time else "As of"
    )
    ticks = {"tickvals": days.points, "ticktext": [plain(time) for time in days.runs]}
    return View(
        f"by-day-{scorer}",
        f"{title} by the day of the prediction",
        _sentence(table, scorer, title),
        figure(
            traces,
            440,
            xaxis=axis(plain(clock), **ticks),
            yaxis=axis(plain(title)),
            showlegend=True,
            hovermode="x",
        ),
        table,
        "A line is a selection metric, averaged over classifiers and averagings. The bars are 95% "
        "confidence intervals for "
        "that day alone.",
    )


def _sentence(table: pd.DataFrame, scorer: str, title: str) -> str:
    days = table.groupby("as_of", sort=False).agg(score=(scorer, "mean"), rows=("rows", "first"))
    scope = "Averaged over the selection metrics, " if table["metric"].nunique() > 1 else ""
    ends = [f"{days['score'][time]:.3f} as of {time}" for time in dict.fromkeys(days.index[[0, -1]])]
    sentence = f"{scope}{title} is {' and '.join(ends)}."
    if days["rows"].nunique() > 1:
        first, last = days["rows"].iloc[[0, -1]]
        sentence += (
            f" The days don't have quite the same rows: {first:,} on the first, and {last:,} on the last."
        )
    return sentence
