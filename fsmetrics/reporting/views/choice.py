"""The model in focus, and its scores for each school or course that was left out."""

import pandas as pd

from fsmetrics.errors import counted, listed
from fsmetrics.reporting.charts.style import ACCENT, axis, figure, label_axis, plain, scatter
from fsmetrics.reporting.views.view import View
from fsmetrics.results.flagging import HeldOut, left_out_table
from fsmetrics.results.recommendation.decision import decision_of
from fsmetrics.results.recommendation.sentences import an, row_title
from fsmetrics.results.run import Run
from fsmetrics.results.uncertainty.extremes import extremes
from fsmetrics.tables.grouping import FEWEST_STUDENTS


def model_in_focus(run: Run) -> HeldOut:
    decision = decision_of(run)
    return HeldOut.of_row(decision.evidence.board, decision.focus)


def left_out_view(run: Run) -> View:
    """For a run with `leave_out`."""
    column, decision = str(run.recipe.settings.leave_out), decision_of(run)
    table, quality = left_out_table(decision.evidence.board, decision.focus), run.outcome.quality
    drawn = table.dropna(subset=quality).sort_values(quality, ascending=False)
    labels = [f"{plain(row.left_out, 30)} ({counted(row.rows, 'row')})" for row in drawn.itertuples()]
    dots = scatter("markers", drawn[quality], list(range(len(drawn))), marker={"color": ACCENT, "size": 13})
    chart = figure(
        [dots | {"hovertemplate": "%{x:.3f}<extra></extra>"}],
        130 + 28 * len(drawn),
        xaxis=axis(f"{run.titles[quality]} of a model that was trained on the others", showgrid=True),
        yaxis=label_axis(labels, plain(column, 30)),
    )
    return View(
        "left-out",
        "The spread between those left out",
        f"{row_title(run, decision.focus)}: "
        f"{_sentence(table.set_index('left_out')[quality], column, run.outcome.quality_title)}",
        chart if len(drawn) else None,
        table,
        "The intervals elsewhere resample students, so they don't hold this spread. Part of it is noise: such a score "
        "from 100 rows can easily be off by 0.1. "
        f"Values with under {FEWEST_STUDENTS} students are merged, and hidden if they are still too few.",
    )


def _sentence(aucs: pd.Series, column: str, title: str) -> str:
    ends, lacking = extremes(aucs), aucs.index[aucs.isna()]
    if ends.is_undefined:
        return f"no value of '{column}' has {FEWEST_STUDENTS} students whose labels differ, so none has {an(title)}."
    undefined = f" It is undefined for {listed(lacking)}, whose labels are all alike." if len(lacking) else ""
    if ends.is_level:
        return f"{title} is {ends.low:.3f} for {listed(ends.lowest)}.{undefined}"
    return (
        f"over {aucs.count()} values of '{column}', {title} runs from {ends.low:.3f} for {listed(ends.lowest)} to "
        f"{ends.high:.3f} for {listed(ends.highest)}, with a standard deviation of {aucs.std():.3f}.{undefined}"
    )
