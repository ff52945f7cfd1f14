"""Views of discovered features. They are numbered from 1, best first, as their sentences are too long for labels."""

import re

import numpy as np
import pandas as pd

from fsmetrics.discovery.search.discover import Discovery
from fsmetrics.reporting.charts.style import ACCENT, GREY, axis, figure, label_axis, plain, scatter, wrapped
from fsmetrics.reporting.views.view import View
from fsmetrics.special import expit

_POINTS_DRAWN = 2000
_BINS = 12


def best_feature_sentence(found: Discovery) -> str:
    best = found.features["description"].iloc[0]
    return f"Of {found.candidates:,} candidates, the best for '{found.outcome_rule}' is: {best}."


def numbered_warnings(found: Discovery) -> list[str]:
    """With each feature's number in place of its name."""
    numbers = {f"'{name}'": f"no. {number}" for number, name in enumerate(found.features["name"], 1)}
    return [re.sub(r"'\w+'", lambda name: numbers.get(name[0], name[0]), text) for text in found.warnings]


def pareto_view(found: Discovery) -> View:
    table = found.features[["name", "description", "predictiveness", "interpretability", "score", "pareto"]]
    front = table[table["pareto"]].sort_values("interpretability")
    # The staircase runs out to both axes, so that a front of one feature shows too.
    x = [table["interpretability"].min(), *front["interpretability"], front["interpretability"].max()]
    y = [front["predictiveness"].max(), *front["predictiveness"], table["predictiveness"].min()]
    line = scatter("lines", x, y, name="Pareto front", line={"color": ACCENT, "dash": "dot", "shape": "vh"})
    dots = scatter(
        "markers+text",
        table["interpretability"],
        table["predictiveness"],
        text=[str(number + 1) for number in table.index],
        textfont={"color": "white", "size": 12},
        marker={"size": 22, "color": np.where(table["pareto"], ACCENT, GREY)},
        hovertext=[wrapped(text) for text in table["description"]],
        hoverinfo="text",
        showlegend=False,
    )
    traces = [line, dots]
    return View(
        "pareto",
        "Predictive, or easy to read?",
        f"The Pareto front holds {len(front)} of the {len(table)} features: no other is both more "
        "predictive and easier to read.",
        figure(traces, 420, xaxis=axis("Interpretability"), yaxis=axis("Predictiveness"), showlegend=True),
        table,
        "Predictiveness is the share of deviance that the feature explains alone. Interpretability is the "
        "product of your weights.",
    )


def held_out_view(found: Discovery) -> View:
    table = found.features[
        ["name", "description", "test_rmse_decrease", "test_rmse_decrease_low", "test_rmse_decrease_high"]
    ]
    gain, low, high = (table[column] for column in table.columns[2:])
    title = "Does it hold for other students?"
    if gain.isna().all():
        return View("held-out", title, "There were too few students to hold any out.", None, table)
    sentence = "No feature shows a real gain on the held-out students: no interval lies above zero."
    if (low > 0).any():
        sentence = (
            f"{(low > 0).sum()} of {len(table)} features clearly cut the error on held-out "
            f"students, the best by {gain[low > 0].max():.1f}%."
        )
    whiskers = {"array": high - gain, "arrayminus": gain - low, "color": GREY}
    marker, hover = {"color": ACCENT, "size": 13}, "%{x:.1f}%<extra></extra>"
    dots = scatter("markers", gain, table.index, error_x=whiskers, marker=marker, hovertemplate=hover)
    labels = [wrapped(f"{number + 1}. {text}", 66) for number, text in table["description"].items()]
    row_height = 14 + 19 * max(label.count("<br>") + 1 for label in labels)
    return View(
        "held-out",
        title,
        sentence,
        figure(
            [dots],
            110 + row_height * len(table),
            xaxis=axis("Decrease in RMSE, percent", showgrid=True, rangemode="tozero"),
            yaxis=label_axis(labels),
        ),
        table,
        "Against predicting the mean, on the 20% of students that the search never saw. The bars are 95% confidence "
        "intervals from resampling those students.",
    )


def fit_view(found: Discovery, position: int) -> View:
    feature = found.features.iloc[position]
    points = pd.DataFrame({"value": found.points[feature["name"]], "outcome": found.points["outcome"]})
    bins = points.groupby(points["value"].rank(pct=True) * _BINS // 1)
    table = bins.mean().assign(rows=bins.size()).reset_index(drop=True)
    x = np.linspace(points["value"].min(), points["value"].max(), 100)
    line = feature["intercept"] + feature["slope"] * x
    sample = points.sample(min(len(points), _POINTS_DRAWN), random_state=0)
    rows = "Rows" if len(sample) == len(points) else "A sample of rows"
    is_filled = found.points.get(f"{feature['name']} filled", pd.Series(False, points.index))
    drawn, filled = sample[~is_filled[sample.index]], sample[is_filled[sample.index]]
    faint, strong = {"color": GREY, "opacity": 0.3, "size": 5}, {"color": "#E69F00", "size": 11}
    fitted = expit(line) if found.binary else line
    traces = [
        scatter("markers", drawn["value"], drawn["outcome"], name=rows, marker=faint, hoverinfo="skip"),
        scatter("lines", x, fitted, name="Fitted line", line={"color": ACCENT, "width": 3}),
        scatter("markers", table["value"], table["outcome"], name="Mean of similar rows", marker=strong),
    ]
    caption = "A direction is not a cause."
    if is_filled.any():
        crosses = {"color": "#CC79A7", "symbol": "x", "size": 9}
        traces.append(
            scatter("markers", filled["value"], filled["outcome"], name="Filled in", marker=crosses)
        )
        own = is_filled if found.filled is None else found.filled[feature["name"]]
        caption += (
            f" {own.sum():,} of the {len(own):,} rows have no value of their own, and were given the median."
        )
        if (is_filled & ~own.reindex(is_filled.index, fill_value=False)).any():
            caption += (
                " The chart shows the held-out students as new ones, for whom it is filled in more often."
            )
        caption += " Filled values count in the line and the means."
    outcome = f"the chance that {found.outcome_rule}" if found.binary else f"'{found.settings.outcome}'"
    return View(
        "feature-fit",
        "One feature against the outcome",
        f"As this feature rises, {outcome} {'rises' if feature['slope'] > 0 else 'falls'}: the slope is "
        f"{feature['slope']:.3g}{' in log odds' if found.binary else ''}.",
        figure(
            traces,
            440,
            xaxis=axis(wrapped(feature["description"], 90)),
            yaxis=axis(plain(found.outcome_rule)),
        ),
        table,
        caption,
    )
