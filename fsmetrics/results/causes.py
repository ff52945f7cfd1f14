"""From a plain model to a metric's result, one cause at a time. Each stage is a model that was fitted and tested."""

from typing import NamedTuple

import numpy as np

from fsmetrics.engine.settings import CAUSE_RULES
from fsmetrics.results.run import Run
from fsmetrics.scoring.decision_rule import AT_BASE_RATE, own_base_rate


class Stages(NamedTuple):
    """One quantity, as a mean over the classifiers that were asked for."""

    start: float
    """All features, no resampling, and a threshold of 0.5."""
    features: float
    """With the features that the metric selects under the rule, still flagged at 0.5."""
    threshold: float
    """Flagged under that rule too."""
    resampling: float
    """Selected and flagged under it with SMOTE."""

    @property
    def changes(self) -> dict[str, float]:
        return dict(zip(self._fields[1:], np.diff(self).tolist(), strict=True))


def usual_rule(run: Run) -> str | float:
    """The run's own or, if that was not tried, the base rate. SMOTE's base rate is one half."""
    settings = run.recipe.settings
    if settings.threshold == AT_BASE_RATE and own_base_rate(settings.imbalance, 0) == 0.5:
        return 0.5
    return settings.threshold if settings.threshold in CAUSE_RULES else AT_BASE_RATE


def stages(run: Run, metric: str, rule: str | float, quantity: str, classifier: str | None = None) -> Stages:
    assert run.cause_figures is not None
    among = [run.classifiers.index(classifier)] if classifier else slice(None)
    key = among, run.metrics.index(metric), run.cause_quantities.index(quantity)
    (plain, resampled), at = run.cause_figures.searched, CAUSE_RULES.index(rule)
    figures = (
        run.cause_figures.all_features,
        plain[at, CAUSE_RULES.index(0.5)],
        plain[at, at],
        resampled[at, at],
    )
    return Stages(*(float(own[key].mean()) for own in figures))
