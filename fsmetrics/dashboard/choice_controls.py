"""The controls for one choice of model, which start at the recommended one."""

from fsmetrics.dashboard.controls import metric_choice
from fsmetrics.dashboard.filters import choice
from fsmetrics.dashboard.glossary import METHOD_TERMS
from fsmetrics.dashboard.loading import kept
from fsmetrics.dashboard.results import ShownRun
from fsmetrics.dashboard.state import workspace
from fsmetrics.reporting.views.choice import usual_choice


def choice_of_model(shown: ShownRun) -> tuple[int, ...]:
    """Its place along the run's classifiers, averagings and metrics."""
    run = shown.run
    axes = run.classifiers, run.averagings, run.metrics
    usual = kept(lambda: usual_choice(run), "usual choice", workspace().name, shown.id, run.spec)
    classifier, averaging, metric = (names[place] for names, place in zip(axes, usual, strict=True))
    metric = metric_choice(run, usual=metric)
    classifier = choice("Classifier", run.classifiers, run.titles.__getitem__, "model-classifier", classifier)
    averaging = choice(
        "Averaging", run.averagings, str, "model-averaging", averaging, METHOD_TERMS["averaging"]
    )
    return tuple(names.index(name) for names, name in zip(axes, (classifier, averaging, metric), strict=True))
