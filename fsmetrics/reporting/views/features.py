"""Views of the fourth question: which features are chosen, and how many."""

from fsmetrics.errors import joined
from fsmetrics.reporting.charts.by_metric import metric_chart
from fsmetrics.reporting.charts.heatmaps import heatmap
from fsmetrics.reporting.charts.style import ACCENT, GREY, axis, figure, label_axis, plain
from fsmetrics.reporting.views.view import View
from fsmetrics.results.run import Run
from fsmetrics.results.selections import feature_frequencies, found_truth, optimism, stability
from fsmetrics.results.spread import measured

_FEATURES_DRAWN = 20


def feature_count_view(run: Run) -> View:
    measure = measured(run, "n_features")
    table = (
        measure.table("n_features")
        .join(stability(run).rename("stability"), on="metric")
        .sort_values("n_features", kind="stable")
    )
    fewest, most = table.iloc[0], table.iloc[-1]
    return View(
        "features",
        "Number of features",
        f"Selecting by {run.titles[fewest['metric']]} keeps the fewest features "
        f"({fewest['n_features']:.1f} on average) and "
        f"{run.titles[most['metric']]} the most ({most['n_features']:.1f}), of {len(run.features):,}.",
        metric_chart(
            run.titles, table, "n_features", "Features kept", number_format=".1f", repeats=measure.repeats
        ),
        table,
        "The mean over outer folds. The bootstrap refits nothing, so only the repeats show spread here.",
    )


def frequency_view(run: Run) -> View:
    shares = feature_frequencies(run)
    drawn = shares.head(_FEATURES_DRAWN).rename(columns=run.titles)
    table = shares.reset_index()
    if descriptions := run.record.descriptions:
        table["description"] = table["feature"].map(descriptions)
    return View(
        "feature-frequencies",
        "How often each feature was chosen",
        f"The feature chosen most often is '{shares.index[0]}', in {shares.iloc[0].mean():.0%} of all models.",
        heatmap(
            1 - drawn, drawn.map(lambda share: f"{share:.0%}" if share else ""), "Features selected by", ""
        ),
        table,
        f"The share of each metric's models that kept the feature. The chart shows the {len(drawn)} "
        f"commonest of {len(shares):,} chosen.",
    )


def stability_view(run: Run) -> View:
    table = (
        stability(run)
        .rename("stability")
        .reset_index()
        .sort_values("stability", ascending=False, kind="stable")
    )
    sentence = "Every model kept every feature, so stability is undefined."
    if len(known := table.dropna()):
        steadiest, least = known.iloc[0], known.iloc[-1]
        sentence = (
            f"{run.titles[steadiest['metric']]} chooses most alike from fold to fold "
            f"({steadiest['stability']:.2f}), and "
            f"{run.titles[least['metric']]} least ({least['stability']:.2f})."
        )
    return View(
        "stability",
        "Stability of the choice",
        sentence,
        metric_chart(run.titles, table, "stability", "Nogueira's stability index", number_format=".2f"),
        table,
        "1 means the same features every time, and 0 no more alike than at random. Training sets overlap, so a new "
        "class would agree less.",
    )


def optimism_view(run: Run) -> View:
    table = optimism(run)
    flattered = table.loc[table["optimism"].fillna(0).idxmax()]
    discovered = " These features were discovered on the same rows, which flatters the inner score further."
    return View(
        "optimism",
        "Inner and outer scores",
        f"The inner score beats the outer one for {(table['optimism'] > 0).sum()} of {len(table)} metrics. For "
        f"{run.titles[flattered['metric']]} it is {flattered['inner_score']:.3f} inside, and "
        f"{flattered['outer_score']:.3f} on unseen students.",
        metric_chart(
            run.titles,
            table,
            "outer_score",
            "Each metric's score on itself (dot: outer)",
            bars=False,
            marks={"inner_score": "Inner score"},
        ),
        table,
        "The inner score chose the features, so it includes their luck. Report the outer one."
        + (discovered if run.spec.discovery else ""),
    )


def truth_view(run: Run, useful: int) -> View:
    """For a simulated class with this many useful features."""
    table = found_truth(run).sort_values(["useful", "noise"], ascending=[False, True], ignore_index=True)
    finder, noisiest = table.iloc[0], table.loc[table["noise"].idxmax()]
    finders = table.loc[table["useful"] > finder["useful"] - 1e-9, "metric"]
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "x": table[kind],
            "name": kind.capitalize(),
            "marker": {"color": colour},
            "texttemplate": "%{x:.1f}",
            "textangle": 0,
        }
        for kind, colour in (("useful", ACCENT), ("redundant", "#A9CFE8"), ("noise", GREY))
        if table[kind].any()
    ]
    rows = label_axis([plain(run.titles[name]) for name in table["metric"]], "Features selected by")
    return View(
        "truth",
        "What each metric found",
        f"{joined(run.titles.of(finders))} found the most useful features ({finder['useful']:.1f} of "
        f"{useful}), and "
        f"{run.titles[noisiest['metric']]} took the most noise ({noisiest['noise']:.1f} features).",
        figure(
            bars, 130 + 36 * len(table), barmode="stack", xaxis=axis("Features kept, on average"), yaxis=rows
        ).update_layout(legend_traceorder="normal"),
        table,
    )
