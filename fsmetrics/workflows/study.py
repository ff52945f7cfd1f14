"""A study, from its sources to its run."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from fsmetrics.engine.cv.study import OuterFold, Study
from fsmetrics.engine.settings import of_metrics_alone
from fsmetrics.errors import InputError
from fsmetrics.execution.progress import Progress
from fsmetrics.execution.searching import Execution
from fsmetrics.recipe.record import Recipe
from fsmetrics.results.assemble import Searched, assemble
from fsmetrics.results.baseline_models import tuning_metric
from fsmetrics.results.learning_curve import LearningCurve
from fsmetrics.results.recommendation.aims import check_aim
from fsmetrics.results.recommendation.decision import decision_of
from fsmetrics.results.recommendation.leaderboard import ACCURATE, ALL_ROUND
from fsmetrics.results.run import Run, with_causes
from fsmetrics.results.uncertainty.bootstrap import is_quick, with_bootstrap
from fsmetrics.storage.run_file import run_bytes
from fsmetrics.tables.findings import Finding, ask
from fsmetrics.tables.grouping import Grouping
from fsmetrics.tables.sources import Load
from fsmetrics.workflows.causes import cause_figures
from fsmetrics.workflows.estimate import Estimate, estimate
from fsmetrics.workflows.fold_discovery import OPTIMISM_NOTE, FoldDiscoverer
from fsmetrics.workflows.from_run import ModelChoice, one_choice
from fsmetrics.workflows.groups import study_groupings, with_groupings
from fsmetrics.workflows.memory import return_freed_memory
from fsmetrics.workflows.refitting import Refitter
from fsmetrics.workflows.resources import Resources
from fsmetrics.workflows.splitting import splitter_for, without_split_column
from fsmetrics.workflows.study_data import StudyData, findings_about, read_data


@dataclass(frozen=True)
class PreparedStudy:
    """Read, split and checked; nothing is fitted yet."""

    data: StudyData
    study: Study
    warnings: list[Finding]
    groupings: list[Grouping]

    def estimate(self, slots: int) -> Estimate:
        training = (self.study.inner_folds >= 0).mean()
        return estimate(
            self.data, self.study.settings, slots, len(self.study.places), float(training), is_study=True
        )


def prepare_study(recipe: Recipe, data: StudyData) -> PreparedStudy:
    check_aim(recipe := data.mended(recipe))
    data = without_split_column(data, recipe.settings)
    ask(findings := findings_about(data, recipe.settings))
    study = Study(data.dataset, recipe.settings, splitter_for(data, recipe.settings))
    return PreparedStudy(data, study, findings, study_groupings(data, study))


def run_study(recipe: Recipe, resources: Resources) -> Run:
    prepared = prepare_study(recipe, read_data(recipe, resources.load))
    data, study, watch, save = prepared.data, prepared.study, resources.watch, resources.save_partial
    recipe = data.mended(recipe)
    executor, cache = resources.suited_to(recipe.settings, prepared.estimate(1).seconds)
    resources.announce(prepared.estimate(executor.slots), prepared.warnings)

    discoverer = (
        FoldDiscoverer(data.log, data.dataset, cache, watch, len(study.places), resources.threads)
        if data.log
        else None
    )
    folds = []
    for fold in study.folds(discoverer):
        folds.append(fold)
        if discoverer is None:
            watch(Progress("Preparing the folds"))
    notes = [*map(str, prepared.warnings), *([*discoverer.warnings, OPTIMISM_NOTE] if discoverer else [])]
    descriptions = discoverer.descriptions if discoverer else {}
    execution = Execution(recipe.settings.for_rows(len(study.tested)), folds, executor, cache)

    def run_of(**finished: Any) -> Run:
        searched = Searched(
            study, folds, execution.results, *execution.effort, notes, descriptions, data.attrition
        )
        run = assemble(recipe.with_settings(**finished), searched)
        return replace(
            run, record=replace(run.record, notes=data.tables.without_cells(dict.fromkeys(run.record.notes)))
        )

    def save_so_far(classifiers: list[str]) -> None:
        if save is not None:
            aim = recipe.settings.aim.replace(ACCURATE, ALL_ROUND)
            save(run_bytes(run_of(classifiers=tuple(classifiers), rivals=(), references=False, aim=aim)))

    execution.run(watch, save and save_so_far, resources.meanwhile)
    run = run_of()
    execution.results.clear()  # as large as the run
    return_freed_memory()
    if save is not None and (recipe.settings.explain or not is_quick(run)):
        save(run_bytes(run))
    run = with_bootstrap(
        run, lambda share: watch(Progress("Resampling students for the intervals", share)), resources.threads
    )
    run = with_groupings(run, prepared.groupings, watch, resources.threads)
    return_freed_memory()
    if recipe.settings.references:
        curve = _learning_curve(
            run, recipe, folds, Refitter(recipe.settings, data.dataset, executor, cache, watch)
        )
        participants = data.participants(data.dataset.columns, run.tested_rows)
        run = replace(run, record=replace(run.record, participants=participants, learning_curve=curve))
        return_freed_memory()
    return (
        with_causes(run, cause_figures(study, folds, executor, cache, watch))
        if recipe.settings.explain
        else run
    )


def _learning_curve(
    run: Run, recipe: Recipe, folds: list[OuterFold], refitter: Refitter
) -> LearningCurve | None:
    if (found := decision_of(run).recommended) is None:
        return None
    one = one_choice(recipe, ModelChoice(*found.row[:3]), tuning_metric(run)).settings
    one = of_metrics_alone(replace(one, rivals=(), explain=False)).for_rows(run.tested_rows)
    return replace(refitter, settings=one).learning_curve(found.row.title, folds)


def studies_by_day(recipe: Recipe, times: Sequence[str], load: Load) -> list[Recipe]:
    """Every day is checked here, so that a wrong one is refused before any is fitted."""
    days = list(map(recipe.on_day, times))
    for time, day in zip(times, days, strict=True):
        try:
            prepare_study(day, read_data(day, load))
        except InputError as error:
            raise InputError(f"As of {time}: {error}") from error
    return days
