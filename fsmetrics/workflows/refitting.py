"""Fit one choice of model again, selection and all: to parts of its training sets, and to resamples of its students."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pandas as pd

from fsmetrics.arrays import Floats, Ints
from fsmetrics.deployment.equation import Refits, coefficients, probe_rows
from fsmetrics.deployment.fitted import FinalModel
from fsmetrics.engine.baselines import is_reference, size_of_small
from fsmetrics.engine.cv.study import OuterFold
from fsmetrics.engine.models.portable import LINEAR_FORMS, RIDGE
from fsmetrics.engine.selection import Winner, winner
from fsmetrics.engine.settings import Settings
from fsmetrics.engine.tasks import reference_search
from fsmetrics.execution.executors import Executor
from fsmetrics.execution.progress import Watch
from fsmetrics.execution.searching import Cache, Execution
from fsmetrics.results.learning_curve import LearningCurve
from fsmetrics.scoring.resampled import NORMAL_95, Resampled, macro_scores, student_draws
from fsmetrics.scoring.score import Score
from fsmetrics.tables.dataset import Dataset

FEWEST_REFITS, USUAL_REFITS, _REFITTING_SECONDS = 40, 200, 60
SMALLER_SHARES = (0.125, 0.25, 0.5)
_FEWEST_OF_A_CLASS, _DRAWS = 12, 100


def refit_count(settings: Settings, asked: int | None, seconds_each: float) -> int:
    """None are made of a model without an equation."""
    if is_reference(only := settings.only):
        is_linear = only in ("ridge", "lasso") or bool(size_of_small(str(only)))
    else:
        is_linear = settings.classifier(settings.fitted[0]).portable in (*LINEAR_FORMS, RIDGE)
    usual = min(USUAL_REFITS, max(FEWEST_REFITS, round(_REFITTING_SECONDS / seconds_each)))
    return (usual if asked is None else asked) * is_linear


@dataclass(frozen=True)
class Refitter:
    settings: Settings
    """Of the one choice."""
    dataset: Dataset
    executor: Executor
    cache: Cache | None
    watch: Watch

    def fitted(self, folds: Sequence[OuterFold], stage: str = "") -> list[Winner]:
        settings = self.settings
        (name,), (metric,), (averaging,) = settings.fitted, settings.metrics, settings.averaging
        execution = Execution(settings, folds, self.executor, self.cache)
        execution.run(lambda progress: self.watch(replace(progress, stage=stage or progress.stage)))
        found = (execution.results[name, fold.repeat, fold.number] for fold in folds)
        if is_reference(settings.only):
            return [Winner({}, own[reference_search(str(settings.only))]) for own in found]
        return [
            winner(own, settings, name, metric, averaging, selects=settings.only is None) for own in found
        ]

    def refits(self, model: FinalModel, whole: OuterFold, count: int) -> Refits | None:
        """A student who is drawn twice stays in one inner fold. A resample that a fold can't be fitted in is
        passed over."""
        features, rows = whole.candidates.features, len(whole.labels)
        places = [features.index(feature) for feature in model.features]
        probes = np.tile(np.nanmean(matrix := whole.matrix_of(features), axis=0), (len(places) + 1, 1))
        probes[:, places] = probe_rows(model)
        matrix = np.vstack([matrix, probes])
        probed = replace(whole, matrix_of=lambda _: matrix, test=np.arange(rows, len(matrix)))
        draws = (
            np.arange(rows).repeat(own) for own in student_draws(self.dataset.students, self.settings.seed)
        )
        resampled = (_on_rows(probed, drawn, number) for number, drawn in enumerate(islice(draws, 2 * count)))
        if len(folds := list(islice(filter(self._can_be_fitted, resampled), count))) < count:
            return None
        found = [
            own.result
            for own in replace(self, cache=None).fitted(folds, "Resampling students for the equation")
        ]
        lines = [coefficients(model, self.settings.outcome, own.risks, own.rule) for own in found]
        return Refits.of(
            np.array(lines), np.abs(np.array(lines)[:, -len(places) :] * model.scaling.scales) > 1e-9
        )

    def learning_curve(
        self, title: str, folds: Sequence[OuterFold], whole: Sequence[Winner] = ()
    ) -> LearningCurve | None:
        """From the first repeat. `whole` spares fitting those folds again. None if half the students are too few."""
        folds = [fold for fold in folds if fold.repeat == 0]
        parts = [
            [self._part(fold, share, number) for fold in folds]
            for number, share in enumerate(SMALLER_SHARES, 1)
        ]
        if not (
            parts := [
                own for own in parts if all(self._can_be_fitted(fold, _FEWEST_OF_A_CLASS) for fold in own)
            ]
        ):
            return None
        asked = [fold for own in parts for fold in own] + ([] if whole else folds)
        found = [
            *self.fitted(asked, "Training on fewer students, for the learning curve"),
            *whole[: len(folds)],
        ]
        qualities = self._qualities(
            folds, [found[start : start + len(folds)] for start in range(0, len(found), len(folds))]
        )
        if not np.isfinite(qualities[:, 0]).all():
            return None
        students = (
            np.mean([len(np.unique(self.dataset.students[f.train])) for f in own]) for own in (*parts, folds)
        )
        scores = tuple(map(_with_interval, qualities))
        return LearningCurve(
            title, tuple(map(round, students)), scores, _with_interval(qualities[-1] - qualities[-2])
        )

    def _qualities(self, folds: Sequence[OuterFold], sizes: Sequence[Sequence[Winner]]) -> Floats:
        """Sizes by draws, with the rows as they are first."""
        outcome, tested = self.settings.outcome, np.concatenate([fold.test for fold in folds])
        copies = np.column_stack(
            [np.ones(len(tested)), *islice(student_draws(self.dataset.students[tested], 0), _DRAWS)]
        )
        parts, ends = [], np.cumsum([len(fold.test) for fold in folds])
        for fold, own, winners in zip(
            folds, np.split(copies, ends[:-1]), zip(*sizes, strict=True), strict=True
        ):
            numbers = np.array([best.result.risks for best in winners])
            decided = np.array(
                [outcome.decide(best.result.risks, np.array(best.result.rule or 0.5)) for best in winners]
            )
            parts.append(Resampled(fold.labels[fold.test], numbers, decided, own))
        return macro_scores(parts, outcome.metrics[outcome.quality])

    def _part(self, fold: OuterFold, share: float, number: int) -> OuterFold:
        """The same share of each inner fold's students of each class. A smaller part lies within a larger."""
        students = self.dataset.students[fold.train]
        _, first, student_of_row = np.unique(students, return_index=True, return_inverse=True)
        order = pd.Series(np.random.default_rng(fold.seed).random(len(first)))
        places = order.groupby([fold.inner_folds[first], self.dataset.classes[fold.train][first]]).rank(
            pct=True
        )
        return _on_rows(
            fold, np.flatnonzero(places.to_numpy()[student_of_row] <= share), self.settings.repeats + number
        )

    def _can_be_fitted(self, fold: OuterFold, fewest: int = 2) -> bool:
        classes = self.dataset.classes[fold.train]
        sides = [fold.inner_folds[side] for side in (classes, ~classes)]
        has_every_fold = len(np.unique(fold.inner_folds)) == fold.inner_folds.max(initial=0) + 1
        has_levels = len(np.unique(fold.labels[fold.train])) >= len(self.settings.outcome.levels)
        return has_every_fold and has_levels and all(len(own) >= fewest and np.ptp(own) for own in sides)


def _on_rows(fold: OuterFold, positions: Ints, repeat: int) -> OuterFold:
    return replace(fold, repeat=repeat, train=fold.train[positions], inner_folds=fold.inner_folds[positions])


def _with_interval(values: Floats) -> Score:
    """The variance is doubled, for the choice of folds and of the students trained on."""
    margin = NORMAL_95 * float(np.sqrt(2 * np.nanvar(values[1:])))
    return Score(float(values[0]), float(values[0] - margin), float(values[0] + margin))
