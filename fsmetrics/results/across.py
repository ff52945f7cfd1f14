"""Compare the metrics across data sets: the user's runs, and the published results."""

import hashlib
from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from fsmetrics import paths
from fsmetrics.engine.settings import PAPER, Settings
from fsmetrics.errors import InputError, listed
from fsmetrics.records import plain_json
from fsmetrics.results.differences import setting_key, shared_metrics
from fsmetrics.results.friedman import Friedman, friedman
from fsmetrics.results.narrowing import narrowed
from fsmetrics.results.record import Titles, current_titles
from fsmetrics.results.run import Run
from fsmetrics.scoring.metrics import PAPER_METRICS
from fsmetrics.spec import settings_of

PUBLISHED_CREDIT = (
    "Rows marked 'published' are the figures of Sanyal, Bosch and Paquette (2020), Tables 1 to 4. "
    "fsmetrics did not compute them."
)
_FREE_TO_DIFFER = ("metrics", "repeats", "seed", "backend", "force", "rivals", "groups")
"""Runs that differ in any other setting don't follow one method."""


@dataclass(frozen=True)
class Comparison:
    results: pd.DataFrame
    """One row for each data set and metric. `counted` is False for a data set that repeats an earlier one."""
    answers: pd.DataFrame
    """The counted runs' answers for each KEY. The published figures have none."""
    metrics: list[str]
    notes: list[str]
    titles: Titles

    def table(self, quantity: str, counted_only: bool = False) -> pd.DataFrame:
        """Data sets by metrics."""
        rows = self.results[self.results["counted"]] if counted_only else self.results
        return rows.pivot(index="dataset", columns="metric", values=quantity).loc[
            rows["dataset"].unique(), self.metrics
        ]

    @property
    def summary(self) -> pd.DataFrame:
        means = {
            name: self.table(name, counted_only=True).mean()
            for name in ("mean_rank", "cal", "rate_gap", "n_features")
        }
        table = pd.DataFrame(means)
        table.insert(1, "sd_rank", self.table("mean_rank", counted_only=True).std())
        return table.reset_index()

    @property
    def test(self) -> Friedman:
        return friedman(self.table("mean_rank", counted_only=True), self.titles)

    def rank_by(self, column: str) -> pd.DataFrame:
        """Classifiers or averagings by metrics: each data set's mean rank, then the mean of those."""
        by_dataset = self.answers.groupby([column, "metric", "dataset"], sort=False)["mean_rank"].mean()
        return by_dataset.groupby([column, "metric"], sort=False).mean().unstack()[self.metrics]


def comparison_of(named_runs: Sequence[tuple[str, Run]], published: bool) -> Comparison:
    if not named_runs and not published:
        raise InputError("There is nothing to compare. Choose at least one run, or the published results.")
    runs = _with_distinct_names(named_runs)
    metrics, notes = _common_metrics(runs, published)
    parts, answers = [], []
    seen: dict[str, str] = {}
    for name, whole in runs.items():
        run = narrowed(whole, metrics=metrics)
        earlier = seen.setdefault(_identity(run), name)
        parts.append(run.summary.assign(dataset=name, base_rate=run.base_rate, counted=earlier == name))
        if earlier == name:
            answers.append(run.answers.assign(dataset=name))
        else:
            notes.append(_repeats_note(name, earlier))
    if published:
        parts.append(_published(runs, notes))
    notes += _setting_conflicts({name: run.settings for name, run in runs.items()}, published)
    results = pd.concat(parts, ignore_index=True)
    results["rate_gap"] = (results["predicted_rate"] - results["base_rate"]).abs()
    titles = Titles(ChainMap(*(run.titles for run in runs.values()), current_titles()))
    return Comparison(results, pd.concat(answers) if answers else pd.DataFrame(), metrics, notes, titles)


def _with_distinct_names(named_runs: Sequence[tuple[str, Run]]) -> dict[str, Run]:
    runs: dict[str, Run] = {}
    for number, (name, run) in enumerate(named_runs, 1):
        runs[f"{name} ({number})" if name in runs else name] = run
    return runs


def _common_metrics(runs: Mapping[str, Run], published: bool) -> tuple[list[str], list[str]]:
    metrics = list(PAPER_METRICS) if published else shared_metrics(*runs.values())
    if lacking := [name for name, run in runs.items() if not set(metrics) <= set(run.metrics)]:
        raise InputError(
            f"The published ranks are among the paper's nine metrics, and some are missing from {listed(lacking)}. "
            "Run with all nine, or leave the published results out."
        )
    if len(metrics) < 2:
        raise InputError("These runs share fewer than two metrics. Choose runs that have metrics in common.")
    wider = [name for name, run in runs.items() if len(run.metrics) > len(metrics)]
    return metrics, [
        f"{listed(wider)}: ranked again among the {len(metrics)} metrics that all share."
    ] if wider else []


def _identity(run: Run) -> str:
    """Runs of the same rows and labels are one data set, whatever their settings."""
    return hashlib.sha256(np.packbits(run.arrays.labels).tobytes() + run.arrays.rows.tobytes()).hexdigest()


def _repeats_note(name: str, earlier: str) -> str:
    return f"'{name}' has the same data as '{earlier}'. It is shown, but left out of the means and the test."


def _published(runs: Mapping[str, Run], notes: list[str]) -> pd.DataFrame:
    figures = pd.read_csv(paths.ROOT / "data" / "published.csv").assign(counted=True)
    figures["dataset"] += " (published)"
    notes.append(PUBLISHED_CREDIT)
    for name, run in runs.items():
        same = (figures["features"] == len(run.features)) & (
            (figures["base_rate"] - run.base_rate).abs() < 5e-4
        )
        for dataset in figures.loc[same & figures["counted"], "dataset"].unique():
            notes.append(_repeats_note(dataset, name))
        figures.loc[same, "counted"] = False
    return figures.drop(columns="features")


def _setting_conflicts(settings: dict[str, Mapping[str, Any]], published: bool) -> list[str]:
    if published:
        settings = settings | {"the published results": plain_json(Settings(**PAPER))}
    notes = []
    for option in (name for name in settings_of(Settings) if name not in _FREE_TO_DIFFER):
        users: dict[str, list[str]] = {}
        for name, own in settings.items():
            users.setdefault(setting_key(own[option]), []).append(name)
        if len(users) > 1:
            sides = "; ".join(f"{value} in {listed(names)}" for value, names in users.items())
            notes.append(
                f"Incompatible settings are mixed here. The {option.replace('_', ' ')} setting is {sides}."
            )
    return notes
