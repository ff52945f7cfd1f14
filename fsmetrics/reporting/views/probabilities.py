"""Views of the second and third questions: calibration, and the predicted rate."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from fsmetrics.arrays import Flags, Floats
from fsmetrics.reporting.charts.by_metric import metric_chart
from fsmetrics.reporting.charts.style import GREY, axis, figure, metric_colour, plain, scatter
from fsmetrics.reporting.views.leaderboard import BRIER_EXPLAINED
from fsmetrics.reporting.views.spread import level_shares_view, spread_view
from fsmetrics.reporting.views.verdict import competing_ends
from fsmetrics.reporting.views.view import View
from fsmetrics.reporting.wording import Ends, threshold_text
from fsmetrics.results.baseline_models import simplest_title
from fsmetrics.results.baselines import baseline_cals
from fsmetrics.results.recommendation.leaderboard import brier_parts
from fsmetrics.results.run import Run
from fsmetrics.results.uncertainty.extremes import metric_extremes
from fsmetrics.results.uncertainty.spread import by_key, measured, measured_cal, measured_score
from fsmetrics.scoring.calibration import calibration_windows

_POINTS_PER_LINE = 60
_COLUMNS = 3


@dataclass(frozen=True)
class Panel:
    title: str
    colour: str
    probabilities: Floats
    """Models by rows. Each model gets a line of its own, since pooling them would hide their errors."""


def window_points(labels: Flags, probabilities: Floats, window: int) -> np.ndarray:
    """Models by (mean probability, positive rate) by evenly spaced windows."""
    shown = np.unique(np.linspace(0, len(labels) - window, _POINTS_PER_LINE).astype(int))
    return np.array([np.array(calibration_windows(labels, row, window))[:, shown] for row in probabilities])


def calibration_panels(labels: Flags, panels: Sequence[Panel], window: int) -> go.Figure:
    columns = min(_COLUMNS, len(panels))
    rows = -(-len(panels) // columns)
    is_binary, traces = labels.dtype == bool, list[dict[str, Any]]()
    said, seen = ("Mean probability", "Share positive") if is_binary else ("Mean prediction", "True mean")
    every = [window_points(labels, panel.probabilities, window) for panel in panels]
    low, high = (0, 1) if is_binary else (np.min(every), np.max(every))
    layout: dict[str, Any] = {"annotations": []}
    for number, panel in enumerate(panels):
        suffix = str(number + 1) if number else ""
        place = {"xaxis": f"x{suffix}", "yaxis": f"y{suffix}", "showlegend": False}
        points = every[number]
        # A gap after each model's points lets one trace draw all its lines.
        x, y = (
            np.pad(points, ((0, 0), (0, 0), (0, 1)), constant_values=np.nan)
            .swapaxes(0, 1)
            .reshape(2, -1)
            .round(4)
        )
        diagonal = {"color": GREY, "dash": "dash", "width": 1.5}
        traces.append(scatter("lines", [low, high], [low, high], line=diagonal, hoverinfo="skip", **place))
        hover = f"{said} %{{x:.2f}}<br>{seen} %{{y:.2f}}<extra></extra>"
        width, opacity = (2.5, 1.0) if len(points) < 4 else (1.2, 0.75)
        line = {"color": panel.colour, "width": width}
        traces.append(scatter("lines", x, y, line=line, opacity=opacity, hovertemplate=hover, **place))
        ticks: dict[str, Any] = (
            {"range": [-0.02, 1.02], "tickvals": [0, 0.5, 1]} if is_binary else {"nticks": 4}
        )
        layout[f"xaxis{suffix}"] = axis(said if number >= len(panels) - columns else "", **ticks)
        layout[f"yaxis{suffix}"] = axis("" if number % columns else seen, **ticks)
        corner = {
            "xref": f"x{suffix} domain",
            "yref": f"y{suffix} domain",
            "x": 0,
            "y": 1,
            "yanchor": "bottom",
            "xanchor": "left",
        }
        layout["annotations"].append({"text": panel.title, "showarrow": False, "align": "left", **corner})
    grid = {"rows": rows, "columns": columns, "pattern": "independent", "xgap": 0.16, "ygap": 0.34}
    return figure(traces, 120 + 260 * rows, grid=grid, margin={"l": 10, "r": 20, "t": 50, "b": 10}, **layout)


_CAL_ENDS = Ends("calibration error (CAL)", ".3f", "has", "the lowest calibration error", "the highest")


def calibration_views(run: Run, window: int) -> list[View]:
    """The windows, and then CAL with its spread and baselines."""
    measure, rows = measured_cal(run, window), run.tested_rows
    table = measure.table("cal")
    if rows < window:
        reason = f"CAL is undefined: {rows} rows don't fill one window of {window}. Choose a smaller window."
        return [View("calibration", "Calibration", reason, None, table)]
    is_binary, quality = run.outcome.is_binary, run.outcome.quality
    if is_binary:
        parts = brier_parts(run.arrays.labels, run.arrays.probabilities)
        table["reliability"], table["resolution"] = (part.mean(axis=(0, 1, 2)) for part in parts)
    table[quality] = measured_score(run, quality).values
    meaning = (
        "a probability of 0.3 means that 30% are positive"
        if is_binary
        else "the predictions are right on average"
    )
    table = table.sort_values("cal", kind="stable")
    references = table[["metric", "cal"]].join(baseline_cals(run, window))
    sentence, facts = competing_ends(run, run.cal(window), _CAL_ENDS)
    panels = [
        Panel(
            f"<b>{plain(run.titles[name])}</b><br>CAL {cal:.3f}",
            metric_colour(name),
            run.arrays.probabilities[:, :, :, position].reshape(-1, rows),
        )
        for position, name, cal in table[["metric", "cal"]].itertuples()
    ]
    windows = View(
        "calibration",
        "Calibration",
        sentence,
        calibration_panels(run.arrays.labels, panels, window),
        table,
        f"Predictions are sorted, and a window of {window} rows slides along them. On the diagonal, {meaning}. "
        "CAL is the mean gap to it. Each line is one model in one repeat. "
        + (BRIER_EXPLAINED if is_binary else "Levels count from 0." * bool(run.outcome.levels)),
        facts=facts,
    )
    marks = {"perfect_model": "Perfectly calibrated", "all_features": "All features"}
    spread = View(
        "cal",
        "How good is that?",
        f"With {rows:,} rows, even a perfectly calibrated model would get a CAL of about "
        f"{references['perfect_model'].mean():.3f}.",
        metric_chart(
            run.titles,
            table.join(references.drop(columns=["metric", "cal"])),
            "cal",
            "CAL (lower is better)",
            bars=False,
            repeats=measure.repeats,
            marks=marks,
            line=(references["base_rate_model"].iloc[0], simplest_title(run)),
        ),
        references,
        "The perfect model's CAL comes from drawing labels that the run's own predictions fit. A model can be "
        "well calibrated and still useless, as one that says the same of everyone is.",
    )
    return [windows, spread]


def predicted_rate_view(run: Run) -> View:
    if not run.outcome.is_binary:
        return level_shares_view(run) if run.outcome.levels else spread_view(run)
    measure = measured(run, "predicted_rate")
    table = (
        measure.table("predicted_rate")
        .assign(base_rate=run.base_rate, rate_gap=measured(run, "rate_gap").values)
        .sort_values("predicted_rate", ascending=False, kind="stable")
    )
    facts = metric_extremes(run, by_key(run, "predicted_rate"))
    ends = Ends("share flagged", ".1%", "flags", f"the most {run.unit}", "the fewest", high_first=True)
    return View(
        "predicted-rate",
        "Predicted rate",
        f"{ends.sentence(facts, run.titles)} In truth, {run.base_rate:.1%} of the {run.unit} are positive.",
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
        f"A row is flagged when its probability is above {threshold_text(run.recipe.settings)}. A mean rate can hit "
        "the base rate while single models miss it on both sides, so the table's gap is taken for each model first.",
        facts=facts,
    )
