"""Select features on all the data, fit the model that a user takes away, and find what to expect of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from fsmetrics import __version__
from fsmetrics.deployment.expected import GroupReport, Tested, corrected_scores, judges_of, sliced_by
from fsmetrics.deployment.fitted import (
    FinalModel,
    effects_of,
    fit_final_model,
    fit_reference_model,
    portable_form,
)
from fsmetrics.deployment.label_rule import LabelRule
from fsmetrics.deployment.saved import Expected, ModelRecord, SavedModel, Training
from fsmetrics.deployment.summaries import summarise
from fsmetrics.discovery.features.definitions import columns_in
from fsmetrics.discovery.features.fitted import FittedFeatures
from fsmetrics.engine.baselines import is_reference, reference_title, size_of_small
from fsmetrics.engine.cv.study import OuterFold, Study, whole_fold
from fsmetrics.engine.selection import Selected, Winner
from fsmetrics.engine.settings import Settings, of_metrics_alone
from fsmetrics.engine.suiting import models_for
from fsmetrics.engine.tasks import searches_of
from fsmetrics.errors import InputError, counted, joined
from fsmetrics.execution.grouping import expected_seconds
from fsmetrics.recipe.record import Recipe
from fsmetrics.scoring.decision_rule import TUNED
from fsmetrics.tables.findings import Finding, ask
from fsmetrics.tables.options import Learnt
from fsmetrics.tables.reading.table import Table
from fsmetrics.tables.sources import Source
from fsmetrics.workflows.estimate import Estimate, estimate, shape_of
from fsmetrics.workflows.fold_discovery import FoldDiscoverer
from fsmetrics.workflows.refitting import Refitter, refit_count
from fsmetrics.workflows.resources import Resources
from fsmetrics.workflows.study import PreparedStudy, prepare_study
from fsmetrics.workflows.study_data import StudyData, findings_about, read_data


@dataclass(frozen=True)
class PreparedFit:
    """Read, split and checked; nothing is fitted yet."""

    data: StudyData
    settings: Settings
    held_out: PreparedStudy | None
    """A study of the model's one choice, for its expected scores. None if the students can't fill its folds."""
    warnings: list[Finding]
    resamples: int | None

    @property
    def refits(self) -> int:
        """It doesn't depend on the machine, so that a model doesn't."""
        shape = shape_of(self.data, settings := self.settings, 1)
        each = expected_seconds(
            shape, settings, settings.fitted[0], searches_of(settings, settings.fitted[0])
        )
        return refit_count(settings, self.resamples, each)

    @property
    def study(self) -> Study | None:
        return self.held_out.study if self.held_out else None

    def estimate(self, slots: int) -> Estimate:
        """The study's folds, and one of all the rows. A fold's one search for each grid point can't be divided."""
        points = len(self.settings.grid_of(self.settings.fitted[0]))
        shares = [1.0, *([] if self.study is None else (self.study.inner_folds >= 0).mean(axis=2).ravel())]
        shares += [1.0] * (self.refits + (len(self.study.inner_folds[0]) * 2 // 3 if self.study else 0))
        slots = min(slots, points * len(shares))
        return estimate(self.data, self.settings, slots, len(shares), float(np.mean(shares)))


def prepare_fit(recipe: Recipe, data: StudyData) -> PreparedFit:
    # Rivals, evaluation metrics and aims are for comparing many choices.
    recipe = replace(
        recipe, settings=of_metrics_alone(replace(recipe.settings, rivals=(), judges=(), explain=False))
    )
    settings = (recipe := data.mended(recipe)).settings
    settings.check()
    recipe.flagging.check_suits(settings.outcome.is_binary)
    if settings.classifier(name := settings.classifiers[0]) is not models_for(settings.outcome).get(name):
        raise InputError(f"A model of your own classifier '{name}' can't be saved. Name a built-in one.")
    portable_form(name)
    ask(findings_about(data, settings))
    try:
        prepared = prepare_study(recipe, data)
    except InputError as error:
        if settings.split_column or settings.groups or recipe.chosen_from:
            raise
        # A model needs fewer students than a study does. Any other fault stops its own fold too.
        why = f"It has no expected scores, as no students could be held out. {error}"
        return PreparedFit(
            data,
            settings,
            None,
            [*findings_about(data, settings), Finding("note", (), why)],
            recipe.resamples,
        )
    rows, rule, run = len(prepared.data.dataset.rows), prepared.data.dataset.label_rule, recipe.chosen_from
    if run and (run.rows, run.label_rule) != (rows, rule):
        raise InputError(
            f"The run had {counted(run.rows, 'row')} with '{run.label_rule}' as positive, but these data have "
            f"{rows:,} with '{rule}'. Give the run's own data and label, or fit without the run."
        )
    return PreparedFit(prepared.data, settings, prepared, prepared.warnings, recipe.resamples)


def fit_model(recipe: Recipe, resources: Resources) -> SavedModel:
    prepared = prepare_fit(recipe, read_data(recipe, resources.load))
    settings, data, dataset = prepared.settings, prepared.data, prepared.data.dataset
    study, recipe = prepared.study, data.mended(recipe)
    executor, cache = resources.suited_to(settings, prepared.estimate(1).seconds)
    resources.announce(prepared.estimate(executor.slots), prepared.warnings)

    count = 1 + (len(study.places) if study else 0)
    discoverer = (
        FoldDiscoverer(data.log, dataset, cache, resources.watch, count, resources.threads)
        if data.log
        else None
    )
    # Its place comes after the study's, so that all the folds share the workers and one progress bar.
    whole = replace(whole_fold(dataset, settings, discoverer), repeat=settings.repeats)
    folds = list(study.folds(discoverer)) if study else []
    (name,), (metric,), (averaging,) = settings.fitted, settings.metrics, settings.averaging
    reference = settings.only if is_reference(settings.only) else None
    sized = settings.for_rows(len(study.tested if study else dataset.rows))
    refitter, searched = (
        Refitter(sized, dataset, executor, cache, resources.watch),
        folds + [whole] * (not reference),
    )
    winners = refitter.fitted(searched) if searched else []

    if reference:
        model = fit_reference_model(whole, reference, settings)
        small = "Small logistic regression" if settings.outcome.is_binary else "Small linear regression"
        title = small if size_of_small(reference) else reference_title(reference, settings.outcome)
    else:
        model, title = fit_final_model(whole, name, winners[-1], settings), settings.classifier(name).title
    if settings.only:
        chosen = tuple(feature.name for feature in model.features)
        selected = Selected({} if reference else dict(winners[-1].point), chosen, None, ())
    else:
        selected = winners[-1].described(whole.candidates)
    expected = (
        expected_of(recipe, prepared.held_out, folds, winners[: len(folds)]) if prepared.held_out else None
    )
    if model.rule and folds and settings.split_column is None:
        # The inner folds also chose the features, so only the outer ones show the model's real errors.
        numbers = np.concatenate([best.result.probabilities for best in winners[: len(folds)]])
        labels = np.concatenate([fold.labels[fold.test] for fold in folds])
        model = replace(model, rule=settings.outcome.rule_of(numbers, labels))
    discovered = discoverer.fitted[0] if discoverer else None
    training = replace(
        _training(data, model, whole, expected),
        learning_curve=refitter.learning_curve(title, folds, winners) if folds else None,
        refits=refitter.refits(model, whole, prepared.refits)
        if prepared.refits and model.is_linear
        else None,
    )
    record = ModelRecord(
        recipe=_as_learnt(recipe, data, model, discovered),
        label=LabelRule.of(dataset, data.table.frame),
        label_rule=dataset.label_rule,
        rows=len(dataset.labels),
        base_rate=dataset.base_rate,
        classifier_title=title,
        metric=metric,
        metric_title=settings.metric(metric).title,
        averaging=averaging,
        imbalance="none" if reference else settings.imbalance,
        hyperparameters=selected.hyperparameters,
        chosen=selected.features,
        inner_score=selected.inner_score,
        notes=data.tables.without_cells(
            (
                *dataset.notes,
                *map(str, prepared.warnings),
                *(discoverer.warnings if discoverer else ()),
                *_untuned(settings),
            )
        ),
        fsmetrics=__version__,
        training=training,
    )
    return SavedModel.of(model, record, discovered, dataset.columns)


def _untuned(settings: Settings) -> list[str]:
    is_tuned = not is_reference(settings.only) and settings.metric(settings.metrics[0]).uses_threshold
    if settings.threshold != TUNED or is_tuned:
        return []
    return [
        "No threshold was tuned, since this model's metric reads none. To tune one, select by a metric such as F1."
    ]


def _training(data: StudyData, model: FinalModel, whole: OuterFold, expected: Expected | None) -> Training:
    dataset, matrix, summaries, columns = data.dataset, whole.matrix_of(model.features), {}, {}
    for position, feature in enumerate(model.features):
        if feature.column not in summaries:
            is_discovered = feature.column not in dataset.columns
            column = pd.Series(matrix[:, position]) if is_discovered else dataset.columns[feature.column]
            summaries[feature.column], columns[feature.column] = (
                summarise(column, feature.kind, dataset.students),
                column,
            )
    return Training(
        students=len(dataset.student_ids),
        summaries=summaries,
        effects=effects_of(model, matrix),
        expected=expected,
        participants=data.participants(pd.DataFrame(columns), expected.rows if expected else 0),
    )


def _as_learnt(
    recipe: Recipe, data: StudyData, model: FinalModel, discovered: FittedFeatures | None
) -> Recipe:
    """With what reading showed of the columns that the model needs. Others are free to change."""
    used = {feature.column for feature in model.features}
    categories = {feature.column for feature in model.features if feature.kind == "level"}
    if discovered is not None:
        definitions = [item.definition for item in discovered.features if item.name in used]
        used |= {name for definition in definitions for name in columns_in(definition)}
        used |= set(filter(None, (discovered.time, discovered.timing.start, discovered.timing.until)))
        used -= {discovered.student, *discovered.outcome_keys}

    def learnt_from(source: Source, table: Table) -> Source:
        learnt, label = table.reading.learnt or Learnt(), recipe.roles.label
        kinds = {name: kind for name, kind in learnt.kinds.items() if name in used - {label}}
        words = [name for name in kinds if name in categories and kinds[name] == "category"]
        learnt = replace(
            learnt,
            kinds=kinds,
            offsets={},
            units={
                name: unit for name, unit in learnt.units.items() if name in kinds or (name == label and unit)
            },
            levels={name: tuple(sorted(data.dataset.columns[name].dropna().unique())) for name in words},
        )
        return replace(source, reading=replace(table.reading, learnt=learnt))

    return recipe.with_sources(map(learnt_from, recipe.sources, data.tables.all)).shareable()


def expected_of(
    recipe: Recipe, prepared: PreparedStudy, folds: Sequence[OuterFold], winners: Sequence[Winner]
) -> Expected:
    settings, study = recipe.settings, prepared.study
    dataset, rows = study.dataset, study.tested
    outcome, probabilities = settings.outcome, np.empty((settings.repeats, len(rows)))
    thresholds = np.empty((*probabilities.shape, *outcome.rule_shape))
    for fold, best in zip(folds, winners, strict=True):
        place = fold.repeat, rows.searchsorted(fold.test)
        probabilities[place], thresholds[place] = best.result.risks, best.result.risk_threshold(settings)
    predicted = np.array(
        list(map(recipe.flagging.flags if outcome.is_binary else outcome.decide, probabilities, thresholds))
    )
    labels, students = dataset.labels[rows], pd.factorize(dataset.students[rows])[0]
    tested = Tested(
        labels,
        students,
        probabilities,
        predicted,
        study.outer_folds[:, rows],
        settings.averaging[0],
        judges_of(settings),
    )
    scores, rate, chosen = tested.scores, float(predicted.mean()) * outcome.is_binary, recipe.chosen_from
    if chosen is not None:
        scores = corrected_scores(tested, chosen, not recipe.flagging, float(labels.mean()), rate, outcome)
    groups = map(GroupReport.of, sliced_by(tested, prepared.groupings, settings.window, settings.seed))
    held_out = _held_out(settings, len(folds) // settings.repeats)
    return Expected(
        scores, rate, len(rows), held_out, chosen.models if chosen else None, tuple(groups), tested.validation
    )


def _held_out(settings: Settings, folds: int) -> str:
    if (column := settings.split_column) is None:
        what = f"each of {folds} folds of students in turn"
    elif settings.test_on:
        what = f"the rows whose '{column}' is {joined(settings.test_on[column], 'or')}"
    else:
        what = f"each value of '{column}' in turn"
    return what if settings.repeats == 1 else f"{what}, {settings.repeats} times over"
