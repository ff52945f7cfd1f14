"""Select features on all the data, and fit the model that a user takes away."""

from dataclasses import replace

from fsmetrics import __version__
from fsmetrics.engine.choosing import winner
from fsmetrics.engine.model import fit_final_model, portable_form
from fsmetrics.engine.settings import Settings
from fsmetrics.engine.spec import StudySpec
from fsmetrics.engine.study import whole_fold
from fsmetrics.errors import InputError
from fsmetrics.execution.searching import Execution
from fsmetrics.results.model import ModelRecord, SavedModel
from fsmetrics.tables.checks import data_warnings
from fsmetrics.workflows.estimate import Estimate, estimate
from fsmetrics.workflows.fold_discovery import FoldDiscoverer
from fsmetrics.workflows.resources import Resources
from fsmetrics.workflows.splitting import without_split_column
from fsmetrics.workflows.study_data import StudyData, read_data


def estimate_fit(data: StudyData, settings: Settings, slots: int) -> Estimate:
    """A model has one fold, of all the rows. Its one search for each grid point can't be divided further."""
    points = len(settings.grid_of(settings.classifiers[0]))
    return estimate(data, settings, min(slots, points), folds=1, training_share=1)


def fit_model(spec: StudySpec, resources: Resources) -> SavedModel:
    settings = spec.settings
    if len(settings.classifiers + settings.metrics + settings.averaging) > 3:
        raise InputError("A model has one classifier, one metric and one averaging. Name one of each.")
    (classifier,), (metric,), (averaging,) = settings.classifiers, settings.metrics, settings.averaging
    portable_form(classifier)
    data = without_split_column(read_data(spec, resources.load), settings)
    dataset, warnings = data.dataset, data_warnings(data.table, data.dataset)
    executor, cache = resources.suited_to(settings, estimate_fit(data, settings, 1).seconds)
    resources.announce(estimate_fit(data, settings, executor.slots), warnings)

    discoverer = (
        FoldDiscoverer(data.log, dataset, cache, resources.watch, 1, resources.threads) if data.log else None
    )
    fold = whole_fold(dataset, settings, discoverer)
    execution = Execution(settings, [fold], executor, cache)
    execution.run(resources.watch)
    best = winner(execution.results[classifier, 0, 0], settings, classifier, metric, averaging)
    selected = best.described(fold.candidates)
    record = ModelRecord(
        label_rule=dataset.label_rule,
        rows=len(dataset.labels),
        base_rate=dataset.base_rate,
        classifier_title=settings.classifier(classifier).title,
        metric=metric,
        metric_title=settings.metric(metric).title,
        averaging=averaging,
        imbalance=settings.imbalance,
        hyperparameters=selected.hyperparameters,
        chosen=selected.features,
        inner_score=selected.inner_score,
        notes=(*dataset.notes, *warnings, *(discoverer.warnings if discoverer else ())),
        fsmetrics=__version__,
        legacy_reading=data.table.is_legacy,
    )
    model = fit_final_model(fold, classifier, best.point, best.result.columns, settings.imbalance)
    trained_on = replace(data.table, frame=dataset.columns)  # With its levels as pooled
    return SavedModel.of(model, record, discoverer.fitted[0] if discoverer else None, trained_on)
