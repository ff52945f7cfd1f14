"""Why the metrics differ: select under one rule, and flag the same features under another."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fsmetrics.engine.cv.study import OuterFold, Study
from fsmetrics.engine.settings import CAUSE_IMBALANCES, CAUSE_RULES
from fsmetrics.execution.executors import Executor
from fsmetrics.execution.progress import Progress, Watch
from fsmetrics.execution.searching import Cache, Execution
from fsmetrics.results.assemble import Searched, figures_under
from fsmetrics.results.run import CauseFigures


def cause_figures(
    study: Study, folds: Sequence[OuterFold], executor: Executor, cache: Cache | None, watch: Watch
) -> CauseFigures:
    """The cache supplies the study's own searches, and all that read no threshold."""
    variants, figures, all_features = study.settings.variants, [], None
    for done, settings in enumerate(variants):

        def report(progress: Progress, done: int = done) -> None:
            watch(
                Progress(
                    "Selecting under other thresholds and resampling", (done + progress.share) / len(variants)
                )
            )

        execution = Execution(settings.for_rows(len(study.tested)), folds, executor, cache)
        execution.run(report)
        searched = Searched(study, folds, execution.results, *execution.effort)
        figures.append([figures_under(searched, replace(settings, threshold=rule)) for rule in CAUSE_RULES])
        if all_features is None:
            all_features = figures_under(searched, settings, selects=False)
    assert all_features is not None
    return CauseFigures(np.stack(np.split(np.array(figures), len(CAUSE_IMBALANCES))), all_features)
