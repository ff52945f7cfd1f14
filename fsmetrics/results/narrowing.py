"""A part of a run, as a run of its own."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fsmetrics.results.run import Run


def narrowed(
    run: Run,
    classifiers: Sequence[str] | None = None,
    averaging: Sequence[str] | None = None,
    metrics: Sequence[str] | None = None,
) -> Run:
    """With fewer metrics, ranks are among those alone, and the bootstrap no longer applies."""
    whole = {"classifiers": run.classifiers, "averaging": run.averagings, "metrics": run.metrics}
    given = zip(whole.items(), (classifiers, averaging, metrics), strict=True)
    chosen = {axis: list(names or every) for (axis, every), names in given}
    if chosen == whole:
        return run
    kept = [[whole[axis].index(name) for name in names] for axis, names in chosen.items()]
    spec = run.spec.with_settings(**{axis: tuple(names) for axis, names in chosen.items()})

    def part(array: np.ndarray) -> Any:
        return array[np.ix_(range(len(array)), *kept)]

    arrays = run.arrays
    keyed = {name: part(array) for name, array in vars(arrays).items() if array.ndim == 5}
    for name in ("scores", "all_features_scores"):
        keyed[name] = keyed[name][..., kept[2]]
    base_rate_scores = arrays.base_rate_scores[:, kept[1]][..., kept[2]]
    numbers = part(np.arange(len(run.selected)).reshape(*arrays.scores.shape[:4], -1)).ravel()
    resamples = None
    if run.resamples is not None and chosen["metrics"] == run.metrics:
        resamples = replace(
            run.resamples,
            **{name: part(draws) for name, draws in vars(run.resamples).items() if draws.ndim > 1},
        )
    return Run(
        replace(run.record, spec=spec),
        replace(arrays, **keyed, base_rate_scores=base_rate_scores),
        [run.selected[number] for number in numbers],
        run.student_ids,
        resamples,
    )
