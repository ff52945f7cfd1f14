"""What to expect of a model, from the held-out predictions of a study of its one choice."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fsmetrics.deployment.expected import GroupReport, Tested, corrected_scores, sliced_by
from fsmetrics.deployment.saved import Expected
from fsmetrics.engine.cv.study import OuterFold
from fsmetrics.engine.selection import Winner
from fsmetrics.engine.settings import Settings
from fsmetrics.errors import joined
from fsmetrics.recipe.record import Recipe
from fsmetrics.workflows.study import PreparedStudy


def expected_of(
    recipe: Recipe, prepared: PreparedStudy, folds: Sequence[OuterFold], winners: Sequence[Winner]
) -> Expected:
    settings, study = recipe.settings, prepared.study
    dataset, rows = study.dataset, study.tested
    probabilities, thresholds = np.empty((2, settings.repeats, len(rows)))
    for fold, best in zip(folds, winners, strict=True):
        place = fold.repeat, rows.searchsorted(fold.test)
        probabilities[place], thresholds[place] = best.result.probabilities, best.result.threshold
    predicted = np.array(list(map(recipe.flagging.flags, probabilities, thresholds)))
    labels, students = dataset.labels[rows], pd.factorize(dataset.students[rows])[0]
    tested = Tested(
        labels, students, probabilities, predicted, study.outer_folds[:, rows], *settings.averaging
    )
    scores, rate, chosen = tested.scores, float(predicted.mean()), recipe.chosen_from
    if chosen is not None:
        scores = corrected_scores(scores, chosen, not recipe.flagging, float(labels.mean()), rate)
    groups = map(GroupReport.of, sliced_by(tested, prepared.groupings, settings.window, settings.seed))
    held_out = _held_out(settings, len(folds) // settings.repeats)
    return Expected(scores, rate, len(rows), held_out, chosen.models if chosen else None, tuple(groups))


def _held_out(settings: Settings, folds: int) -> str:
    if (column := settings.split_column) is None:
        what = f"each of {folds} folds of students in turn"
    elif settings.test_on:
        what = f"the rows whose '{column}' is {joined(settings.test_on[column], 'or')}"
    else:
        what = f"each value of '{column}' in turn"
    return what if settings.repeats == 1 else f"{what}, {settings.repeats} times over"
