"""Views for another threshold."""

from fsmetrics.reporting.charts.by_metric import add_reference, metric_chart, metric_lines
from fsmetrics.reporting.views.view import View
from fsmetrics.results.record import current_titles
from fsmetrics.results.thresholds import Thresholded

CURVES = ("precision", "recall", "f1", "mcc")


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
    caption = (
        "Scores are of all the folds' predictions together, as the counts are, so they can differ from the run's "
        "macro scores. AUC, AUPRC, RMSE, log loss and recall at capacity read the probabilities, so the threshold "
        "doesn't move them."
    )
    return View("threshold-scores", "Every metric at this threshold", "", chart, table, caption)


def threshold_curves_view(model: Thresholded, threshold: float) -> View:
    curves = model.curves(CURVES)
    chart = metric_lines(current_titles(), curves.drop(columns="predicted_rate"), "Threshold", "Score")
    add_reference(chart, curves.index, curves["predicted_rate"], "Predicted rate")
    add_reference(chart, [threshold] * 2, [0, 1], "Your threshold", "dot")
    caption = (
        "These are the test rows, so a threshold picked here will look better than it does on new students."
    )
    return View("threshold-curves", "Along all thresholds", "", chart, curves.reset_index(), caption)
