"""Inner cross-validation: the scores that a search chooses by."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from fsmetrics.arrays import Flags, Floats, Ints
from fsmetrics.engine.backends import make_fitter, predictions_type
from fsmetrics.engine.classifiers import Classifier
from fsmetrics.engine.cv.folds import derived_seed
from fsmetrics.engine.models.calibration import (
    Recalibration,
    Sigmoid,
    corrected,
    correction_odds,
    fit_sigmoid,
)
from fsmetrics.engine.search.protocol import SearchSpace, Subset
from fsmetrics.engine.settings import Settings
from fsmetrics.kernels.protocol import GridPoint
from fsmetrics.kernels.split import Split
from fsmetrics.scoring.averaging import FoldedPredictions
from fsmetrics.scoring.decision_rule import decide
from fsmetrics.scoring.metrics import Metric
from fsmetrics.scoring.predictions import Predictions

_FAR_APART = 0.25
_FOLD_SECONDS = 0.3
"""For one inner fold's part of a chunk. Progress and cancelling are heard between these."""
_CHUNK_PREDICTIONS = 400_000
_MOST_CHUNK_PREDICTIONS = 3_000_000
_CELLS_THAT_SHARE_WORK = 80
"""Even a tall table gets chunks of this length if it can: siblings share SMOTE's neighbour search."""


@dataclass(frozen=True)
class TrainingSet:
    """The rows that a model is selected on, with their inner folds. Numbers are raw, and may be missing."""

    matrix: Floats
    labels: Flags
    inner_folds: Ints
    space: SearchSpace
    seed: int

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
        self.criteria, self._tallied = criteria, predictions_type(backend)
        tests, matrix, labels = training.inner_tests(), training.matrix, training.labels
        splits = [
            Split.prepare(
                matrix[~test], labels[~test], matrix[test], imbalance, derived_seed(training.seed, fold)
            )
            for fold, test in enumerate(tests)
        ]
        self.balanced = splits[0].balances_sigmoid
        self.fitters = [make_fitter(backend, classifier, grid, split) for split in splits]
        self.odds = [correction_odds(split, classifier.needs_sigmoid) for split in splits]
        self.thresholds = [settings.threshold_at(split.labels.mean()) for split in splits]
        self.test_labels = [labels[test] for test in tests]
        self.fits, self._points = 0, len(grid)
        for_sharing = min(_CELLS_THAT_SHARE_WORK, _MOST_CHUNK_PREDICTIONS // len(labels))
        self._chunk_cells, self._most_cells = 1, max(1, for_sharing, _CHUNK_PREDICTIONS // len(labels))

    def score(self, subsets: list[Subset], wanted: Flags, tick: Callable[[float], None]) -> Floats:
        """A row of scores for each wanted pair of a subset and a grid point. `tick` hears the share done."""
        scores = []
        for start, stop in self._chunks(subsets, wanted):
            batch = np.fromiter(chain(*subsets[start:stop]), np.int64).reshape(stop - start, -1)
            folds: list[Predictions] = []
            for fold in range(len(self.fitters)):
                tick((start + len(batch) * fold / len(self.fitters)) / len(subsets))
                folds.append(self._predictions(fold, batch, wanted[start:stop]))
                self.fits += len(folds[-1].probabilities)
            folded = FoldedPredictions.from_folds(folds)
            scores.append(np.column_stack([folded.scores(*criterion) for criterion in self.criteria]))
        return np.concatenate(scores)

    def fold_scores(self, subset: Subset, point: int, metric: Metric) -> Floats:
        model = np.array([subset], dtype=np.int64), np.arange(self._points)[None] == point
        return np.concatenate([metric.scores(self._predictions(n, *model)) for n in range(len(self.fitters))])

    def _predictions(self, fold: int, subsets: Ints, wanted: Flags) -> Predictions:
        probabilities = corrected(self.fitters[fold].probabilities(subsets, wanted), self.odds[fold])
        return self._tallied(
            self.test_labels[fold], probabilities, decide(probabilities, self.thresholds[fold])
        )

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
            self._chunk_cells = int(np.clip(pace * _FOLD_SECONDS * len(self.fitters), 1, self._most_cells))
            start = stop

    def recalibration(
        self, subset: Ints, point: int, sigmoid: Sigmoid | None, own_mean: float
    ) -> Recalibration:
        """For a model of all the rows, with its sigmoid and its mean probability for them.

        A fold whose model is far from that one says nothing of it. Naive Bayes breaks down in this way when a fold
        takes a class's only yes.
        """
        wanted = np.arange(self._points)[None] == point
        held_out = [
            corrected(
                sigmoid(fitter.decision_values(subset, point)[1])
                if sigmoid
                else fitter.probabilities(subset[None], wanted)[0],
                odds,
            )
            for fitter, odds in zip(self.fitters, self.odds, strict=True)
        ]
        gaps = np.abs([own.mean() - own_mean for own in held_out])
        alike = np.flatnonzero(gaps <= gaps.min() + _FAR_APART)
        labels = np.concatenate([self.test_labels[fold] for fold in alike])
        return Recalibration.of(np.concatenate([held_out[fold] for fold in alike]), labels)

    def final_sigmoid(self, subset: Ints, point: int, own_values: Floats, own_labels: Flags) -> Sigmoid:
        """The sigmoid of a model of all the rows: from held-out values, or its own if those slope the wrong way."""
        held_out = np.concatenate([fitter.decision_values(subset, point)[1] for fitter in self.fitters])
        sigmoid = fit_sigmoid(held_out, np.concatenate(self.test_labels), self.balanced)
        return sigmoid if sigmoid.slope > 0 else fit_sigmoid(own_values, own_labels, self.balanced)
