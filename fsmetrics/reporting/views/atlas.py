"""Views of the atlas, with the user's own data sets marked on it."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from fsmetrics.errors import joined
from fsmetrics.reporting.charts.basic import heatmap
from fsmetrics.reporting.charts.by_metric import metric_chart
from fsmetrics.reporting.charts.style import ACCENT, BY_SIGN, GREY, ORANGE, axis, figure, plain, scatter
from fsmetrics.reporting.views.view import View
from fsmetrics.results.comparison.atlas import (
    COUNTS,
    LOST,
    OWN_LABEL,
    PROPERTIES,
    Atlas,
    load_atlas,
    properties_of,
    protocol_of,
    regret_table,
)
from fsmetrics.results.comparison.atlas_advice import PAPER_FINDINGS, advice_of, findings_table
from fsmetrics.results.recommendation.sentences import in_turn
from fsmetrics.results.record import Titles, current_titles
from fsmetrics.results.run import Run
from fsmetrics.scoring.metrics import PAPER_METRICS

PROTOCOL_TITLES = {"default": "Our default", "paper": "The paper's", "tuned": "Tuned threshold"}
_UNDER = {
    "default": "Under our default protocol",
    "paper": "Under the paper's protocol",
    "tuned": "With a tuned threshold",
}
_FEW_SOURCES = 8


def atlas_views(runs: Mapping[str, Run] | None) -> list[View]:
    """Of the real sources, under the first run's protocol and with the runs marked. None asks for no atlas."""
    if runs is None:
        return []
    atlas = load_atlas(protocol=next(map(protocol_of, runs.values()), "default"))
    best = atlas.summary["metric"].iloc[0]
    nearest = [nearest_view(atlas, runs)] if runs else []
    return [
        advice_view(atlas, runs),
        findings_view(),
        overall_view(atlas),
        rarer_view(atlas),
        *nearest,
        property_view(atlas, best, "base_rate", runs),
        links_view(atlas),
        regret_view(atlas.protocol),
    ]


def advice_view(atlas: Atlas, runs: Mapping[str, Run]) -> View:
    advice, titles, sources = advice_of(atlas), current_titles(), len(atlas.by_source())
    table = pd.DataFrame(
        [(name, *lost) for name, lost in advice.behind.items()],
        columns=["metric", "ranks_lost", "low", "high"],
    )
    table = table.merge(atlas.summary[["metric", "mean_rank", *LOST]])
    alike = {name: atlas.sources_like(properties_of(run)) for name, run in runs.items()}
    sentence = in_turn(
        f"{_UNDER[atlas.protocol]}, select by {joined(titles.of(advice.select), 'or')}.",
        f"Avoid {joined(titles.of(advice.avoid))}." if advice.avoid else "",
        *(
            f"{f'Only {count}' if count else 'None'} of the {sources} {atlas.unit} {'is' if count < 2 else 'are'} "
            f"like '{name}', so trust its own run more."
            for name, count in alike.items()
            if count < _FEW_SOURCES
        ),
    )
    labels = Titles(
        {row.metric: f"{titles[row.metric]} (loses {row.auc_lost:.3f} of AUC)" for row in table.itertuples()}
    )
    title = f"Ranks lost to {titles[advice.select[0]]}, over {sources} {atlas.unit}"
    return View(
        "atlas-advice",
        "The atlas's advice",
        sentence,
        metric_chart(labels, table, "ranks_lost", title, number_format=".2f", bars=False),
        table,
        "The bars are 95% confidence intervals, paired by source. The advice names the best metric, and each that is "
        "not significantly behind it. AUC is lost against the best metric for each data set, so none loses 0.",
        facts=advice,
    )


def findings_view(simulated: bool = False) -> View:
    found = findings_table(simulated)
    table = found.pivot(index="finding", columns="protocol", values="verdict").loc[
        list(PAPER_FINDINGS), ["paper", "default", "tuned"]
    ]
    holds = table == "holds"
    sentence = (
        f"Of the paper's {len(table)} findings, {holds['paper'].sum()} hold here under its own protocol, "
        f"{holds['default'].sum()} without SMOTE, and {holds['tuned'].sum()} with a tuned threshold."
    )
    table = table.rename(columns=PROTOCOL_TITLES).rename_axis(columns=None).reset_index()
    caption = (
        "A finding holds if its 95% confidence interval over the sources lies on the paper's side, and fails if it "
        "lies on the other. 'Best', 'most' and 'fewest' are tested against the nearest other metric."
    )
    marks = table.map(lambda cell: {"holds": "best", "fails": "worst"}.get(cell, ""))
    return View(
        "atlas-findings",
        "Which of the paper's findings survive?",
        sentence,
        None,
        table,
        caption,
        marks,
        found,
    )


def rarer_view(atlas: Atlas) -> View:
    """For the real sources."""
    titles, parts = (
        current_titles(),
        {label: atlas.with_label(label) for label in atlas.figures["label"].unique()},
    )
    names = {label: "As they are" if label == OWN_LABEL else f"Label of {label}" for label in parts}
    table = pd.DataFrame({names[label]: part.by_source().mean() for label, part in parts.items()})
    table = table.loc[atlas.summary["metric"]]
    label, rarest = list(parts.items())[-1]
    return View(
        "atlas-rarer",
        "What does a rarer label do?",
        f"With labels of {label}, over {len(rarest.by_source())} sources, select by "
        f"{joined(titles.of(advice_of(rarest).select), 'or')}.",
        heatmap(
            (table / (len(table) - 1)).rename(index=titles),
            table.map("{:.2f}".format),
            "",
            "Features selected by",
        ),
        table.reset_index(),
        "Mean ranks; lower is better. To make a label rarer, some rows of its rarer class were left out.",
    )


def overall_view(atlas: Atlas) -> View:
    table, title = atlas.summary, f"Mean rank over {atlas.unit} (lower is better)"
    return View(
        "atlas-summary",
        "Which metric does best overall?",
        atlas.test.sentence.replace("data sets", atlas.unit, 1),
        metric_chart(current_titles(), table, "mean_rank", title, number_format=".2f", bars=False),
        table,
        "Every data set had the same study: naive Bayes, logistic regression, a support vector machine and a "
        "decision tree, on at most 600 rows. The test goes by the order of the metrics "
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
            star = {"color": ORANGE, "size": 22, "symbol": "star"}
            traces.append(scatter("markers", [value], [rank], name=label, marker=star))
        else:  # its ranks are on another scale
            line = {"color": ORANGE, "dash": "dash"}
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
    if len(atlas.figures["label"].unique()) > 1:
        opening += " with their own labels"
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
        heatmap((1 + spread("correlation")) / 2, spread("text"), "", "Features selected by", colours=BY_SIGN),
        links,
        "Spearman's correlation of a metric's mean rank with a property. In orange, the metric ranks worse as the "
        "property rises, and in blue better. A star marks those that hold at the 5% level over the "
        "whole table, by Holm's method.",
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


def regret_view(protocol: str) -> View:
    table = regret_table(protocol)
    overall, near = (table.iloc[place] for place in (-2, -1))
    gain = "helps" if overall["low"] > 0 and near["regret"] < overall["regret"] else "does not clearly help"
    return View(
        "atlas-regret",
        "Does the advice hold for a new data set?",
        f"On a source that it has not seen, the atlas's best metric loses {overall['regret']:.2f} ranks to that data "
        f"set's own best, and a random one {table['regret'].iloc[0]:.2f}. Looking up similar data sets {gain}.",
        None,
        table.assign(
            behind_the_best_rule=[
                f"{row.regret - table['regret'].min():.2f} ({row.low:.2f} to {row.high:.2f})"
                for row in table.itertuples()
            ]
        ).drop(columns=["low", "high"]),
        "From leaving out each real source in turn. Regret is the mean rank lost against a data set's best metric. "
        "The last column is the difference from the best rule, with its 95% confidence interval.",
    )
