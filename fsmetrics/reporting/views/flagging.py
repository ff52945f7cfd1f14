"""Whom to flag: by a threshold, by a cost, or up to a capacity."""

from fsmetrics.reporting.charts.by_metric import add_reference, metric_chart, metric_lines
from fsmetrics.reporting.charts.style import ACCENT, ORANGE, axis, figure, scatter
from fsmetrics.reporting.views.choice import model_in_focus
from fsmetrics.reporting.views.view import View
from fsmetrics.results.flagging import (
    HeldOut,
    count_text,
    gains,
    gains_curve,
    recall_by_metric,
    usual_count,
)
from fsmetrics.results.record import current_titles
from fsmetrics.results.run import Run
from fsmetrics.results.uncertainty.extremes import Contrast, contrast
from fsmetrics.scoring.decision_rule import cost_threshold
from fsmetrics.scoring.metrics import AT_CAPACITY, BUILT_IN_METRICS, COST, OF_CAPACITY, cost_metric

CURVES = [BUILT_IN_METRICS[name] for name in ("precision", "recall", "f1", "mcc")]
_ROOM = {"l": 75, "r": 20, "t": 43, "b": 69}
"""These charts follow a slider, and Plotly would draw one again for each margin that it had to widen."""


def threshold_scores_view(model: HeldOut, threshold: float) -> View:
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
        xaxis_range=[min(0, table["score"].min()) - 0.05, max(1, table["score"].max()) + 0.05],
        margin=_ROOM | {"l": 225},
    )
    caption = (
        "Scores are of all the folds' predictions together, as the counts are, so they can differ from the run's "
        "fold-averaged scores. The threshold doesn't move the metrics that read the probabilities, "
        "such as AUC and RMSE."
    )
    return View("threshold-scores", "Every metric at this threshold", "", chart, table, caption)


def threshold_curves_view(model: HeldOut, threshold: float) -> View:
    curves = model.curves(CURVES)
    chart = metric_lines(current_titles(), curves.drop(columns="predicted_rate"), "Threshold", "Score")
    add_reference(chart, curves.index, curves["predicted_rate"], "Predicted rate")
    add_reference(chart, [threshold] * 2, [0, 1], "Your threshold", "dot")
    chart.update_layout(margin=_ROOM | {"t": 64})

    caption = (
        "These are the test rows, so a threshold picked here will look better than it does on new students."
    )
    return View(
        "threshold-curves",
        "Along all thresholds",
        model.sentence(threshold),
        chart,
        curves.reset_index(),
        caption,
    )


def cost_view(model: HeldOut, ratio: float) -> View:
    found, threshold = model.cost(ratio), cost_threshold(ratio)
    curve = model.curves([cost_metric(ratio)]).assign(flag_all=found.flag_all, flag_none=found.flag_none)
    interval = {"array": [100 * (found.high - found.cost)], "arrayminus": [100 * (found.cost - found.low)]}
    hover = {"hovertemplate": "Above %{x:.2f}: %{y:.1f}<extra></extra>"}
    traces = [
        scatter(
            "lines",
            curve.index,
            100 * curve[COST],
            name="This model",
            line={"color": ACCENT, "width": 3},
            **hover,
        ),
        scatter(
            "markers",
            [threshold],
            [100 * found.cost],
            name=f"Flag above {threshold:.3g}",
            error_y=interval,
            **hover,
        )
        | {"marker": {"color": ORANGE, "size": 15}},
    ]
    chart = figure(
        traces,
        420,
        margin=_ROOM,
        xaxis=axis("Threshold"),
        yaxis=axis("Cost for 100 rows, in false alarms", rangemode="tozero"),
    )
    add_reference(chart, [0, 1], [100 * found.flag_all] * 2, "Flag everyone")
    add_reference(chart, [0, 1], [100 * found.flag_none] * 2, "Flag no one", "dot")
    caption = (
        f"For {model.title}, on students whom it wasn't trained on. The threshold is 1 / (1 + {ratio:g}), which is "
        "the best if the probabilities are true. A dip elsewhere is mostly sampling variation."
    )
    sentence = f"Flag above {threshold:.3g}. {found.sentence()}"
    return View("cost", "The cost of flagging", sentence, chart, curve.reset_index(), caption, facts=found)


def cost_views(run: Run) -> list[View]:
    """For the report of a run that has a cost ratio."""
    ratio = run.recipe.settings.cost_ratio
    return [] if ratio is None else [cost_view(model_in_focus(run), ratio)]


def capacity_views(run: Run) -> list[View]:
    """For the report of a run that has a capacity: the recommended model, and then every metric."""
    if run.recipe.settings.capacity is None and not set(OF_CAPACITY) & set(run.scored):
        return []
    return [gains_view(model_in_focus(run), usual_count(run)), reach_by_metric_view(run, usual_count(run))]


def gains_view(model: HeldOut, contacted: int) -> View:
    run, found, curve = model.run, gains(model, contacted), gains_curve(model, contacted)
    hover = "Contact %{x:,}, and reach %{y:,.0f}<extra></extra>"
    line = {"color": ACCENT, "width": 3}
    traces = [
        scatter(
            "lines", curve["contacted"], curve["reached"], name="This model", line=line, hovertemplate=hover
        ),
        scatter(
            "markers",
            [contacted],
            [found.reached],
            name=f"Contact {contacted:,}, and reach {count_text(found.reached)}",
            marker={"color": ORANGE, "size": 15},
            hovertemplate=hover,
        ),
    ]
    chart = figure(
        traces,
        420,
        xaxis=axis(f"{run.unit.capitalize()} contacted, highest probability first", range=[0, found.rows]),
        yaxis=axis(f"Positive {run.unit} reached", rangemode="tozero"),
    )
    add_reference(chart, curve["contacted"], curve["perfect_model"], "A perfect model", "dot")
    add_reference(chart, curve["contacted"], curve["chance"], "At random")
    caption = (
        f"For {model.title}, on students whom it wasn't trained on. All folds' rows make one list, "
        "rows tied at the cut count in proportion, and repeats are averaged."
    )
    return View("gains", "Whom staff can reach", found.sentence(), chart, curve, caption)


def reach_by_metric_view(run: Run, contacted: int) -> View:
    measure, share = recall_by_metric(run, contacted), contacted / run.tested_rows
    table = measure.table(AT_CAPACITY).sort_values(AT_CAPACITY, ascending=False, kind="stable")
    chart = metric_chart(
        run.titles,
        table,
        AT_CAPACITY,
        f"Share of the positive {run.unit} reached with {contacted:,} contacts",
        number_format=".1%",
        repeats=measure.repeats,
        line=(share, f"At random {share:.1%}"),
    )
    caption = "Averaged over the run's classifiers and averagings, with all folds' rows in one list."
    sentence = _ends_sentence(contrast(run, measure))
    return View("reach-by-metric", "Which metric reaches most?", sentence, chart, table, caption)


def _ends_sentence(ends: Contrast | None) -> str:
    if ends is None:
        return "No tested row is positive, so there is no one to reach."
    best = f"Selecting by {ends.selecting_by('highest')} reaches"
    if ends.is_flat:
        return f"{best} {ends.high:.1%} of the positives."
    return (
        f"{best} the most positives ({ends.high:.1%}), and by {ends.selecting_by('lowest')} the fewest "
        f"({ends.low:.1%}). {ends.significance()}"
    )
