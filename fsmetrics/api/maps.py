"""The map of a metric, which needs no data."""

from dataclasses import replace

from fsmetrics.errors import InputError
from fsmetrics.reporting.views.metric_map import map_view
from fsmetrics.reporting.views.view import View
from fsmetrics.scoring.metrics import METRICS, defined_metric


def metric_map(metric: str, base_rate: float = 0.25, auc: float = 0.8) -> View:
    """A metric's contours over ROC space, with its best point for a made-up model.

    Args:
        metric: The name of a metric of the four counts, such as "f1", or a formula in TP, FP, TN and FN.
        base_rate: The share of the rows that are positive.
        auc: Of the made-up model.
    """
    if not (0 < base_rate < 1 and 0.5 <= auc < 1):
        raise InputError("Give a base rate between 0 and 1, and an AUC from 0.5 to under 1.")
    known = METRICS.get(metric.strip().lower()) or defined_metric("formula", metric)
    if known.of_counts is None:
        raise InputError(
            f"{known.title} reads the probabilities, so it has no map. Choose a metric such as 'f1'."
        )
    view = map_view(known, base_rate, auc)
    return replace(view, figure=view.figure and view.figure.update_layout(template="plotly_white"))
