"""Views of the second and third questions: calibration, and the predicted rate."""

from fsmetrics.reporting.charts.by_metric import metric_chart
from fsmetrics.reporting.charts.calibration import Panel, calibration_panels
from fsmetrics.reporting.charts.style import metric_colour, plain
from fsmetrics.reporting.views.view import View
from fsmetrics.results.baselines import baseline_cals
from fsmetrics.results.run import Run
from fsmetrics.results.spread import measured, measured_cal


def calibration_views(run: Run, window: int) -> list[View]:
    """The windows, and then CAL with its spread and baselines."""
    measure, rows = measured_cal(run, window), run.tested_rows
    table = measure.table("cal")
    if rows < window:
        reason = f"CAL is undefined: {rows} rows don't fill one window of {window}. Choose a smaller window."
        return [View("calibration", "Calibration", reason, None, table)]
    table = table.join(baseline_cals(run, window)).sort_values("cal", kind="stable")
    best, worst = table.iloc[0], table.iloc[-1]
    panels = [
        Panel(
            f"<b>{plain(run.titles[name])}</b>  CAL {cal:.3f}",
            metric_colour(name),
            run.arrays.probabilities[:, :, :, position].reshape(-1, rows),
        )
        for position, name, cal in table[["metric", "cal"]].itertuples()
    ]
    windows = View(
        "calibration",
        "Calibration",
        f"On these data, selecting by {run.titles[best['metric']]} has the lowest calibration error "
        f"(CAL {best['cal']:.3f}), and "
        f"{run.titles[worst['metric']]} the highest ({worst['cal']:.3f}).",
        calibration_panels(run.arrays.labels, panels, window),
        table,
        f"Predictions are sorted, and a window of {window} rows slides along them. On the diagonal, a "
        "probability of 0.3 "
        "means that 30% are positive. CAL is the mean gap to it. Each line is one repeat, classifier and averaging.",
    )
    marks = {"perfect_model": "Perfectly calibrated", "all_features": "All features"}
    spread = View(
        "cal",
        "How good is that?",
        f"With {rows:,} rows, even a perfectly calibrated model would get a CAL of about "
        f"{table['perfect_model'].mean():.3f}.",
        metric_chart(
            run.titles,
            table,
            "cal",
            "CAL (lower is better)",
            bars=False,
            repeats=measure.repeats,
            marks=marks,
            line=(best["base_rate_model"], "Base-rate model"),
        ),
        table,
        "The perfect model's CAL comes from drawing labels with the run's own probabilities. A model can be well "
        "calibrated and still useless, as the base-rate model is.",
    )
    return [windows, spread]


def predicted_rate_view(run: Run) -> View:
    measure = measured(run, "predicted_rate")
    table = (
        measure.table("predicted_rate")
        .assign(base_rate=run.base_rate)
        .sort_values("predicted_rate", ascending=False, kind="stable")
    )
    most, fewest = table.iloc[0], table.iloc[-1]
    return View(
        "predicted-rate",
        "Predicted rate",
        f"Selecting by {run.titles[most['metric']]} flags the most {run.unit} ({most['predicted_rate']:.1%}) and "
        f"{run.titles[fewest['metric']]} the fewest ({fewest['predicted_rate']:.1%}); in truth, "
        f"{run.base_rate:.1%} are positive.",
        metric_chart(
            run.titles,
            table,
            "predicted_rate",
            f"Share of {run.unit} flagged",
            number_format=".1%",
            repeats=measure.repeats,
            line=(run.base_rate, f"Base rate {run.base_rate:.1%}"),
        ),
        table,
        "A row is flagged when its probability, before any correction, is above one half. SMOTE and class "
        "weights push every rate toward 50%.",
    )
