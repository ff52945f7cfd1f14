"""Views of the fourth question: which features are chosen, and how many."""

from fsmetrics.errors import counted, listed
from fsmetrics.reporting.charts.basic import heatmap
from fsmetrics.reporting.charts.by_metric import metric_chart
from fsmetrics.reporting.charts.style import ACCENT, GREY, axis, figure, label_axis, plain
from fsmetrics.reporting.views.verdict import competing_ends
from fsmetrics.reporting.views.view import View
from fsmetrics.reporting.wording import Ends
from fsmetrics.results.features import (
    feature_frequencies,
    forced_features,
    found_truth,
    optimism,
    stability,
    stability_by_classifier,
)
from fsmetrics.results.recommendation.sentences import named
from fsmetrics.results.record import Titles
from fsmetrics.results.run import Run
from fsmetrics.results.uncertainty.extremes import Extremes, extremes, extremes_over_classifiers
from fsmetrics.results.uncertainty.spread import ROUNDING, by_key, measured

_FEATURES_DRAWN = 20


def feature_count_view(run: Run) -> View:
    measure = measured(run, "n_features")
    table = (
        measure.table("n_features")
        .join(stability(run).rename("stability"), on="metric")
        .sort_values("n_features", kind="stable")
    )
    ends = Ends("number of features", ".1f", "keeps", "the fewest features", "the most")
    sentence, facts = competing_ends(run, by_key(run, "n_features"), ends)
    return View(
        "features",
        "Number of features",
        sentence,
        metric_chart(
            run.titles, table, "n_features", "Features kept", number_format=".1f", repeats=measure.repeats
        ),
        table,
        f"The mean over outer folds, of {counted(len(run.features), 'feature')}. The bootstrap refits nothing, so only "
        "the repeats show spread here.",
        facts=facts,
    )


def frequency_view(run: Run) -> View:
    shares = feature_frequencies(run)
    drawn = shares.head(_FEATURES_DRAWN).rename(index=run.feature_titles, columns=run.titles)
    table = shares.reset_index()
    forced = forced_features(run)
    facts = extremes(shares.drop(index=list(forced), errors="ignore").mean(axis=1))
    if descriptions := run.record.descriptions:
        table["description"] = table["feature"].map(descriptions)
    return View(
        "feature-frequencies",
        "Selection frequency",
        _frequency_sentence(facts, bool(forced), run.feature_titles),
        heatmap(
            1 - drawn, drawn.map(lambda share: f"{share:.0%}" if share else ""), "Features selected by", ""
        ),
        table,
        f"The share of each metric's models that kept the feature. The chart shows the {len(drawn)} "
        f"commonest of {len(shares):,} chosen.",
        facts=facts,
    )


def _frequency_sentence(facts: Extremes, has_forced: bool, titles: Titles) -> str:
    if facts.is_undefined:
        return "No feature was chosen beyond the forced ones."
    opening = "Apart from the forced ones, the" if has_forced else "The"
    if len(facts.highest) == 1:
        return (
            f"{opening} feature chosen most often is '{titles[facts.highest[0]]}', in {facts.high:.0%} "
            "of all models."
        )
    return (
        f"{opening} features chosen most often tie at {facts.high:.0%} of all models: "
        f"{listed(titles.of(facts.highest), 5)}."
    )


def stability_view(run: Run) -> View:
    table = (
        stability(run)
        .rename("stability")
        .reset_index()
        .sort_values("stability", ascending=False, kind="stable")
    )
    facts = extremes_over_classifiers(stability_by_classifier(run))
    ends = Ends(
        "stability", ".2f", "makes", "the steadiest choice from fold to fold", "the least steady", True
    )
    sentence = ends.sentence(facts, run.titles)
    if facts.is_undefined:
        sentence = "Stability is undefined: it takes two outer folds or repeats, and a choice among features."
    return View(
        "stability",
        "Stability of the choice",
        sentence,
        metric_chart(run.titles, table, "stability", "Nogueira's stability index", number_format=".2f"),
        table,
        "1 means the same features every time, and 0 no more alike than at random. Training sets overlap, so a new "
        "class would agree less. Forced features don't count.",
        facts=facts,
    )


def optimism_view(run: Run) -> View:
    table = optimism(run)
    optimistic = tuple(table.loc[table["optimism"] > ROUNDING, "metric"])
    discovered = (
        " These features were discovered on the same rows, which makes the inner score more optimistic still."
    )
    sentence = (
        "The score used for selection is better than the score on unseen students for "
        f"{len(optimistic)} of {counted(len(table), 'metric')}."
    )
    if optimistic:
        example = table.loc[table["optimism"].idxmax()]
        sentence += (
            f" For {run.titles[example['metric']]} it is {example['inner_score']:.3f} in selection, and "
            f"{example['outer_score']:.3f} on unseen students."
        )
    if len(run.classifiers) > 1:
        sentence += " These are averages over classifiers."
    return View(
        "optimism",
        "Inner and outer scores",
        sentence,
        metric_chart(
            run.titles,
            table,
            "outer_score",
            "Each metric's own score (dot: on unseen students)",
            bars=False,
            marks={"inner_score": "While selecting"},
        ),
        table,
        "The inner score chose the features, so it is optimistic. Report the outer one."
        + (discovered if run.recipe.discovery else ""),
        facts=optimistic,
    )


def truth_view(run: Run, useful: int) -> View:
    """For a simulated class with this many useful features."""
    table = found_truth(run).sort_values(["useful", "noise"], ascending=[False, True], ignore_index=True)
    found, noise = (extremes(table.set_index("metric")[kind]) for kind in ("useful", "noise"))
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "x": table[kind],
            "name": kind.capitalize(),
            "marker": {"color": colour},
            "text": table[kind].map("{:.1f}".format),
            "textangle": 0,
        }
        for kind, colour in (("useful", ACCENT), ("redundant", "#A9CFE8"), ("noise", GREY))
        if table[kind].any()
    ]
    shares = feature_frequencies(run)
    usual = {name: ", ".join(own.index[own >= 0.5]) for name, own in shares.items()}
    first = table["metric"].iloc[0]
    names = f" {run.titles[first]} usually kept {usual[first]}." * bool(usual[first])
    rows = label_axis([plain(run.titles[name]) for name in table["metric"]], "Features selected by")
    return View(
        "truth",
        "What each metric found",
        f"{_taken(run, found, 'useful features', f' of {useful}')} {_taken(run, noise, 'noise features')}{names}",
        figure(
            bars, 130 + 36 * len(table), barmode="stack", xaxis=axis("Features kept, on average"), yaxis=rows
        ).update_layout(legend_traceorder="normal", uniformtext={"minsize": 12, "mode": "hide"}),
        table.assign(usual_features=table["metric"].map(usual)),
        "The table names the features that each metric kept in at least half of the folds.",
        facts=(found, noise),
    )


def _taken(run: Run, facts: Extremes, kind: str, out_of: str = "") -> str:
    if facts.is_level:
        return f"Every metric took {facts.high:.1f}{out_of} {kind}."
    verb = "took" if len(facts.highest) == 1 else "tie for"
    return f"{named(run.titles, facts.highest)} {verb} the most {kind} ({facts.high:.1f}{out_of})."
