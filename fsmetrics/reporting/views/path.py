"""One search, step by step."""

import pandas as pd

from fsmetrics.errors import counted
from fsmetrics.reporting.charts.paths import path_chart
from fsmetrics.reporting.views.view import View
from fsmetrics.scoring.metrics import Metric
from fsmetrics.scoring.ranks import TIE


def path_view(path: pd.DataFrame, metric: Metric) -> View:
    """`path` holds one model's rows of `paths.csv`."""
    return View(
        "path",
        "One search, step by step",
        f"{_opening(path)}. {_ending(path, metric)}",
        path_chart(path, metric),
        path,
        "Each step makes the change with the best inner score. A runner-up close behind means that the "
        "choice was nearly a tie.",
    )


def _opening(path: pd.DataFrame) -> str:
    actions = path.loc[path["step"] > 0, "action"]
    added, removed = int((actions == "add").sum()), int((actions == "remove").sum())
    if removed and not added:
        return f"This search began with all its candidates, and made {counted(removed, 'removal')}"
    taken_back = f" and {counted(removed, 'removal')}" if removed else ""
    return f"This search began with '{path['feature'].iloc[0]}', and made {counted(added, 'addition')}{taken_back}"


def _ending(path: pd.DataFrame, metric: Metric) -> str:
    kept, merits = path[path["kept"]].iloc[-1], metric.sign * path["inner_score"]
    if pd.isna(kept["inner_score"]):
        return f"The inner {metric.title} was undefined, so it kept the subset of step {kept['step']}."
    score = f"inner {metric.title} of {kept['inner_score']:.3f}"
    if metric.sign * kept["inner_score"] >= merits.max() - TIE:
        return f"It kept the subset of step {kept['step']}, with its best {score}."
    best = path.loc[merits.idxmax()]
    return (
        f"It kept the subset of step {kept['step']}, with an {score}, since the run's settings "
        f"prefer it to the larger one of step {best['step']} ({best['inner_score']:.3f})."
    )
