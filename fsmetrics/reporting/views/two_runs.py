"""Two runs side by side: how their settings differ, and what that changed."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from fsmetrics.arrays import Floats
from fsmetrics.errors import joined
from fsmetrics.recipe.record import Recipe
from fsmetrics.reporting.charts.by_metric import metric_chart
from fsmetrics.reporting.views.view import OF_ANY_RUN, SPREAD, View
from fsmetrics.results.comparison.differences import on_shared_metrics
from fsmetrics.results.record import Titles
from fsmetrics.results.run import Run
from fsmetrics.results.uncertainty.spread import Measured, measured
from fsmetrics.scoring.resampled import NORMAL_95
from fsmetrics.spec import Setting, settings_of

_CAPTION = "The chart shows the second run's 95% confidence interval, and the table that of the change."


def settings_in_words(settings: Any, titles: Titles) -> dict[str, str]:
    """Each declared setting as its control shows it."""
    return {
        item.title: _value_text(item, getattr(settings, name), titles)
        for name, item in settings_of(settings).items()
    }


def _value_text(item: Setting, value: Any, titles: Titles) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Mapping):
        value = [f"{name}: {_value_text(item, part, titles)}" for name, part in value.items()]
    if isinstance(value, list | tuple):
        return ", ".join(sorted(_value_text(item, part, titles) for part in value)) or "none"
    if item.choices is not None and value in titles:
        return titles[value]
    return "none" if value is None else item.title_of(str(value))


def _described(run: Run) -> dict[str, str]:
    recipe = run.recipe
    described = {"Data set's name": recipe.source.name, "Rows": f"{run.record.rows:,}"}
    for part in (recipe.source.reading, recipe.roles, recipe.settings):
        described |= settings_in_words(part, run.titles)
    described["Discovery"] = "no"
    if recipe.discovery is not None:
        described["Discovery"] = f"in {joined(source.name for source in recipe.sources)}"
        of_discovery = settings_in_words(recipe.discovery, run.titles)
        described |= {f"Discovery: {title.lower()}": text for title, text in of_discovery.items()}
    return described


def differing_settings(first: Run, second: Run) -> pd.DataFrame:
    """Only those that both runs have."""
    one, other = _described(first), _described(second)
    rows = [(title, text, other[title]) for title, text in one.items() if other.get(title, text) != text]
    return pd.DataFrame(rows, columns=["setting", "first_run", "second_run"])


def _same_sources(first: Recipe | None, second: Recipe | None) -> bool | None:
    if first is None or second is None:
        return None
    kinds = {source.kind for source in (*first.sources, *second.sources)}
    if len(kinds) > 1 or kinds == {"file"}:  # a path's contents may have changed in between
        return None
    return [source.address for source in first.sources] == [source.address for source in second.sources]


def _same_results(first: Run, second: Run) -> bool:
    order = ["classifier", "averaging", "metric"]
    one, other = (run.predictions.sort_values(order, kind="stable") for run in (first, second))
    return len(one) == len(other) and all(
        np.allclose(one[name], other[name]) for name in ("label", "probability")
    )


def difference_sentence(first: Run, second: Run, recipes: tuple[Recipe | None, Recipe | None]) -> str:
    """A run's file says nothing of its table's contents. `recipes` do, where the data are in the workspace."""
    settings = [title.lower() for title in differing_settings(first, second)["setting"]]
    same_sources = _same_sources(*recipes)
    if not settings:
        if same_sources or _same_results(first, second):
            return "The two runs have the same data and settings."
        if same_sources is None and first.record.software != second.record.software:
            return (
                "The two runs have the same settings, but other results: their data or their software differ."
            )
        return "The two runs have the same settings, but different data under one name."
    sentence = f"The two runs differ in: {', '.join(settings)}."
    if same_sources or first.recipe.source.name != second.recipe.source.name:
        return sentence
    if same_sources is None:
        return (
            f"{sentence} Their data have one name, but whether the values are the same can't be checked here."
        )
    return f"{sentence} They also read different files of one name."


def two_runs_view(first: Run, second: Run, name: str) -> View:
    """`name` is that of a quantity. The runs must share a metric."""
    quantity = SPREAD if name == "predicted_rate" and not first.outcome.is_binary else OF_ANY_RUN[name]
    before, after = (measured(run, name) for run in on_shared_metrics(first, second))
    own = after.table("second_run")
    table = pd.DataFrame({"metric": after.metrics, "first_run": before.values, "second_run": after.values})
    table["change"] = after.values - before.values
    if (margin := _margin_of_change(first, second, before, after)) is not None:
        table = table.assign(low=table["change"] - margin, high=table["change"] + margin)
    sizes = table["change"].abs()
    if sizes.isna().all():
        sentence = f"{quantity.title} is undefined for one of the runs."
    elif np.isclose(sizes.max(), 0):
        sentence = f"{quantity.title} is the same in both runs."
    else:
        moves = (
            f"{second.titles[row.metric]} (from {quantity.text(row.first_run)} to {quantity.text(row.second_run)})"
            for row in table[np.isclose(sizes, sizes.max())].itertuples()
        )
        sentence = f"{quantity.title} moves most for {joined(moves)}."
    chart = metric_chart(
        second.titles,
        own.assign(first_run=before.values),
        "second_run",
        f"{quantity.title} (dot: the second run)",
        number_format=quantity.number_format,
        bars=False,
        repeats=after.repeats,
        marks={"first_run": "The first run"},
    )
    return View(f"two-runs-{name.replace('_', '-')}", quantity.title, sentence, chart, table, _CAPTION)


def _margin_of_change(first: Run, second: Run, before: Measured, after: Measured) -> Floats | None:
    """Runs of the same students and seed share their bootstrap's draws, and are then compared draw by draw."""
    if before.draws is None or after.draws is None:
        return None
    variances = before.covariance.diagonal() + after.covariance.diagonal()
    same_draws = first.recipe.settings.seed == second.recipe.settings.seed and len(before.draws) == len(
        after.draws
    )
    same_rows = all(
        np.array_equal(getattr(first.arrays, n), getattr(second.arrays, n)) for n in ("students", "labels")
    )
    if same_draws and same_rows:
        shared = (
            pd.DataFrame(before.draws).var()
            + pd.DataFrame(after.draws).var()
            - pd.DataFrame(after.draws - before.draws).var()
        )
        variances = variances - after.widening * shared.to_numpy()
    return NORMAL_95 * np.sqrt(variances.clip(min=0))
