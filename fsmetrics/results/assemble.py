"""Searches' results become a run: take each winning grid point, pool its predictions and score them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import TypeAlias

import numpy as np
import pandas as pd

from fsmetrics import __version__
from fsmetrics.arrays import Floats
from fsmetrics.engine.baselines import RIVALS, TUNED_BY
from fsmetrics.engine.cv.study import OuterFold, Study
from fsmetrics.engine.selection import winner
from fsmetrics.engine.tasks import Search, SearchResult
from fsmetrics.engine.version import library_versions
from fsmetrics.recipe.record import Recipe
from fsmetrics.results.baseline_models import base_rate_thresholds
from fsmetrics.results.outer_scores import flags_by_fold, judged
from fsmetrics.results.record import ClassifierRecord, MetricRecord, RivalRecord, RunRecord
from fsmetrics.results.run import Run, RunArrays
from fsmetrics.scoring.decision_rule import capacity_share
from fsmetrics.scoring.metrics import at_capacity

SearchResults: TypeAlias = Mapping[tuple[str, int, int], Mapping[Search, SearchResult]]
"""By classifier, repeat and outer fold."""


@dataclass(frozen=True)
class Searched:
    """A study's folds, and what their searches have found so far."""

    study: Study
    folds: Sequence[OuterFold]
    results: SearchResults
    fits_computed: int
    compute_seconds: float
    notes: Sequence[str] = ()
    descriptions: Mapping[str, str] = field(default_factory=dict)
    """The sentence of each discovered feature."""
    attrition: Sequence[str] = ()


def assemble(recipe: Recipe, searched: Searched) -> Run:
    """A run of the recipe's classifiers, which may be fewer than the study's."""
    study, settings, tested = searched.study, recipe.settings, searched.study.tested
    axes = (range(settings.repeats), settings.classifiers, settings.averaging, settings.metrics)
    shape = tuple(map(len, axes))
    probabilities = np.empty((2, *shape, len(tested)))
    thresholds = np.empty((2, *shape, study.inner_folds.shape[1]))
    base_rate, models = np.empty((settings.repeats, len(tested))), []
    for fold in searched.folds:
        base_rate[fold.repeat, tested.searchsorted(fold.test)] = fold.labels[fold.train].mean()
    for key, (repeat, classifier, averaging, metric) in zip(np.ndindex(shape), product(*axes), strict=True):
        for fold in (fold for fold in searched.folds if fold.repeat == repeat):
            found, rows = searched.results[classifier, repeat, fold.number], tested.searchsorted(fold.test)
            for side, selects in enumerate((True, False)):
                best = winner(found, settings, classifier, metric, averaging, selects)
                probabilities[side][key][rows] = best.result.probabilities
                thresholds[side][key][fold.number] = best.result.threshold
                if selects:
                    models.append(best.described(fold.candidates))
    base_rates = np.broadcast_to(base_rate[:, None, None, None], (shape[0], 1, shape[2], 1, len(tested)))
    dataset = study.dataset
    students, codes = pd.factorize(dataset.students[tested])
    arrays = RunArrays(
        rows=dataset.rows[tested],
        students=students,
        labels=dataset.labels[tested],
        folds=study.outer_folds[:, tested],
        study_rows=dataset.rows,
        inner_folds=study.inner_folds.astype(np.int8),
        probabilities=probabilities[0],
        thresholds=thresholds[0],
        scores=_outer_scores(study, probabilities[0], thresholds[0]),
        all_features_probabilities=probabilities[1],
        all_features_thresholds=thresholds[1],
        all_features_scores=_outer_scores(study, probabilities[1], thresholds[1]),
        base_rate_probabilities=base_rate,
        base_rate_scores=_outer_scores(
            study, base_rates, base_rate_thresholds(settings, thresholds[0, :, :1, :, :1])
        )[:, 0, :, 0],
    )
    record = _record(recipe, searched)
    if settings.rivals:
        record, arrays = _with_rivals(record, arrays, searched)
    return Run(record, arrays, models, [dataset.student_ids[code] for code in codes])


def _with_rivals(record: RunRecord, arrays: RunArrays, searched: Searched) -> tuple[RunRecord, RunArrays]:
    study, settings, described = searched.study, searched.study.settings, {}
    shape = (settings.repeats, len(settings.rivals), len(settings.averaging), 1, len(study.tested))
    probabilities, thresholds = np.empty(shape), np.empty((*shape[:-1], arrays.thresholds.shape[-1]))
    for number, name in enumerate(settings.rivals):
        model, sizes = RIVALS[name].classifier, []
        for fold, (position, averaging) in product(searched.folds, enumerate(settings.averaging)):
            found = searched.results[model.name, fold.repeat, fold.number]
            best = winner(found, settings, model.name, TUNED_BY, averaging, selects=False).result
            key = fold.repeat, number, position, 0
            probabilities[key][study.tested.searchsorted(fold.test)] = best.probabilities
            thresholds[key][fold.number] = best.threshold
            sizes.append(best.features_used or 0)
        described[name] = RivalRecord(model.title, tuple(map(dict, model.quick_grid)), float(np.mean(sizes)))
    return replace(record, rivals=described), replace(
        arrays,
        rival_probabilities=probabilities[:, :, :, 0],
        rival_thresholds=thresholds[:, :, :, 0],
        rival_scores=_outer_scores(study, probabilities, thresholds)[:, :, :, 0],
    )


def _record(recipe: Recipe, searched: Searched) -> RunRecord:
    settings, study, dataset = recipe.settings, searched.study, searched.study.dataset
    offered = (dataset.features, *(fold.candidates.features for fold in searched.folds))
    return RunRecord(
        recipe=recipe.shareable(),
        classifiers={
            item.name: ClassifierRecord(
                item.title,
                tuple(map(dict, settings.grid_of(item.name))),
                item.name in settings.own_classifiers,
            )
            for item in map(settings.classifier, settings.classifiers)
        },
        metrics={
            item.name: MetricRecord(item.title, item.lower_is_better, item.name in settings.own_metrics)
            for item in map(settings.metric, settings.scored)
        },
        label_rule=dataset.label_rule,
        rows=len(dataset.labels),
        students=len(dataset.student_ids),
        features=tuple(dict.fromkeys(feature.name for features in offered for feature in features)),
        descriptions=dict(searched.descriptions),
        base_rate=float(dataset.labels[study.tested].mean()),
        notes=(*dataset.notes, *searched.notes, *study.notes),
        fits_requested=sum(
            result.fits_requested
            for (classifier, *_), found in searched.results.items()
            if classifier in settings.classifiers
            for result in found.values()
        ),
        fits_computed=searched.fits_computed,
        compute_seconds=searched.compute_seconds,
        attrition=tuple(searched.attrition),
        software={"fsmetrics": __version__, **library_versions()},
        binary_features=dataset.binary_features,
        split_method=study.splitter.method,
        fold_names=tuple(study.splitter.fold_names),
    )


def _outer_scores(study: Study, probabilities: Floats, thresholds: Floats) -> Floats:
    settings, tested = study.settings, study.tested
    share = capacity_share(settings.capacity, len(tested))
    return judged(
        study.dataset.labels[tested],
        probabilities,
        flags_by_fold(probabilities, thresholds, study.outer_folds[:, tested]),
        study.outer_folds[:, tested],
        settings.averaging,
        [at_capacity(settings.metric(name), share) for name in settings.scored],
    )
