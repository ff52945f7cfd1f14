"""Inner cross-validation: the scores that a search chooses by."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain
from typing import Any

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints, Labels
from fsmetrics.engine.backends import make_fitter, mark_criteria, predictions_type
from fsmetrics.engine.classifiers import Classifier, gives_risks
from fsmetrics.engine.cv.folds import derived_seed
from fsmetrics.engine.models.calibration import (
    Recalibration,
    Sigmoid,
    corrected,
    correction_odds,
    fit_sigmoid,
    probability_at_risk,
)
from fsmetrics.engine.models.portable import LINEAR_FORMS
from fsmetrics.engine.search.protocol import Scored, SearchSpace, Subset
from fsmetrics.engine.settings import Settings
from fsmetrics.kernels.protocol import Fitter, GridPoint
from fsmetrics.kernels.split import Split
from fsmetrics.scoring.averaging import FoldedPredictions
from fsmetrics.scoring.decision_rule import BY_COST, TUNED, decide, own_base_rate
from fsmetrics.scoring.levels import fitted_lines, log_odds_above
from fsmetrics.scoring.metrics import Metric
from fsmetrics.scoring.predictions import Predictions
from fsmetrics.scoring.tuning import Cuts

_FAR_APART = 0.25
_TUNED_AT_ONCE = 60_000
"""Predictions. The working arrays then stay in the processor's cache."""
_FOLD_SECONDS = 0.3
"""For one inner fold's part of a chunk. Progress and cancelling are heard between these."""
_CHUNK_PREDICTIONS = 400_000
_CHUNK_NUMBERS = 120_000
"""A regression's fits are so quick that it pays to keep a chunk in the processor's cache."""
_MOST_CHUNK_PREDICTIONS = 3_000_000
_CELLS_THAT_SHARE_WORK = 80
"""Even a tall table gets chunks of this length if it can: siblings share SMOTE's neighbour search."""


@dataclass(frozen=True)
class TrainingSet:
    """The rows that a model is selected on, with their inner folds. Numbers are raw, and may be missing."""

    matrix: Floats
    labels: Labels
    inner_folds: Ints
    space: SearchSpace
    seed: int
    numbers: Floats | None = None
    """What a binary label was cut from, if it was."""

    def inner_tests(self) -> list[Flags]:
        return [self.inner_folds == fold for fold in range(self.inner_folds.max() + 1)]


class InnerValidation:
    def __init__(
        self,
        training: TrainingSet,
        classifier: Classifier,
        grid: Sequence[GridPoint],
        criteria: Sequence[tuple[Metric, str]],
        settings: Settings,
    ) -> None:
        imbalance, backend = settings.imbalance, settings.backend
        self.criteria, self.outcome = criteria, settings.outcome
        self._tallied = predictions_type(backend) if self.outcome.is_binary else Predictions
        tests, matrix, labels = training.inner_tests(), training.matrix, training.labels
        splits = [
            Split.prepare(
                matrix[~test], labels[~test], matrix[test], imbalance, derived_seed(training.seed, fold)
            )
            for fold, test in enumerate(tests)
        ]
        self.balanced, self._is_linear = splits[0].balances_sigmoid, classifier.portable in LINEAR_FORMS
        self.fitters = [make_fitter(backend, classifier, grid, split) for split in splits]
        self._decision_values = lru_cache(1)(partial(_held_out_values, self.fitters))
        self.odds = [correction_odds(split, classifier.needs_sigmoid) for split in splits]
        self.thresholds = [settings.threshold_at(split.labels.mean()) for split in splits]
        self._base_rates = [own_base_rate(imbalance, split.labels.mean()) for split in splits]
        self._is_tuned = settings.threshold == TUNED
        self._flags_risks = settings.threshold == BY_COST and not gives_risks(classifier, imbalance)
        self.test_labels = [labels[test] for test in tests]
        self._labels = np.concatenate(self.test_labels)
        self._compiled = (
            None if self.outcome.is_binary else mark_criteria(backend, self.test_labels, criteria)
        )
        self.fits, self._points = 0, len(grid)
        at_once = _CHUNK_PREDICTIONS if self.outcome.is_binary else _CHUNK_NUMBERS
        for_sharing = min(_CELLS_THAT_SHARE_WORK, _MOST_CHUNK_PREDICTIONS // len(labels))
        self._most_cells = max(1, for_sharing, at_once // len(labels))
        # Where SMOTE is most of a fit, a short chunk is slow for each cell, and would stay short for that reason.
        is_mostly_smote = splits[0].smote is not None and classifier.speed.share_without_smote is not None
        self._chunk_cells = self._fewest_cells = max(
            1, for_sharing * (is_mostly_smote and backend == "compiled")
        )

    def score(self, subsets: list[Subset], asked: Flags, tick: Callable[[float], None]) -> Scored:
        """`asked` is subsets by grid points by criteria. `tick` hears the share done."""
        parts, wanted = [], np.asarray(asked.any(axis=2))
        for start, stop in self._chunks(subsets, wanted):
            batch = np.fromiter(chain(*subsets[start:stop]), np.int64).reshape(stop - start, -1)
            folds = []
            for fold in range(len(self.fitters)):
                tick((start + len(batch) * fold / len(self.fitters)) / len(subsets))
                folds.append(self._probabilities(fold, batch, wanted[start:stop]))
                self.fits += len(folds[-1])
            own = asked[start:stop][wanted[start:stop]]
            parts.append(
                self._scored(folds, own) if self.outcome.is_binary else (self._scored_numbers(folds, own),)
            )
        return Scored(*map(np.concatenate, zip(*parts, strict=True)))

    def _scored_numbers(self, folds: list[Floats], asked: Flags) -> Floats:
        if self._compiled:
            return self._compiled.scores(folds, asked)
        scores, folded = np.full(asked.shape, np.nan), FoldedPredictions(self._flagged(folds))
        for number in np.flatnonzero(asked.any(axis=0)).tolist():
            (metric, averaging), among = self.criteria[number], np.flatnonzero(asked[:, number])
            scores[among, number] = folded.scores(metric, averaging, among)
        return scores

    def _scored(self, folds: list[Floats], asked: Flags) -> tuple[Floats, Floats]:
        """The two parts of `Scored`. Tuning costs more than scoring, so each model gets only what it is asked for."""
        scores, counts = np.full(asked.shape, np.nan), np.zeros((*asked.shape, 2))
        criteria = self.criteria[: asked.shape[1]]
        tunes = np.array([self._is_tuned and metric.of_counts is not None for metric, _ in criteria])
        if len(models := np.flatnonzero((asked & ~tunes).any(axis=1))):
            flagged = self._flagged(folds if len(models) == len(asked) else [own[models] for own in folds])
            folded = FoldedPredictions(flagged)
            # A search that reads no threshold is cached for every rule alike.
            usual = folded if self.thresholds == self._base_rates else self._at_base_rate(flagged)
            for number in np.flatnonzero(asked.any(axis=0) & ~tunes).tolist():
                (metric, averaging), among = criteria[number], asked[models, number].nonzero()[0]
                place = models[among], number
                scores[place] = folded.scores(metric, averaging, among)
                counts[place] = (folded if metric.uses_threshold else usual).flagged[among]
        tuning, at_once = np.flatnonzero((asked & tunes).any(axis=1)), _TUNED_AT_ONCE // len(self._labels) + 1
        for models in (tuning[start : start + at_once] for start in range(0, len(tuning), at_once)):
            cuts = Cuts(self.test_labels, [own[models] for own in folds])
            for number in np.flatnonzero(asked[models].any(axis=0) & tunes).tolist():
                (metric, averaging), among = criteria[number], np.flatnonzero(asked[models, number])
                best, place = cuts.best(metric, averaging, among), (models[among], number)
                scores[place], counts[place] = (
                    best.scores,
                    np.column_stack([best.flagged - best.found, best.found]),
                )
        return scores, counts / np.bincount(self._labels, minlength=2).clip(min=1)

    def _at_base_rate(self, folds: list[Predictions]) -> FoldedPredictions:
        pairs = zip(folds, self._base_rates, strict=True)
        return FoldedPredictions(
            [Predictions(own.labels, own.probabilities, decide(own.probabilities, at)) for own, at in pairs]
        )

    def fold_scores(self, subset: Subset, point: int, metric: Metric, averaging: str) -> Floats:
        held_out = self.held_out(np.array(subset, dtype=np.int64), point)
        tuned = (
            self.cuts(held_out).threshold(metric, averaging) if self._is_tuned and metric.of_counts else None
        )
        return np.concatenate(
            [metric.scores(fold) for fold in self._flagged([own[None] for own in held_out], tuned)]
        )

    def cuts(self, held_out: list[Floats]) -> Cuts:
        return Cuts(self.test_labels, [own[None] for own in held_out])

    def held_out(self, subset: Ints, point: int, sigmoid: Sigmoid | None = None) -> list[Floats]:
        """One model's probabilities for each fold's test rows. With a sigmoid, they are on the scale that it gives."""
        if sigmoid is None:
            wanted = np.arange(self._points)[None] == point
            return [self._probabilities(fold, subset[None], wanted)[0] for fold in range(len(self.fitters))]
        values = self._decision_values(tuple(subset.tolist()), point)
        return [corrected(sigmoid(own), odds) for own, odds in zip(values, self.odds, strict=True)]

    def rule_of(self, held_out: list[Floats]) -> tuple[float, ...]:
        return self.outcome.rule_of(np.concatenate(held_out), self._labels)

    def _probabilities(self, fold: int, subsets: Ints, wanted: Flags) -> Floats:
        return corrected(self.fitters[fold].probabilities(subsets, wanted), self.odds[fold])

    def _flagged(self, folds: list[Floats], threshold: float | None = None) -> list[Predictions]:
        if self.outcome.levels:
            lines = fitted_lines(np.concatenate(folds, axis=1), self._labels, len(self.outcome.levels))[
                :, None
            ]
            return [
                Predictions(y, own, log_odds_above(own, lines))
                for y, own in zip(self.test_labels, folds, strict=True)
            ]
        if not self.outcome.is_binary:  # no metric that selects reads a mark's interval
            return [Predictions(y, own, own[:, :0]) for y, own in zip(self.test_labels, folds, strict=True)]
        thresholds: list[Any] = self.thresholds if threshold is None else [threshold] * len(folds)
        if self._flags_risks:
            each = probability_at_risk(np.concatenate(folds, axis=1), self._labels, thresholds[0])
            thresholds = [each[:, None]] * len(folds)
        return [
            self._tallied(labels, own, decide(own, at))
            for labels, own, at in zip(self.test_labels, folds, thresholds, strict=True)
        ]

    def _chunks(self, subsets: list[Subset], wanted: Flags) -> Iterator[tuple[int, int]]:
        """Runs of equal-sized subsets, as long as the last chunk's speed allows."""
        cells_before = np.concatenate([[0], wanted.sum(axis=1).cumsum()])
        sizes = np.fromiter(map(len, subsets), dtype=np.int64, count=len(subsets))
        size_ends = np.flatnonzero(np.diff(sizes, append=-1)) + 1
        start = 0
        while start < len(subsets):
            affordable = cells_before.searchsorted(cells_before[start] + self._chunk_cells)
            stop = int(min(affordable, size_ends[size_ends.searchsorted(start, side="right")]))
            began = time.perf_counter()
            yield start, stop
            pace = (cells_before[stop] - cells_before[start]) / (time.perf_counter() - began + 1e-9)
            in_time = pace * _FOLD_SECONDS * len(self.fitters)
            self._chunk_cells = int(np.clip(in_time, self._fewest_cells, self._most_cells))
            start = stop

    def recalibration(self, held_out: list[Floats], own_mean: float) -> Recalibration:
        """For a model of all the rows, with its mean probability for them.

        A fold whose model is far from that one says nothing of it. Naive Bayes breaks down in this way when a fold
        takes a class's only yes.
        """

        gaps = np.abs([own.mean() - own_mean for own in held_out])
        alike = np.flatnonzero(gaps <= gaps.min() + _FAR_APART)
        labels = np.concatenate([self.test_labels[fold] for fold in alike])
        return Recalibration.of(np.concatenate([held_out[fold] for fold in alike]), labels, self._is_linear)

    def final_sigmoid(self, subset: Ints, point: int, own_values: Floats, own_labels: Flags) -> Sigmoid:
        """The sigmoid of a model of all the rows: from held-out values, or its own if those slope the wrong way."""
        held_out = np.concatenate(self._decision_values(tuple(subset.tolist()), point))
        sigmoid = fit_sigmoid(held_out, self._labels, self.balanced)
        return sigmoid if sigmoid.slope > 0 else fit_sigmoid(own_values, own_labels, self.balanced)


def _held_out_values(fitters: Sequence[Fitter], subset: Subset, point: int) -> list[Floats]:
    return [fitter.decision_values(np.array(subset, np.int64), point)[1] for fitter in fitters]
