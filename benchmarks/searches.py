"""The other searches beside mlxtend's, and what `--screen` saves and costs.

FSMETRICS_TEST_DATA=FOLDER python -m benchmarks.searches [peer] [screen]
"""

import os
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import peer
from benchmarks.speed import math_study, run
from fsmetrics import simulate_class
from fsmetrics.engine.settings import of_metrics_alone
from fsmetrics.engine.tasks import Task, TaskResult, make_task, searches_of
from fsmetrics.tables.options import Roles
from fsmetrics.workflows.resources import Resources
from fsmetrics.workflows.study import run_study
from tests.samples import MATH_ROLES, loading, math_table, spec_of

_SAMPLED_SUBSETS = 40


def peer_pace(task: Task, result: TaskResult) -> float:
    """CPU seconds for one fit, on subsets that our searches stepped to. Those of a long step count more."""
    every, random = task.training.matrix.shape[1], np.random.default_rng(0)
    steps = [
        (s, step) for s, found in zip(task.searches, result.results, strict=True) for step in found.steps
    ]
    steps = [(search, step) for search, step in steps if step.block is not None]
    fits = np.array(
        [len(s.columns) if s.action == "remove" else every - len(s.columns) + 1 for _, s in steps]
    )
    timed = [
        peer.one_subset(
            task.training, str(task.classifier), task.grid[search.point], search.metric, step.columns
        )
        for search, step in (
            steps[n] for n in random.choice(len(steps), _SAMPLED_SUBSETS + 1, p=fits / fits.sum())
        )
    ][1:]  # the first one imports
    return sum(item.seconds for item in timed) / sum(item.fits for item in timed)


def beside_the_peer(folder: Path) -> None:
    study = math_study(folder)
    arrays = next(study.folds()).arrays()
    print(
        "| Search | Classifier | Fits requested | Ours, per fit | mlxtend, per fit | Ratio |\n|---|---"
        + "|--:" * 4
        + "|"
    )
    for search in ("floating", "backward"):
        for classifier in ("nb", "logreg"):
            settings = replace(study.settings, search=search)
            task = make_task(arrays, settings, classifier, searches_of(settings, classifier))
            result = run(task)
            fits = sum(found.fits_requested for found in result.results)
            ours, theirs = result.seconds / fits, peer_pace(task, result)
            cells = f"{fits:,} | {ours * 1e6:.1f} µs | {theirs * 1e3:.1f} ms | {theirs / ours:,.0f}×"
            print(f"| `{search}` | `{classifier}` | {cells} |", flush=True)


def screens(folder: Path) -> None:
    wide = simulate_class(students=400, features=500, useful=10, signal=2.5)
    tables = {
        "`math`": (math_table(folder), Roles(**MATH_ROLES), (None, 20, 10)),
        "Simulated, 400 × 500": (wide, Roles("label", "student"), (None, 100, 25)),
    }
    print("| Table | Screen | CPU time | Outer AUC | Features kept |\n|---" + "|--:" * 4 + "|")
    for name, (table, roles, sizes) in tables.items():
        for size in sizes:
            recipe = spec_of(roles, metrics="auc,mcc", imbalance="smote", repeats=2, screen=size)
            recipe = replace(recipe, settings=of_metrics_alone(recipe.settings))
            found = run_study(recipe, Resources(loading(table)))
            auc = found.arrays.scores[..., found.scored.index("auc")].mean()
            cells = f"{found.record.compute_seconds:.1f} s | {auc:.3f} | {found.sizes.mean():.1f}"
            print(f"| {name} | {size or 'None'} | {cells} |", flush=True)


if __name__ == "__main__":
    parts = {"peer": beside_the_peer, "screen": screens}
    with threadpool_limits(1):
        for part in sys.argv[1:] or parts:
            parts[part](Path(os.environ["FSMETRICS_TEST_DATA"]))
