"""Compare the metrics across data sets: the user's runs, and the published results."""

from collections import ChainMap
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from fsmetrics import paths
from fsmetrics.engine.settings import PAPER, Settings
from fsmetrics.errors import InputError, listed, require_known
from fsmetrics.records import plain_json
from fsmetrics.results.comparison.atlas import load_atlas
from fsmetrics.results.comparison.differences import setting_key, shared_metrics
from fsmetrics.results.comparison.duplicates import find_repeats
from fsmetrics.results.comparison.friedman import Friedman, friedman
from fsmetrics.results.recommendation.verdict import verdicts_of
from fsmetrics.results.record import Titles, current_titles
from fsmetrics.results.run import Run
from fsmetrics.results.subsets import narrowed
from fsmetrics.results.uncertainty.spread import measured
from fsmetrics.scoring.metrics import PAPER_METRICS
from fsmetrics.spec import settings_of

PUBLISHED_CREDIT = (
    "Rows marked 'published' are the figures of Sanyal, Bosch and Paquette (2020), Tables 1 to 4. "
    "fsmetrics did not compute them. Their gap to the base rate is that of the mean predicted rate, in which "
    "opposite errors cancel; a run's is taken for each model."
)
_FREE_TO_DIFFER = (
    "metrics",
    "repeats",
    "seed",
    "backend",
    "force",
    "rivals",
    "groups",
    "judges",
    "aim",
    "margin",
)
"""Runs that differ in any other setting don't follow one method."""


@dataclass(frozen=True)
class Comparison:
    results: pd.DataFrame
    """One row for each data set and metric. `counted` is False for a repeat, or a data set that the user left out."""
    answers: pd.DataFrame
    """The counted runs' answers for each KEY. The published figures have none."""
    metrics: list[str]
    notes: list[str]
    titles: Titles
    ruled_out: dict[str, tuple[str, ...]]
    """For each counted run: the metrics whose AUC rules them out."""
    on_atlas: Mapping[str, Run] | None = None
    """The runs to mark on the atlas, if that was asked for."""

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
            for name in ("mean_rank", "cal", "rate_gap", "spread", "n_features")
            if name in self.results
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


def comparison_of(
    named_runs: Sequence[tuple[str, Run]], published: bool, without: Collection[str] = ()
) -> Comparison:
    """`without` names rows that are shown, but left out of the means and the test."""
    if not named_runs and not published:
        raise InputError("There is nothing to compare. Choose at least one run, or the published results.")
    runs = _with_distinct_names(named_runs)
    if len({run.outcome.kind for run in runs.values()} | ({"binary"} if published else set())) > 1:
        raise InputError(
            "These results are of different kinds of label, which have different metrics. Compare yes-or-no labels, "
            "marks and levels apart. The published results are of yes-or-no labels."
        )
    metrics, notes = _common_metrics(runs, published)
    judges = _common_judges(runs, published, notes)
    parts = {name: narrowed(run, metrics=metrics, judges=judges) for name, run in runs.items()}
    tables = [_summary(name, run) for name, run in parts.items()]
    figures = published_figures() if published else None
    if figures is not None:
        tables.append(figures.drop(columns="features"))
        notes.append(PUBLISHED_CREDIT)
    results = pd.concat(tables, ignore_index=True)
    for name in without:
        require_known(name, results["dataset"].unique(), "data set")
    kept = {name: run for name, run in runs.items() if name not in without}
    repeats = find_repeats(kept, None if figures is None else figures[~figures["dataset"].isin(without)])
    notes += [repeat.note for repeat in repeats]
    if without:
        notes.append(f"{listed(without)}: shown, but left out of the means and the test, as you asked.")
    uncounted = [*without, *(repeat.name for repeat in repeats if repeat.is_certain)]
    results["counted"] = ~results["dataset"].isin(uncounted)
    if "rate_gap" in results:
        results["rate_gap"] = results.pop("rate_gap")  # last, where it was released
    if not results["counted"].any():
        raise InputError("Every data set is left out. Keep at least one.")
    counted = [name for name in results.loc[results["counted"], "dataset"].unique() if name in runs]
    notes += _setting_conflicts({name: run.settings for name, run in kept.items()}, published)
    answers = [parts[name].answers.assign(dataset=name) for name in counted]
    titles = Titles(ChainMap(*(run.titles for run in runs.values()), current_titles()))
    flaws = {
        name: tuple(verdicts_of(runs[name]).ruled_out) for name in counted if runs[name].resamples is not None
    }
    return Comparison(
        results, pd.concat(answers) if answers else pd.DataFrame(), metrics, notes, titles, flaws
    )


def beside_the_atlas(
    named_runs: Sequence[tuple[str, Run]], published: bool, without: Collection[str]
) -> Comparison:
    """The atlas is never pooled with other results. Without any, its real sources are what is compared."""
    if not all(run.outcome.is_binary for _, run in named_runs):
        raise InputError("The atlas is of yes-or-no labels. Leave it out for a run of marks or levels.")
    if named_runs or published:
        return replace(
            comparison_of(named_runs, published, without), on_atlas=_with_distinct_names(named_runs)
        )
    figures = load_atlas().figures.drop(columns="dataset").rename(columns={"source": "dataset"})
    columns = ["mean_rank", "cal", "predicted_rate", "n_features", "base_rate", "rate_gap"]
    results = figures.groupby(["dataset", "metric"], sort=False)[columns].mean().reset_index()
    for name in without:
        require_known(name, results["dataset"].unique(), "data set")
    results["counted"] = ~results["dataset"].isin(without)
    notes = ["These are the atlas's real sources. Tables of the same students are averaged."]
    return Comparison(results, pd.DataFrame(), list(PAPER_METRICS), notes, current_titles(), {}, {})


def _summary(name: str, run: Run) -> pd.DataFrame:
    if not run.outcome.is_binary:
        return run.summary.assign(dataset=name)
    return run.summary.assign(
        dataset=name, base_rate=run.base_rate, rate_gap=measured(run, "rate_gap").values
    )


def published_figures() -> pd.DataFrame:
    figures = pd.read_csv(paths.ROOT / "data" / "published.csv")
    gaps = (figures["predicted_rate"] - figures["base_rate"]).abs()
    return figures.assign(dataset=figures["dataset"] + " (published)", rate_gap=gaps)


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


def _common_judges(runs: Mapping[str, Run], published: bool, notes: list[str]) -> Sequence[str] | None:
    """None keeps the evaluation metrics that every run has. Otherwise the shared metrics take their place, as
    in the paper."""
    own = [name for name, run in runs.items() if run.recipe.settings.judges]
    if not own or (
        not published and len({frozenset(run.recipe.settings.judges) for run in runs.values()}) == 1
    ):
        return None
    notes.append(
        f"{listed(own)}: ranked again by the selection metrics, since the evaluation metrics differ."
    )
    return ()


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
