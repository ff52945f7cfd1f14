"""Views for the what-ifs: another threshold, two searches, two runs, another base rate."""

from collections.abc import Sequence

import pandas as pd

from fsmetrics.reporting.charts.by_metric import add_reference, metric_chart, metric_lines
from fsmetrics.reporting.views.view import View
from fsmetrics.results.differences import on_shared_metrics
from fsmetrics.results.record import current_titles
from fsmetrics.results.run import Run
from fsmetrics.results.selections import found_truth
from fsmetrics.results.spread import measured
from fsmetrics.results.threshold import Thresholded

QUANTITIES = {
    "mean_rank": "Mean rank",
    "cal": "CAL",
    "predicted_rate": "Predicted rate",
    "n_features": "Number of features",
}
SWEPT = {**QUANTITIES, "useful": "Useful features found", "noise": "Noise features taken"}


def threshold_scores_view(model: Thresholded, threshold: float) -> View:
    table = model.scores(threshold)
    chart = metric_chart(
        current_titles(),
        table,
        "score",
        "Score",
        bars=False,
        marks={"chance": "Chance at this predicted rate"},
        rows_title="",
    )
    # A fixed scale lets the dots be seen to move.
    chart.update_layout(
        xaxis_range=[min(0, table["score"].min()) - 0.05, max(1, table["score"].max()) + 0.05]
    )
    caption = "AUC, AUPRC, RMSE and log loss read the probabilities, so the threshold doesn't move them."
    return View("threshold-scores", "Every metric at this threshold", "", chart, table, caption)


def threshold_curves_view(model: Thresholded, threshold: float) -> View:
    curves = model.curves(("precision", "recall", "f1", "mcc"))
    chart = metric_lines(current_titles(), curves.drop(columns="predicted_rate"), "Threshold", "Score")
    add_reference(chart, curves.index, curves["predicted_rate"], "Predicted rate")
    add_reference(chart, [threshold] * 2, [0, 1], "Your threshold", "dot")
    caption = (
        "These are the test rows, so a threshold picked here will look better than it does on new students."
    )
    return View("threshold-curves", "Along all thresholds", "", chart, curves.reset_index(), caption)


def parting_sentence(run: Run, first: pd.DataFrame, second: pd.DataFrame) -> str:
    """Where two paths of `paths.csv` first differ."""
    titles = [run.titles[path["metric"].iloc[0]] for path in (first, second)]
    for step, one, other in zip(first["step"], first["feature"], second["feature"], strict=False):
        if one != other:
            return f"They part at step {step}: {titles[0]} adds '{one}', and {titles[1]} adds '{other}'."
    return "They add the same features in the same order, for as long as both go on."


def two_runs_view(first: Run, second: Run, quantity: str) -> View:
    """The runs must share a metric."""
    before, after = (measured(run, quantity) for run in on_shared_metrics(first, second))
    table = after.table("second").assign(first=before.values, change=after.values - before.values)
    table = table[["metric", "first", "second", "change", *table.columns[2:-2]]]
    title, sentence = QUANTITIES[quantity], f"{QUANTITIES[quantity]} is undefined for one of the runs."
    if table["change"].notna().any():
        moved = table.loc[table["change"].abs().idxmax()]
        sentence = (
            f"{title} moves most for {second.titles[moved['metric']]}: from {moved['first']:.3f} to "
            f"{moved['second']:.3f}."
        )
        sentence = sentence if moved["change"] else f"{title} is the same in both runs."
    chart = metric_chart(
        second.titles,
        table,
        "second",
        f"{title} (dot: the second run)",
        bars=False,
        repeats=after.repeats,
        marks={"first": "The first run"},
    )
    return View(f"two-runs-{quantity.replace('_', '-')}", title, sentence, chart, table)


def sweep_view(runs: Sequence[Run], quantity: str) -> View:
    """Runs of one simulated class at rising base rates."""
    rows = [run.summary.merge(found_truth(run)).set_index("metric")[quantity] for run in runs]
    table = pd.DataFrame(rows, pd.Index([run.base_rate for run in runs], name="base_rate"))
    title, is_rate = SWEPT[quantity], quantity == "predicted_rate"
    chart = metric_lines(
        runs[0].titles, table, "Base rate", title, x_format=".0%", y_format=".0%" if is_rate else ""
    )
    if is_rate:
        add_reference(chart, table.index, table.index, "True to the base rate")
    spread, sentence = table.max(axis=1) - table.min(axis=1), f"{title} is undefined with so few rows."
    if spread.notna().any():
        widest = table.loc[spread.idxmax()]
        sentence = (
            f"The metrics differ most at a base rate of {spread.idxmax():.0%}: from {widest.min():.2f} for "
            f"{runs[0].titles[widest.idxmin()]} to {widest.max():.2f} for {runs[0].titles[widest.idxmax()]}."
        )
    return View(
        f"sweep-{quantity.replace('_', '-')}",
        "As the base rate changes",
        sentence,
        chart,
        table.reset_index(),
    )
