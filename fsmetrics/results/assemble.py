"""Searches' results become a run: take each winning grid point, pool its predictions and score them."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from fsmetrics import __version__
from fsmetrics.arrays import Floats
from fsmetrics.engine.baselines import (
    OF_REFERENCES,
    RIVALS,
    TUNED_BY,
    is_reference,
    reference_title,
    size_of_small,
)
from fsmetrics.engine.cv.study import OuterFold, Study
from fsmetrics.engine.selection import Winner, winner
from fsmetrics.engine.settings import Settings
from fsmetrics.engine.tasks import Search, SearchResult, reference_search
from fsmetrics.engine.version import library_versions
from fsmetrics.recipe.record import Recipe
from fsmetrics.results.outer_scores import decided_by_fold, evaluated
from fsmetrics.results.record import ClassifierRecord, MetricRecord, RunRecord, UnsearchedRecord
from fsmetrics.results.run import Run, RunArrays
from fsmetrics.scoring.decision_rule import capacity_share
from fsmetrics.scoring.metrics import at_capacity
from fsmetrics.scoring.outcome import Outcome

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
    axes = settings.classifiers, settings.averaging, settings.metrics

    def best(fold: OuterFold, classifier: str, averaging: str, metric: str, selects: bool = True) -> Winner:
        found = searched.results[classifier, fold.repeat, fold.number]
        return winner(found, settings, classifier, metric, averaging, selects)

    def unsearched(fold: OuterFold, model: str, averaging: str, _: str) -> SearchResult:
        if is_reference(model):
            return searched.results[OF_REFERENCES.name, fold.repeat, fold.number][reference_search(model)]
        return best(fold, model, averaging, TUNED_BY, selects=False).result

    def of_model(name: str) -> list[tuple[OuterFold, SearchResult]]:
        return [
            (fold, unsearched(fold, name, how, "")) for fold in searched.folds for how in settings.averaging
        ]

    models = [
        best(fold, *key).described(fold.candidates)
        for repeat, key in product(range(settings.repeats), product(*axes))
        for fold in searched.folds
        if fold.repeat == repeat
    ]
    rivals = {name: _rival(name, of_model(RIVALS[name].classifier.name)) for name in settings.rivals}
    references = {
        name: found
        for name in settings.reference_models
        if (found := _reference(name, of_model(name), settings.outcome))
    }
    parts = {
        "": _pooled(searched, axes, lambda *key: best(*key).result),
        "all_features_": _pooled(searched, axes, lambda *key: best(*key, selects=False).result),  # type: ignore[misc]
    }
    if others := [*(RIVALS[name].classifier.name for name in rivals), *references]:
        pooled = _pooled(searched, (others, settings.averaging, [""]), unsearched)
        parts["unsearched_"] = {name: array[:, :, :, 0] for name, array in pooled.items()}

    base_rate, dataset = np.empty((settings.repeats, len(tested))), study.dataset
    rules = np.empty((*study.inner_folds.shape[:2], *settings.outcome.rule_shape))
    for fold in searched.folds:
        base_rate[fold.repeat, tested.searchsorted(fold.test)] = mean = (
            own := fold.labels[fold.train]
        ).mean()
        rule = settings.outcome.rule_of(np.full(len(own), mean), own)
        rules[fold.repeat, fold.number] = rule or settings.threshold_at(0.5)
    base_rates = base_rate[:, None, None, None].repeat(len(settings.averaging), axis=2)
    at_base_rate = rules[:, None, None, None].repeat(len(settings.averaging), axis=2)
    students, codes = pd.factorize(dataset.students[tested])
    arrays = RunArrays(
        rows=dataset.rows[tested],
        students=students,
        labels=dataset.labels[tested],
        folds=study.outer_folds[:, tested],
        study_rows=dataset.rows,
        inner_folds=study.inner_folds.astype(np.int8),
        base_rate_probabilities=base_rate,
        base_rate_thresholds=rules,
        base_rate_scores=_outer_scores(study, base_rates, at_base_rate)[:, 0, :, 0],
        **{prefix + name: array for prefix, part in parts.items() for name, array in part.items()},
    )
    record = replace(_record(recipe, searched), rivals=rivals, references=references)
    return Run(record, arrays, models, [dataset.student_ids[code] for code in codes])


def figures_under(searched: Searched, flagging: Settings, selects: bool = True) -> Floats:
    """These searches' models under any rule of flagging, with the last three axes of `CauseFigures`."""
    study, axes = searched.study, (flagging.classifiers, flagging.averaging, flagging.metrics)

    def best(fold: OuterFold, classifier: str, averaging: str, metric: str) -> SearchResult:
        found = searched.results[classifier, fold.repeat, fold.number]
        return winner(found, flagging, classifier, metric, averaging, selects).result

    pooled = _pooled(searched, axes, best, flagging)
    flags = decided_by_fold(
        study.settings.outcome,
        pooled["probabilities"],
        pooled["thresholds"],
        study.outer_folds[:, study.tested],
    )
    rates = flags.mean(axis=(0, -1))
    sizes = np.mean(
        [[len(best(fold, *key).columns) for key in product(*axes)] for fold in searched.folds], axis=0
    )
    figures = rates[..., None], sizes.reshape(*rates.shape, 1), pooled["scores"].mean(axis=0)
    return np.concatenate(figures, axis=-1).mean(axis=1)


def _pooled(
    searched: Searched,
    axes: Sequence[Sequence[str]],
    result_of: Callable[..., SearchResult],
    flagging: Settings | None = None,
) -> dict[str, Any]:
    """The outer folds' results side by side, with the repeat's axis and then these."""
    study, shape = searched.study, tuple(map(len, axes))
    repeats, folds = study.inner_folds.shape[:2]
    probabilities = np.empty((repeats, *shape, len(study.tested)))
    thresholds = np.empty((repeats, *shape, folds, *study.settings.outcome.rule_shape))
    risks = np.empty(probabilities.shape, np.float32)
    for fold in searched.folds:
        rows = study.tested.searchsorted(fold.test)
        for place, names in zip(np.ndindex(shape), product(*axes), strict=True):
            result, key = result_of(fold, *names), (fold.repeat, *place)
            probabilities[key][rows], thresholds[key][fold.number] = result.decided(
                flagging or study.settings
            )
            risks[key][rows] = result.risks
    scores = _outer_scores(study, probabilities, thresholds)
    return {"probabilities": probabilities, "risks": risks, "thresholds": thresholds, "scores": scores}


def _rival(name: str, results: list[tuple[OuterFold, SearchResult]]) -> UnsearchedRecord:
    model, sizes = RIVALS[name].classifier, [result.features_used or 0 for _, result in results]
    return UnsearchedRecord(model.title, tuple(map(dict, model.quick_grid)), float(np.mean(sizes)))


def _reference(
    name: str, results: list[tuple[OuterFold, SearchResult]], outcome: Outcome
) -> UnsearchedRecord | None:
    """None for a size that the table's features, its forced ones or its blocks don't give."""
    sizes, size = [len(result.columns) for _, result in results], size_of_small(name)
    if size and max(sizes) != size:
        return None
    kept = Counter(
        fold.candidates.features[n].name for fold, result in results for n in result.columns[:size]
    )
    usual = tuple(feature for feature, _ in kept.most_common(size))
    by_fold = {
        (fold.repeat, fold.number): (fold, result) for fold, result in results if size or name == "lasso"
    }
    subsets = tuple(
        tuple(fold.candidates.features[n].name for n in own.columns) for fold, own in by_fold.values()
    )
    return UnsearchedRecord(reference_title(name, outcome), (), float(np.mean(sizes)), usual, subsets)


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
    return evaluated(
        study.dataset.labels[tested],
        probabilities,
        decided_by_fold(study.settings.outcome, probabilities, thresholds, study.outer_folds[:, tested]),
        study.outer_folds[:, tested],
        settings.averaging,
        [at_capacity(settings.metric(name), share) for name in settings.scored],
    )
