"""A task is some of one outer fold's searches for one classifier. It holds arrays, never ids or names."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np

from fsmetrics.arrays import Flags, Floats
from fsmetrics.engine.backends import make_fitter, predictions_type
from fsmetrics.engine.backends.protocol import PROBABILITY_DECIMALS
from fsmetrics.engine.classifiers import CLASSIFIERS, Classifier, GridPoint
from fsmetrics.engine.correction import corrected, correction_odds
from fsmetrics.engine.inner import InnerValidation, TrainingSet
from fsmetrics.engine.oversampling import FEW_ROWS
from fsmetrics.engine.search import Search, Step, Subset, run_searches
from fsmetrics.engine.splits import Split
from fsmetrics.scoring.metrics import METRICS, Metric
from fsmetrics.scoring.predictions import decide

Report: TypeAlias = Callable[[float], None]
"""Hears the share of the work that is done. It may raise to stop the work."""

_TYPICAL_STEPS = 9


class Goal(NamedTuple):
    """One search of a fold and a classifier: the unit that is cached."""

    point: int
    metric: str
    averaging: str
    selects: bool = True
    """False for the baseline that takes every feature."""


@dataclass(frozen=True)
class Finding:
    """What a search found, and its refitted model's predictions for the outer test rows."""

    steps: tuple[Step, ...]
    kept: int
    size: int
    """The number of columns kept."""
    fits_requested: int
    probabilities: Floats
    uncorrected: Floats

    @property
    def inner_score(self) -> float:
        return self.steps[self.kept - 1].score


@dataclass(frozen=True)
class Task:
    training: TrainingSet
    test: Floats
    classifier: str | Classifier
    grid: tuple[GridPoint, ...]
    goals: tuple[Goal, ...]
    imbalance: str
    patience: int
    backend: str
    own_metrics: tuple[Metric, ...] = ()


@dataclass(frozen=True)
class TaskResult:
    findings: tuple[Finding, ...]
    """One for each goal."""
    fits: int
    seconds: float


def run_task(task: Task, report: Report) -> TaskResult:
    warm_up_for(task)
    began = time.thread_time()
    selection = Selection(task, report)
    searches = selection.search()
    findings = tuple(
        selection.finding(search, goal) for search, goal in zip(searches, task.goals, strict=True)
    )
    return TaskResult(findings, selection.search_fits, time.thread_time() - began)


def warm_up_for(task: Task) -> None:
    if isinstance(task.classifier, str):
        warm_up(task.classifier, task.backend, bool(np.bincount(task.training.labels).min() > FEW_ROWS))


@cache
def warm_up(name: str, backend: str, is_tall: bool) -> None:
    """Import and compile what a classifier needs, so that the study's clock doesn't count it."""
    labels = _warm_up_labels(is_tall)
    classifier, rows = CLASSIFIERS[name], np.random.default_rng(0).normal(size=(len(labels), 2))
    split = Split.prepare(rows, labels, rows, "smote", seed=0)
    fitter = make_fitter(backend, classifier, classifier.quick_grid, split)
    fitted = fitter.probabilities(np.array([[0, 1]]), np.ones((1, 1), dtype=bool))
    predictions_type(backend)(split.labels, fitted, decide(fitted)).positives_lead()
    if classifier.needs_sigmoid:
        fitter.decision_values(np.array([0, 1]), 0)


def _warm_up_labels(is_tall: bool) -> Flags:
    minority = FEW_ROWS + 1 if is_tall else 4
    return np.arange(3 * minority) < minority


def warm_up_task(name: str, is_tall: bool) -> Task:
    """A task without searches, which leaves a worker ready for this classifier."""
    labels = _warm_up_labels(is_tall)
    rows = np.zeros((len(labels), 1))
    training = TrainingSet(rows, labels, np.arange(len(labels)) % 2, (), (), seed=0)
    return Task(training, rows, name, CLASSIFIERS[name].quick_grid, (), "none", 1, "compiled")


class Selection:
    """Carries out a task: the searches, then a refit of each subset that they keep."""

    def __init__(self, task: Task, report: Report) -> None:
        self.task, self.report = task, report
        training = task.training
        self.classifier = (
            CLASSIFIERS[task.classifier] if isinstance(task.classifier, str) else task.classifier
        )
        self.metrics = METRICS | {metric.name: metric for metric in task.own_metrics}
        self.criteria = list(dict.fromkeys((goal.metric, goal.averaging) for goal in task.goals))
        criteria = [(self.metrics[name], averaging) for name, averaging in self.criteria]
        self.inner = InnerValidation(
            training, self.classifier, task.grid, criteria, task.imbalance, task.backend
        )
        self.split = Split.prepare(training.matrix, training.labels, task.test, task.imbalance, training.seed)
        self.fitter = make_fitter(task.backend, self.classifier, task.grid, self.split)
        self.search_fits = 0
        self._done = 0.0
        self._refits: dict[tuple[Subset, int], Floats] = {}

    def search(self) -> list[Search]:
        """One finished search for each goal."""
        task, training = self.task, self.task.training
        searches = [
            Search(
                goal.point, self.criteria.index((goal.metric, goal.averaging)), self.metrics[goal.metric].sign
            )
            for goal in task.goals
        ]
        self._run(
            [s for s, goal in zip(searches, task.goals, strict=True) if goal.selects],
            training.blocks,
            training.forced,
        )
        self.search_fits = self.inner.fits
        every_column = tuple(range(training.matrix.shape[1]))
        self._run(
            [s for s, goal in zip(searches, task.goals, strict=True) if not goal.selects], (), every_column
        )
        return searches

    def _run(self, searches: list[Search], blocks: Sequence[Subset], forced: Subset) -> None:
        before = self._done

        def announce(batch: list[Search]) -> None:
            nonlocal before
            before = self._done
            self._done = max(before, self._share_after_step(searches, len(batch), len(blocks)))

        def score(subsets: list[Subset], wanted: np.ndarray) -> Floats:
            return self.inner.score(
                subsets, wanted, lambda share: self.report(before + share * (self._done - before))
            )

        if searches:
            run_searches(searches, score, blocks, self.task.patience, forced, len(self.task.grid), announce)

    def _share_after_step(self, searches: list[Search], advancing: int, candidates: int) -> float:
        """A guess, since no one knows how long a path is until it ends."""
        live = [search for search in searches if search.misses < self.task.patience]
        steps = sum(len(search.steps) for search in searches)
        ends = [max(search.kept + self.task.patience + 2, _TYPICAL_STEPS) for search in live]
        left = sum(max(1, min(end, candidates) - len(s.steps)) for s, end in zip(live, ends, strict=True))
        return 0.98 * (steps + advancing) / (steps + left)

    def finding(self, search: Search, goal: Goal) -> Finding:
        model = (search.kept_columns, search.point)
        if model not in self._refits:
            self.report(self._done)
            self._refits[model] = self._refit(*model)
        fitted = self._refits[model]
        return Finding(
            tuple(search.steps),
            search.kept,
            len(search.kept_columns),
            search.candidates_scored * len(self.inner.fitters) if goal.selects else 0,
            corrected(fitted, correction_odds(self.classifier, self.split)),
            fitted,
        )

    def _refit(self, columns: Subset, point: int) -> Floats:
        subset = np.array(columns, dtype=np.int64)
        if self.classifier.needs_sigmoid:
            own, test = self.fitter.decision_values(subset, point)
            sigmoid = self.inner.final_sigmoid(subset, point, own, self.split.fitted_labels)
            return sigmoid(test).round(PROBABILITY_DECIMALS)
        return self.fitter.probabilities(subset[None], np.arange(len(self.task.grid))[None] == point)[0]
