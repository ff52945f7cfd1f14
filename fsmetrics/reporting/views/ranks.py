"""Views of the first question: how each selection metric does when judged by every metric."""

import numpy as np
import pandas as pd

from fsmetrics.reporting.charts.by_metric import metric_chart
from fsmetrics.reporting.charts.heatmaps import heatmap
from fsmetrics.reporting.charts.style import plain
from fsmetrics.reporting.views.view import View
from fsmetrics.results.baselines import baseline_table
from fsmetrics.results.record import Titles
from fsmetrics.results.run import Run
from fsmetrics.results.sentences import RULE, verdict_sentence
from fsmetrics.results.spread import measured, measured_score
from fsmetrics.results.verdict import verdict


def ranks_view(run: Run, raw_scores: bool = False) -> View:
    def by_metric(values: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(values, pd.Index(run.metrics, name="metric"), run.judges)

    by_repeat = (run.by_judges(run.arrays.scores) if raw_scores else run.ranks).mean(axis=(1, 2))
    ranks = by_metric(run.ranks.mean(axis=(0, 1, 2)))
    ranks["mean_rank"] = measured(run, "mean_rank").values
    order = ranks["mean_rank"].sort_values(kind="stable").index
    table = by_metric(by_repeat.mean(axis=0)).assign(mean_rank=ranks["mean_rank"]).loc[order]
    form = "{:.3f}" if raw_scores else "{:.1f}"
    texts = table.map(form.format).assign(mean_rank=table["mean_rank"].map("<b>{:.2f}</b>".format))
    hints = texts.copy()
    if len(by_repeat) > 1:
        low, high = (
            by_metric(end).loc[order].map(form.format)
            for end in (by_repeat.min(axis=0), by_repeat.max(axis=0))
        )
        hints[run.judges] += " (repeats: " + low + " to " + high + ")"
    shades = (ranks.loc[order] / max(1, len(run.metrics) - 1)).rename(index=run.titles, columns=run.titles)
    best, worst = order[0], order[-1]
    return View(
        "scores" if raw_scores else "ranks",
        "Ranks",
        f"On these data, selecting by {run.titles[best]} has the best mean rank ({table.loc[best, 'mean_rank']:.2f}) "
        f"and {run.titles[worst]} the worst ({table.loc[worst, 'mean_rank']:.2f}), on a scale from 0 to "
        f"{len(order) - 1}.",
        heatmap(
            shades.rename(columns={"mean_rank": "Mean rank"}),
            texts,
            "Judged by",
            "Features selected by",
            hints,
        ),
        table.reset_index(),
        "Each row is a way of choosing features, and each column a way of judging the result on unseen students. "
        "Darker is a better rank, and 0 is the best.",
    )


def mean_rank_view(run: Run) -> View:
    measure = measured(run, "mean_rank")
    table = measure.table("mean_rank").sort_values("mean_rank", kind="stable")
    chart = metric_chart(
        run.titles,
        table,
        "mean_rank",
        "Mean rank (lower is better)",
        number_format=".2f",
        bars=False,
        repeats=measure.repeats,
    )
    sentence = (
        "The intervals come when the run has finished."
        if run.resamples is None
        else verdict_sentence(verdict(run, "all-round"))
    )
    return View("mean-rank", "Which differences are real?", sentence, chart, table, RULE)


def rank_by_view(ranks: pd.DataFrame, column: str, titles: Titles) -> View:
    """`ranks` is classifiers or averagings by metrics."""
    titled = ranks.rename(index=titles, columns=titles)
    leaders = "; ".join(f"{metric} for {name}" for name, metric in titled.idxmin(axis=1).items())
    chart = heatmap(
        titled / max(1, ranks.shape[1] - 1), titled.map("{:.2f}".format), "Features selected by", ""
    )
    return View(
        f"rank-by-{column}",
        f"Mean rank by {column}",
        f"The lowest mean rank is that of {leaders}.",
        chart,
        ranks.reset_index(),
    )


def run_rank_by_view(run: Run, column: str) -> View:
    ranks = run.answers.groupby([column, "metric"], sort=False)["mean_rank"].mean().unstack()
    return rank_by_view(ranks.loc[run.answers[column].unique(), run.metrics], column, run.titles)


def baselines_view(run: Run, judge: str) -> View:
    table, title, sign = baseline_table(run, judge), run.titles[judge], run.metric(judge).sign
    marks = {"all_features": "All features, no selection", "chance": "Chance at that predicted rate"}
    better = int((sign * table["score"] > sign * table["all_features"]).sum())
    return View(
        "baselines",
        "Against the baselines",
        f"Judged by {title}, the selected models score {table['score'].min():.3f} to "
        f"{table['score'].max():.3f}. All features "
        f"without selection score {table['all_features'].mean():.3f}, which {better} of {len(table)} "
        "metrics beat, and the "
        f"base-rate model scores {table['base_rate_model'].iloc[0]:.3f}.",
        metric_chart(
            run.titles,
            table,
            "score",
            f"{plain(run.titles[judge])} on unseen students ({'higher' if sign > 0 else 'lower'} is better)",
            bars=False,
            repeats=measured_score(run, judge).repeats,
            marks=marks,
            line=(table["base_rate_model"].iloc[0], "Base-rate model"),
        ),
        table,
        "The base-rate model gives every row the training set's base rate. Chance is the score of flagging as many "
        "rows at random. The all-features model is tuned over the same grid, by the same metric.",
    )
