"""Views of the first question: how each selection metric does when evaluated by every metric."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fsmetrics.errors import counted, joined
from fsmetrics.reporting.charts.basic import heatmap
from fsmetrics.reporting.charts.by_metric import metric_chart
from fsmetrics.reporting.charts.style import plain
from fsmetrics.reporting.views.verdict import verdict_view
from fsmetrics.reporting.views.view import View
from fsmetrics.reporting.wording import Ends
from fsmetrics.results.baseline_models import simplest_title
from fsmetrics.results.baselines import BaselineFacts, baseline_facts, baseline_table, gains_over_all_features
from fsmetrics.results.recommendation.leaderboard import ALL_ROUND
from fsmetrics.results.recommendation.sentences import in_turn, named, strength_of_lead
from fsmetrics.results.recommendation.verdict import Verdict, verdict
from fsmetrics.results.record import Titles
from fsmetrics.results.run import Run
from fsmetrics.results.uncertainty.extremes import extremes, metric_extremes
from fsmetrics.results.uncertainty.spread import by_key, measured, measured_score

_RANK_ENDS = Ends("mean rank", ".2f", "has", "the best mean rank", "the worst")


def _all_round(run: Run) -> Verdict | None:
    return None if run.resamples is None else verdict(run, ALL_ROUND)


def ranks_view(run: Run, raw_scores: bool = False) -> View:
    def by_metric(values: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(values, pd.Index(run.metrics, name="metric"), run.judges)

    by_repeat = (run.by_scorers(run.arrays.scores) if raw_scores else run.ranks).mean(axis=(1, 2))
    ranks = by_metric(run.ranks.mean(axis=(0, 1, 2)))
    ranks["mean_rank"] = measured(run, "mean_rank").values
    order = ranks["mean_rank"].round(12).sort_values(kind="stable").index
    table = by_metric(by_repeat.mean(axis=0)).assign(mean_rank=ranks["mean_rank"]).loc[order]
    form = "{:.3f}" if raw_scores else "{:.1f}"
    shown = table.round(12)  # or 7.125 is 7.12 here and 7.13 there, by the order of a sum
    texts = shown.map(form.format).assign(mean_rank=shown["mean_rank"].map("<b>{:.2f}</b>".format))
    hints = texts.copy()
    if len(by_repeat) > 1:
        low, high = (
            by_metric(end).loc[order].map(form.format)
            for end in (by_repeat.min(axis=0), by_repeat.max(axis=0))
        )
        hints[run.judges] += " (repeats: " + low + " to " + high + ")"
    shades = (ranks.loc[order] / max(1, len(run.metrics) - 1)).rename(index=run.titles, columns=run.titles)
    facts, found = metric_extremes(run, by_key(run, "mean_rank")), _all_round(run)
    sentence = "With one selection metric, there is nothing to rank."
    if len(run.metrics) > 1:
        strength = (
            "The confidence intervals come when the run has finished."
            if found is None
            else strength_of_lead(found)
        )
        sentence = in_turn(_RANK_ENDS.sentence(facts, run.titles), "" if facts.is_level else strength)
    return View(
        "scores" if raw_scores else "ranks",
        "Ranks",
        sentence,
        heatmap(
            shades.rename(columns={"mean_rank": "Mean rank"}),
            texts,
            "Evaluated by" if raw_scores else "Evaluated by (rank 0 is best)",
            "Features selected by",
            hints,
        ),
        table.reset_index(),
        "Each row is a way of choosing features, and each column a way of scoring the result on unseen students. "
        f"Darker is a better rank, on a scale from 0, the best, to {len(order) - 1}.",
        facts=facts,
    )


def mean_rank_view(run: Run) -> View:
    title = "Which differences are real?"
    if (found := _all_round(run)) is not None:
        return replace(verdict_view(found, ALL_ROUND), name="mean-rank", title=title)
    table = measured(run, "mean_rank").table("mean_rank").sort_values("mean_rank", kind="stable")
    return View("mean-rank", title, "The confidence intervals come when the run has finished.", None, table)


def rank_by_view(ranks: pd.DataFrame, column: str, titles: Titles) -> View:
    """`ranks` is classifiers or averagings by metrics."""
    titled, facts = (
        ranks.rename(index=titles, columns=titles),
        {name: extremes(row) for name, row in ranks.iterrows()},
    )
    leaders = "; ".join(
        f"{named(titles, found.lowest)}{' (tied)' * (len(found.lowest) > 1)} for {titles[str(name)]}"
        for name, found in facts.items()
    )
    sentence = f"The best mean rank is that of {leaders}."
    chart = heatmap(
        titled / max(1, ranks.shape[1] - 1), titled.map("{:.2f}".format), "Features selected by", ""
    )
    return View(
        f"rank-by-{column}",
        f"Mean rank by {column}",
        sentence if ranks.shape[1] > 1 else "",
        chart,
        ranks.reset_index(),
        "These ranks have no test of significance.",
        facts=facts,
    )


def run_rank_by_view(run: Run, column: str) -> View:
    ranks = run.answers.groupby([column, "metric"], sort=False)["mean_rank"].mean().unstack()
    return rank_by_view(ranks.loc[run.answers[column].unique(), run.metrics], column, run.titles)


def baselines_view(run: Run, scorer: str) -> View:
    table, sign = baseline_table(run, scorer), run.metric(scorer).sign
    gains = gains_over_all_features(run, scorer)
    facts = baseline_facts(table, gains)
    if len(gains) > 1:
        table = table.join(gains.T.rename(columns=lambda name: f"gain for {run.titles[name]}"), on="metric")
    marks = {"all_features": "All features, no selection", "chance": "Chance at that predicted rate"}
    simplest = (
        "The base-rate model gives every row the training set's base rate. Chance is the score of flagging as many "
        "rows at random."
    )
    if not run.outcome.is_binary:
        table, simplest = (
            table.drop(columns=marks.popitem()[0]),
            "The mean-only model gives every row the training mean.",
        )
    return View(
        "baselines",
        "Against the baselines",
        _baselines_sentence(facts, run.titles, scorer, len(table), simplest_title(run).lower()),
        metric_chart(
            run.titles,
            table,
            "score",
            f"{plain(run.titles[scorer])} on unseen students ({'higher' if sign > 0 else 'lower'} is better)",
            bars=False,
            repeats=measured_score(run, scorer).repeats,
            marks=marks,
            line=(table["base_rate_model"].iloc[0], simplest_title(run)),
        ),
        table if run.outcome.is_binary else table.rename(columns={"base_rate_model": "mean_only_model"}),
        f"{simplest} The all-features model is tuned over the same grid, by the same metric. A gain is how "
        "much better selection scores than all features. It has no test of significance.",
        facts=facts,
    )


def _baselines_sentence(
    facts: BaselineFacts, titles: Titles, scorer: str, metrics: int, simplest: str
) -> str:
    if facts.scores.is_undefined:
        return f"{titles[scorer]} is undefined for these models."
    span = " to ".join(dict.fromkeys(f"{end:.3f}" for end in (facts.scores.low, facts.scores.high)))
    text = (
        f"{titles[scorer]} is {span} with selection, {facts.all_features:.3f} with all features, and "
        f"{facts.base_rate_model:.3f} for the {simplest}. "
        f"Selecting beats using all features for {len(facts.ahead) or 'none'} of the {counted(metrics, 'metric')}"
    )
    if all(ahead == facts.ahead for ahead in facts.ahead_by_classifier.values()):
        return f"{text}."
    each = joined(
        f"{len(ahead) or 'none'} for {titles[name]}" for name, ahead in facts.ahead_by_classifier.items()
    )
    return f"{text}, on average. By classifier, it is {each}."
