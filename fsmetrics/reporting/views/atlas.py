"""Views of the atlas, with the user's own data sets marked on it."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from fsmetrics.errors import joined
from fsmetrics.reporting.charts.basic import heatmap
from fsmetrics.reporting.charts.by_metric import metric_chart
from fsmetrics.reporting.charts.style import ACCENT, GREY, axis, figure, plain, scatter
from fsmetrics.reporting.views.view import View
from fsmetrics.results.comparison.atlas import (
    COUNTS,
    PROPERTIES,
    Atlas,
    advised_rule,
    load_atlas,
    properties_of,
    regret_table,
)
from fsmetrics.results.record import current_titles
from fsmetrics.results.run import Run
from fsmetrics.scoring.metrics import PAPER_METRICS

_OWN_COLOUR = "#E69F00"


def atlas_views(runs: Mapping[str, Run] | None) -> list[View]:
    """Of the real sources, with these runs marked. None asks for no atlas."""
    if runs is None:
        return []
    atlas = load_atlas()
    best = atlas.summary["metric"].iloc[0]
    nearest = [nearest_view(atlas, runs)] if runs else []
    return [
        overall_view(atlas),
        *nearest,
        property_view(atlas, best, "base_rate", runs),
        links_view(atlas),
        regret_view(),
    ]


def overall_view(atlas: Atlas) -> View:
    table, title = atlas.summary, f"Mean rank over {atlas.unit} (lower is better)"
    return View(
        "atlas-summary",
        "Which metric does best overall?",
        atlas.test.sentence.replace("data sets", atlas.unit, 1),
        metric_chart(current_titles(), table, "mean_rank", title, number_format=".2f", bars=False),
        table,
        "Every data set had the same study: naive Bayes, logistic regression, a support vector machine and a "
        "decision tree, with SMOTE and three repeats, on at most 600 rows. The test goes by the order of the metrics "
        "in each, so its critical difference is in places, and not in the mean ranks shown.",
    )


def property_view(atlas: Atlas, metric: str, name: str, runs: Mapping[str, Run]) -> View:
    """One metric's mean rank against one property."""
    title, about = current_titles()[metric], PROPERTIES[name]
    table = atlas.datasets[[name]].assign(mean_rank=atlas.by_dataset()[metric]).reset_index()
    near = table["dataset"].isin(
        [n for run in runs.values() for n in atlas.nearest(properties_of(run)).index]
    )
    traces = [
        _dots(rows, name, text, {"color": colour, "size": size})
        for rows, text, colour, size in (
            (table[~near], "A data set of the atlas", GREY, 9),
            (table[near], "Most like yours, in all properties", ACCENT, 13),
        )
        if len(rows)
    ]
    for run_name, run in runs.items():
        value, label = properties_of(run)[name], plain(run_name, 30)
        if pd.isna(value):
            continue
        if set(run.metrics) == set(run.judges) == set(PAPER_METRICS):
            rank = run.summary.set_index("metric").loc[metric, "mean_rank"]
            star = {"color": _OWN_COLOUR, "size": 22, "symbol": "star"}
            traces.append(scatter("markers", [value], [rank], name=label, marker=star))
        else:  # its ranks are on another scale
            line = {"color": _OWN_COLOUR, "dash": "dash"}
            traces.append(scatter("lines", [value] * 2, [0, len(PAPER_METRICS) - 1], name=label, line=line))
    x_axis = axis(about, showgrid=True, **({"type": "log", "dtick": "D2"} if name in COUNTS else {}))
    y_axis = axis(f"Mean rank of {title} (the top is best)", range=[len(PAPER_METRICS) - 0.8, -0.2])
    chart = figure(traces, 420, xaxis=x_axis, yaxis=y_axis, showlegend=True)
    return View(
        "atlas-property", "Metric against property", _link_sentence(atlas, metric, name), chart, table
    )


def _dots(rows: pd.DataFrame, name: str, text: str, marker: dict[str, Any]) -> dict[str, Any]:
    hover = {"hovertext": rows["dataset"], "hoverinfo": "text"}
    return scatter("markers", rows[name], rows["mean_rank"], name=text, marker=marker, **hover)


def _link_sentence(atlas: Atlas, metric: str, name: str) -> str:
    links, about = atlas.links.set_index(["metric", "property"]), _in_a_sentence(name)
    if (metric, name) not in links.index:
        return f"These {atlas.unit} don't differ in {about}."
    link, title = links.loc[metric, name], current_titles()[metric]
    opening, size = f"Over {len(atlas.by_source())} {atlas.unit}", f"(correlation {link['correlation']:+.2f})"
    if not link["is_clear"]:
        return f"{opening}, the rank of {title} has no clear link with {about} {size}."
    return f"{opening}, {title} ranks {'worse' if link['correlation'] > 0 else 'better'} as {about} rises {size}."


def _in_a_sentence(name: str) -> str:
    words = PROPERTIES[name][0].lower() + PROPERTIES[name][1:]
    return f"the number of {words}" if name in COUNTS else f"the {words}"


def links_view(atlas: Atlas) -> View:
    links = atlas.links
    texts = links["correlation"].map("{:+.2f}".format)
    cells = links.assign(text=texts.where(~links["is_clear"], "<b>" + texts + " *</b>"))

    def spread(values: str) -> pd.DataFrame:
        table = cells.pivot(index="metric", columns="property", values=values)
        table = table.loc[links["metric"].unique(), links["property"].unique()]
        return table.rename(index=current_titles(), columns=PROPERTIES)

    clear = links[links["is_clear"]]
    sentence = f"None of these {len(links)} links is clear, once their number is allowed for."
    if len(clear):
        about = joined(map(_in_a_sentence, clear["property"].unique()))
        sentence = f"{len(clear)} of these {len(links)} links {'is' if len(clear) == 1 else 'are'} clear: with {about}."
    return View(
        "atlas-links",
        "Which properties matter?",
        sentence,
        heatmap(1 - spread("correlation").abs(), spread("text"), "", "Features selected by"),
        links,
        "Spearman's correlation of a metric's mean rank with a property. Above 0, the metric ranks worse as the "
        "property rises. A star marks those that hold at the 5% level over the whole table, by Holm's method.",
    )


def nearest_view(atlas: Atlas, runs: Mapping[str, Run]) -> View:
    tables, sentences, titles = [], [], current_titles()
    for name, run in runs.items():
        own = properties_of(run)
        near = atlas.nearest(own).index
        ranks = atlas.by_dataset().loc[near]
        best = [joined(titles.of(row.index[row == row.min()])) for _, row in ranks.iterrows()]
        rows = atlas.datasets.loc[near, list(PROPERTIES)].assign(best_metric=best).reset_index()
        tables += [pd.DataFrame([{"dataset": name, **own, "best_metric": ""}]), rows]
        sentences.append(f"The atlas's data sets most like '{name}' are {joined(near)}.")
        if beyond := atlas.beyond(own):
            sentences.append(f"It lies outside the whole atlas in {joined(map(_in_a_sentence, beyond))}.")
    return View(
        "atlas-nearest",
        "Data sets like yours",
        " ".join(sentences),
        None,
        pd.concat(tables, ignore_index=True),
        "Nearness counts every property alike. A data set's best metric often leads by less than the noise.",
    )


def regret_view() -> View:
    table, advised = regret_table(), advised_rule()
    best = current_titles()[load_atlas().summary["metric"].iloc[0]]
    return View(
        "atlas-regret",
        "Does the atlas help to choose?",
        f"The simplest rule that isn't clearly worse than the best is '{advised['rule']}'. On a source that "
        f"it has not seen, it loses {advised['regret']:.2f} ranks to the best metric, on average. "
        f"Over all the sources, the best is {best}.",
        None,
        table,
        "From leaving out each real source in turn. Regret is the mean rank lost against a data set's best metric. "
        "The interval bounds what a rule loses to the best rule. The last two rules use the data set's own "
        "students, which flatters them.",
    )
