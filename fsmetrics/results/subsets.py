"""A part of a run, as a run of its own."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fsmetrics.results.baseline_models import baselines
from fsmetrics.results.run import Resamples, Run, SomeRun


def narrowed(
    run: SomeRun,
    classifiers: Sequence[str] | None = None,
    averaging: Sequence[str] | None = None,
    metrics: Sequence[str] | None = None,
    judges: Sequence[str] | None = None,
) -> SomeRun:
    """With other metrics or evaluation metrics, ranks are among those alone, and the bootstrap no longer applies."""
    whole = {"classifiers": run.classifiers, "averaging": run.averagings, "metrics": run.metrics}
    given = zip(whole.items(), (classifiers, averaging, metrics), strict=True)
    chosen = {axis: list(names or every) for (axis, every), names in given}
    same_scorers = judges is None or tuple(judges) == run.recipe.settings.judges
    if chosen == whole and same_scorers:
        return run
    kept = [[whole[axis].index(name) for name in names] for axis, names in chosen.items()]
    recipe = run.recipe.with_settings(**{axis: tuple(names) for axis, names in chosen.items()})
    recipe = recipe if judges is None else recipe.with_settings(judges=tuple(judges))
    scored = [run.scored.index(name) for name in recipe.settings.scored]

    arrays = run.arrays
    keyed = {
        name: _part(array, kept)
        for name, array in vars(arrays).items()
        if array.ndim >= 5 and "unsearched" not in name
    }
    for name in ("scores", "all_features_scores"):
        keyed[name] = keyed[name][..., scored]
    if arrays.unsearched_scores.size:
        keyed |= {
            name: _part(array, [list(range(array.shape[1])), kept[1]])
            for name, array in vars(arrays).items()
            if name.startswith("unsearched")
        }
        keyed["unsearched_scores"] = keyed["unsearched_scores"][..., scored]
    base_rate_scores = arrays.base_rate_scores[:, kept[1]][..., scored]
    numbers = _part(np.arange(len(run.selected)).reshape(*arrays.scores.shape[:4], -1), kept).ravel()
    part = replace(
        run,
        record=replace(run.record, recipe=recipe),
        arrays=replace(arrays, **keyed, base_rate_scores=base_rate_scores),
        selected=[run.selected[number] for number in numbers],
        resamples=None,
        cause_figures=None,
        sliced=tuple(column.of_choices(kept) for column in run.sliced),
    )
    if chosen["metrics"] != run.metrics or not same_scorers:
        return part
    return replace(part, resamples=_resamples_of(part, run, kept))


def by_classifier(run: SomeRun) -> dict[str, SomeRun]:
    return {name: narrowed(run, [name]) for name in run.classifiers}


def _part(array: np.ndarray, kept: list[list[int]]) -> Any:
    """A view where it can be, since a tall run's predictions are large."""
    for axis, places in enumerate(kept, 1):
        is_stretch = places == list(range(places[0], places[-1] + 1))
        array = array[*[slice(None)] * axis, slice(places[0], places[-1] + 1) if is_stretch else places]
    return array


def _resamples_of(part: Run, whole: Run, kept: list[list[int]]) -> Resamples | None:
    if whole.resamples is None:
        return None
    names = [item.name for item in baselines(whole)]
    others = [[names.index(item.name) for item in baselines(part)], kept[1]]
    return Resamples(
        **{
            name: _part(draws, others if name.startswith("baseline") else kept)
            for name, draws in vars(whole.resamples).items()
        }
    )
