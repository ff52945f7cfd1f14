"""The third question for marks and levels: are the predictions as varied as the truth?"""

import numpy as np
import pandas as pd
from plotly.colors import sample_colorscale

from fsmetrics.reporting.charts.basic import bar_chart
from fsmetrics.reporting.charts.by_metric import metric_chart
from fsmetrics.reporting.charts.style import plain
from fsmetrics.reporting.views.view import View
from fsmetrics.reporting.wording import Ends
from fsmetrics.results.run import Run
from fsmetrics.results.uncertainty.extremes import metric_extremes
from fsmetrics.results.uncertainty.spread import by_key, measured
from fsmetrics.scoring.levels import median_level


def spread_view(run: Run) -> View:
    measure = measured(run, "predicted_rate")
    table = measure.table("spread").sort_values("spread", ascending=False, kind="stable")
    facts = metric_extremes(run, by_key(run, "predicted_rate"))
    ends = Ends("spread", ".0%", "gives", "the most", "the least", high_first=True)
    title = "Standard deviation of the predictions, over the label's"
    return View(
        "predicted-rate",
        "Spread of the predictions",
        f"The predictions vary {measure.values.mean():.0%} as much as the true values. "
        f"{ends.sentence(facts, run.titles)}",
        metric_chart(
            run.titles,
            table,
            "spread",
            title,
            number_format=".0%",
            repeats=measure.repeats,
            line=(1, "The truth"),
        ),
        table,
        "A model that is unsure should stay near the mean, so even a good one predicts few extreme values. For true "
        "predictions, this share equals their correlation with the label.",
        facts=facts,
    )


def level_shares_view(run: Run) -> View:
    levels, said = run.outcome.levels, median_level(run.predicted)
    shares = [
        [(run.arrays.labels == n).mean(), *(said == n).mean(axis=(0, 1, 2, 4))] for n in range(len(levels))
    ]
    table = pd.DataFrame(dict(zip((f"share_{name}" for name in levels), shares, strict=True)))
    gaps = table[1:].mean() - table.iloc[0]
    worst = int(gaps.abs().argmax())
    names = list(map(plain, levels))
    colours = dict(zip(names, sample_colorscale("Blues", np.linspace(0.15, 0.6, len(levels))), strict=True))
    drawn = table.set_axis(names, axis=1).set_axis(["The truth", *run.titles.of(run.metrics)])
    chart = bar_chart(
        drawn,
        colours,
        f"Share of the {run.unit}",
        rows_title="Features selected by",
        stacked=True,
        number_format=".0%",
    )
    table.insert(0, "metric", ["(the truth)", *run.metrics])
    return View(
        "predicted-rate",
        "The share of each level",
        f"The models are furthest off for '{levels[worst]}': they predict it for "
        f"{np.mean(shares[worst][1:]):.1%} of the "
        f"{run.unit}, and in truth it is {shares[worst][0]:.1%}.",
        chart,
        table,
        "A row's predicted level is the median of its probabilities, so a level at either end is predicted only when "
        "it is more likely than not.",
    )
