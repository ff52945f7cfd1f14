"""A task is some of one outer fold's searches for one classifier. It holds arrays, never ids or names."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from fsmetrics.arrays import Floats
from fsmetrics.engine.backends import make_fitter
from fsmetrics.engine.baselines import OF_REFERENCES, RIVAL_MODELS, TUNED_BY, registered
from fsmetrics.engine.classifiers import Classifier, gives_risks
from fsmetrics.engine.cv.inner import InnerValidation, TrainingSet
from fsmetrics.engine.models.calibration import Recalibration, corrected, correction_odds
from fsmetrics.engine.models.effects import EffectProbe
from fsmetrics.engine.models.speeds import rarer_rows
from fsmetrics.engine.references import STUDY_TREES, ReferenceFits
from fsmetrics.engine.search.candidates import screened
from fsmetrics.engine.search.protocol import (
    Batch,
    Proposals,
    Scored,
    SearchPath,
    SearchSpace,
    Step,
    Subset,
    keep_within_one_error,
    run_searches,
)
from fsmetrics.engine.search.strategies import STRATEGIES
from fsmetrics.engine.settings import Settings
from fsmetrics.engine.warming import get_ready
from fsmetrics.kernels.protocol import PROBABILITY_DECIMALS, Fitter, GridPoint
from fsmetrics.kernels.split import FEW_ROWS, Split
from fsmetrics.scoring.decision_rule import (
    BY_COST,
    TUNED,
    capacity_share,
    cost_threshold,
    own_base_rate,
)
from fsmetrics.scoring.metrics import Metric, at_capacity
from fsmetrics.scoring.outcome import Outcome

ReportShare: TypeAlias = Callable[[float], None]
"""Hears the share of the work that is done. It may raise to stop the work."""


_TYPICAL_STEPS = 9
_ROWS_FOR_A_MEAN = 200


class Search(NamedTuple):
    """One search of a fold and a classifier: the unit that is cached."""

    point: int
    metric: str
    averaging: str
    selects: bool = True
    """False for the baseline that takes every feature."""


@dataclass(frozen=True)
class SearchResult:
    """What a search found, and its refitted model's predictions for the outer test rows."""

    steps: tuple[Step, ...]
    kept: int
    fits_requested: int
    probabilities: Floats
    base_rate: float
    """Of the training rows, on the scale of its probabilities."""
    effects: tuple[float, ...] = ()
    """One for each of `columns`; none for the baseline."""
    features_used: int | None = None
    """By a rival, which is given all the columns."""
    recalibration: Recalibration | None = None
    """What a saved model would apply. None if the probabilities are risks as they are."""
    tuned_threshold: float | None = None
    """The best for its metric on the inner folds, under any rule. None for a metric that reads no threshold."""
    rule: tuple[float, ...] = ()
    """For a mark or levels; see `Outcome.rule_of`."""

    @property
    def risks(self) -> Floats:
        return self.recalibration(self.probabilities) if self.recalibration else self.probabilities

    def decided(self, settings: Settings) -> tuple[Floats, Any]:
        """The probabilities that a study shows and flags by, and the threshold. Costs are weighed on risks."""
        if self.rule:
            return self.probabilities, self.rule
        threshold, is_on_risks = self._threshold(settings)
        return self.risks if is_on_risks else self.probabilities, threshold

    def risk_threshold(self, settings: Settings) -> Any:
        if self.rule:
            return self.rule
        threshold, is_on_risks = self._threshold(settings)
        return (
            threshold
            if is_on_risks or not self.recalibration
            else float(self.recalibration(np.array(threshold)))
        )

    def _threshold(self, settings: Settings) -> tuple[float, bool]:
        if settings.threshold == TUNED and self.tuned_threshold is not None:
            return self.tuned_threshold, False
        if settings.cost_ratio is not None and settings.threshold in (TUNED, BY_COST):
            return cost_threshold(settings.cost_ratio), True
        return settings.threshold if isinstance(settings.threshold, float) else self.base_rate, False

    @property
    def columns(self) -> Subset:
        return self.steps[self.kept - 1].columns

    @property
    def inner_score(self) -> float:
        return self.steps[self.kept - 1].score


@dataclass(frozen=True)
class Task:
    training: TrainingSet
    test: Floats
    classifier: str | Classifier
    grid: tuple[GridPoint, ...]
    searches: tuple[Search, ...]
    settings: Settings
    """From `Settings.for_task`."""
    own_metrics: tuple[Metric, ...] = ()


@dataclass(frozen=True)
class TaskResult:
    results: tuple[SearchResult, ...]
    """One for each search."""
    fits: int
    seconds: float


def reference_search(name: str) -> Search:
    """A reference model's place among a fold's results."""
    return Search(0, name, "", selects=False)


def searches_of(settings: Settings, classifier: str) -> tuple[Search, ...]:
    """Every search that one fold needs for one classifier."""
    if classifier == OF_REFERENCES.name:
        return tuple(map(reference_search, settings.reference_models))
    points = range(len(settings.grid_of(classifier)))
    if classifier in RIVAL_MODELS:
        return tuple(
            Search(point, TUNED_BY, name, False) for point, name in product(points, settings.averaging)
        )
    axes = points, settings.metrics, settings.averaging, (False,) if settings.only else (True, False)
    return tuple(Search(*values) for values in product(*axes))


def make_task(
    arrays: tuple[TrainingSet, Floats], settings: Settings, classifier: str, searches: Sequence[Search]
) -> Task:
    return Task(
        *arrays,
        settings.own_classifiers.get(classifier, classifier),
        settings.grid_of(classifier),
        tuple(searches),
        settings.for_task(),
        tuple(settings.own_metrics.values()),
    )


def run_task(task: Task, report: ReportShare) -> TaskResult:
    warm_up_for(task)
    began = time.thread_time()
    if task.classifier == OF_REFERENCES.name:
        return TaskResult(tuple(_references(task, report)), 0, time.thread_time() - began)
    selection = Selection(task, report)
    return TaskResult(selection.results(), selection.search_fits, time.thread_time() - began)


def _references(task: Task, report: ReportShare) -> Iterator[SearchResult]:
    fits = ReferenceFits.of(task.training, task.settings, STUDY_TREES)
    base_rate = float(task.training.labels.mean())
    names = [search.metric for search in task.searches]
    for done, (model, probabilities) in enumerate(fits.probabilities(names, task.test), 1):
        report(done / len(names))
        step = Step(tuple(model.columns), "add", None, np.nan)
        rule = (
            ()
            if model.held_out is None
            else task.settings.outcome.rule_of(model.held_out, task.training.labels)
        )
        yield SearchResult((step,), 1, 0, probabilities, base_rate, rule=rule)


def warm_up_for(task: Task) -> None:
    if isinstance(task.classifier, str):
        get_ready(task.classifier, task.settings, rarer_rows(task.training.labels) > FEW_ROWS)


def warm_up_task(name: str, is_tall: bool) -> Task:
    """A task without searches, which leaves a worker ready for this classifier. A tall one adds SMOTE."""
    minority = FEW_ROWS + 1 if is_tall else 4
    numbers, rows = np.arange(3 * minority), np.random.default_rng(0).normal(size=(3 * minority, 2))
    training = TrainingSet(rows, numbers < minority, numbers % 2, SearchSpace(()), seed=0)
    settings = (
        Settings(outcome=Outcome("marks"))
        if registered(name).is_regressor
        else Settings(imbalance="smote" if is_tall else "none")
    )
    return Task(training, rows, name, registered(name).quick_grid, (), settings)


def _every_feature(path: SearchPath, space: SearchSpace, patience: int) -> Proposals:
    path.take((yield Batch(space.every_column)))


class Selection:
    """Carries out a task: the searches, then a refit of each subset that they keep."""

    def __init__(self, task: Task, report: ReportShare) -> None:
        self.task, self.report = task, report
        training, imbalance, backend = task.training, task.settings.imbalance, task.settings.backend
        self.classifier = (
            task.settings.classifier(task.classifier) if isinstance(task.classifier, str) else task.classifier
        )
        self.metrics = {**task.settings.known_metrics, **{metric.name: metric for metric in task.own_metrics}}
        self.criteria = list(dict.fromkeys((search.metric, search.averaging) for search in task.searches))
        share = capacity_share(task.settings.capacity, len(training.labels))
        criteria = [(at_capacity(self.metrics[name], share), averaging) for name, averaging in self.criteria]
        self.inner = InnerValidation(training, self.classifier, task.grid, criteria, task.settings)
        self.split = Split.prepare(training.matrix, training.labels, task.test, imbalance, training.seed)
        self.fitter = make_fitter(backend, self.classifier, task.grid, self.split)
        self.search_fits = 0
        self._done = 0.0
        self._features_used: dict[int, int] = {}
        self._probe = EffectProbe(self.split, training.matrix)

    def search(self) -> list[SearchPath]:
        """One finished path for each search."""
        paths = {
            search: SearchPath(
                search.point,
                self.criteria.index((search.metric, search.averaging)),
                self.metrics[search.metric].sign,
                (self.task.settings.max_features or np.inf) if search.selects else np.inf,
            )
            for search in self.task.searches
        }
        strategy = STRATEGIES[self.task.settings.search]
        training = self.task.training
        space = screened(training.space, training.matrix, training.labels, self.task.settings.screen)
        self._run([path for search, path in paths.items() if search.selects], strategy.propose, space)
        self.search_fits = self.inner.fits
        for search, path in paths.items():
            if search.selects and self.task.settings.stop == "one-se":
                criterion = self.inner.criteria[path.criterion]
                keep_within_one_error(path, self.inner.fold_scores(path.kept_columns, path.point, *criterion))
        self._run([path for search, path in paths.items() if not search.selects], _every_feature, space)
        return list(paths.values())

    def _run(
        self,
        paths: list[SearchPath],
        propose: Callable[[SearchPath, SearchSpace, int], Proposals],
        space: SearchSpace,
    ) -> None:
        task, before = self.task, self._done

        def announce(advancing: int) -> None:
            nonlocal before
            before = self._done
            self._done = max(before, self._share_after_step(paths, advancing))

        def score(subsets: list[Subset], wanted: np.ndarray) -> Scored:
            return self.inner.score(
                subsets, wanted, lambda share: self.report(before + share * (self._done - before))
            )

        run_searches(
            paths,
            lambda path: propose(path, space, task.settings.patience),
            score,
            space,
            len(task.grid),
            announce,
        )

    def _share_after_step(self, paths: list[SearchPath], advancing: int) -> float:
        """A guess, since no one knows how long a path is until it ends."""
        patience, candidates = self.task.settings.patience, len(self.task.training.space.blocks)
        live = [path for path in paths if path.misses < patience]
        steps = sum(len(path.steps) for path in paths)
        ends = [min(max(path.kept + patience + 2, _TYPICAL_STEPS), candidates) for path in live]
        left = sum(max(1, end - len(path.steps)) for path, end in zip(live, ends, strict=True))
        return 0.98 * (steps + advancing) / (steps + max(left, advancing))

    def results(self) -> tuple[SearchResult, ...]:
        """One for each search."""
        by_model: dict[tuple[Subset, int, bool], dict[Search, SearchPath]] = {}
        for search, path in zip(self.task.searches, self.search(), strict=True):
            by_model.setdefault((path.kept_columns, path.point, search.selects), {})[search] = path
        found: dict[Search, SearchResult] = {}
        for model in sorted(by_model, key=lambda model: len(model[0])):  # equal sizes share working arrays
            self.report(self._done)
            found.update(zip(by_model[model], self._refit(*model, by_model[model].values()), strict=True))
        return tuple(found[search] for search in self.task.searches)

    def _count_features(self, point: int) -> int:
        from fsmetrics.engine.sklearn_fitter import fit_model, fitted_rows  # slow to import

        if point not in self._features_used:
            every = np.arange(self.split.train.shape[1])
            rows = fitted_rows(self.split, every)
            model = fit_model(self.classifier, self.task.grid[point], self.split, every, rows)
            self._features_used[point] = RIVAL_MODELS[self.classifier.name].features_used(model)
        return self._features_used[point]

    def _refit(
        self, columns: Subset, point: int, selects: bool, paths: Iterable[SearchPath]
    ) -> Iterator[SearchResult]:
        """One outer model serves all the paths that kept its subset."""
        task, subset, sigmoid = self.task, np.array(columns, dtype=np.int64), None
        odds, wanted = (
            correction_odds(self.split, self.classifier.needs_sigmoid),
            np.arange(len(task.grid)) == point,
        )

        def predict(fitter: Fitter, values: Floats | None = None) -> Floats:
            if sigmoid is None:
                return corrected(fitter.probabilities(subset[None], wanted[None])[0], odds)
            values = fitter.decision_values(subset, point)[1] if values is None else values
            return corrected(sigmoid(values).round(PROBABILITY_DECIMALS), odds)

        def probe(rows: Floats) -> Floats:
            return predict(self.fitter.tested_on(rows))

        tested = None
        if self.classifier.needs_sigmoid:
            own, tested = self.fitter.decision_values(subset, point)
            sigmoid = self.inner.final_sigmoid(subset, point, own, self.split.fitted_labels)
        recalibration, held_out = None, self.inner.held_out(subset, point, sigmoid)
        if not gives_risks(self.classifier, task.settings.imbalance):
            own = probe(np.asfortranarray(self.split.train[:: len(self.split.train) // _ROWS_FOR_A_MEAN + 1]))
            recalibration = self.inner.recalibration(held_out, float(own.mean()))
        model = SearchResult(
            (),
            0,
            0,
            predict(self.fitter, tested),
            own_base_rate(task.settings.imbalance, self.split.labels.mean()),
            self._probe.effects(columns, probe) if selects else (),
            self._count_features(point) if self.classifier.name in RIVAL_MODELS else None,
            recalibration,
            rule=self.inner.rule_of(held_out),
        )
        cuts = cache(partial(self.inner.cuts, held_out))
        for path in paths:
            metric, averaging = self.inner.criteria[path.criterion]
            yield replace(
                model,
                steps=tuple(path.steps),
                kept=path.kept,
                fits_requested=path.candidates_scored * len(self.inner.fitters) * selects,
                tuned_threshold=metric.of_counts and cuts().threshold(metric, averaging),
            )
