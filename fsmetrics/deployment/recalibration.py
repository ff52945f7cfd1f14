"""A new model from an old one and the labelled rows that it was checked on. The order of the rows stays."""

from dataclasses import replace

import numpy as np
import pandas as pd

from fsmetrics.arrays import Floats, Ints, Labels
from fsmetrics.deployment.evaluation import Checked
from fsmetrics.deployment.expected import GroupReport, sliced_by
from fsmetrics.deployment.fitted import Update, effects_of
from fsmetrics.deployment.saved import Expected, Recalibrated, SavedModel
from fsmetrics.deployment.summaries import summarise
from fsmetrics.engine.cv.folds import assign_folds
from fsmetrics.engine.models.calibration import LINEAR_FLOOR
from fsmetrics.errors import InputError, counted
from fsmetrics.results.recommendation.rule import FEWEST_OF_A_CLASS
from fsmetrics.results.validation import Validation
from fsmetrics.scoring.calibration import WINDOW
from fsmetrics.scoring.decision_rule import AT_BASE_RATE, TUNED
from fsmetrics.tables.features import feature_matrix

FOLDS, _LEAST_SLOPE, _FLOOR = 5, 0.01, 1e-6


def recalibrated(checked: Checked, source: str) -> SavedModel:
    """`source` names the new rows' file."""
    saved, labels, students = checked.saved, checked.tested.labels, checked.tested.students
    _require_enough(labels, students, len(saved.outcome.levels))
    numbers = saved.model.predict(matrix := feature_matrix(checked.columns, saved.model.features))
    update = _update(saved, numbers, labels, students)
    model = replace(
        saved.model,
        updates=(*saved.model.updates, update),
        threshold=_threshold(saved, update, labels),
        rule=saved.outcome.rule_of(update(numbers), labels),
    )
    summaries = {
        name: summarise(checked.columns[name], own.kind, students)
        if checked.columns[name].notna().any()
        else replace(own, missing=1.0)
        for name, own in saved.summaries.items()
    }
    new = Recalibrated(
        source, len(labels), float(labels.mean()), update.slope != 1, summaries, _expected(checked, numbers)
    )
    record = replace(saved.record, recalibrated=new)
    if record.training is not None:
        effects = effects_of(model, np.where(np.isnan(matrix), model.scaling.medians, matrix))
        record = replace(record, training=replace(record.training, effects=effects))
    if saved.outcome.kind == "marks":
        record = replace(
            record, label=replace(record.label, summary=summarise(pd.Series(labels), "number", students))
        )
    return replace(saved, model=model, record=record)


def _require_enough(labels: Labels, students: Ints, levels: int) -> None:
    is_binary = labels.dtype == bool
    fewest = (
        min(len(np.unique(students[side])) for side in (labels, ~labels))
        if is_binary
        else (students.max() + 1) // 2
    )
    if fewest < FEWEST_OF_A_CLASS or len(np.unique(labels)) < max(2, levels):
        needed = (
            f"{FEWEST_OF_A_CLASS} students of each class"
            if is_binary
            else f"{2 * FEWEST_OF_A_CLASS} students whose labels vary"
        )
        raise InputError(
            f"These {counted(len(labels), 'row')} are too few to recalibrate on: it takes {needed}"
            f"{', with some in every level' * bool(levels)}. Add more labelled rows."
        )


def _update(saved: SavedModel, numbers: Floats, labels: Labels, students: Ints) -> Update:
    """The slope is refitted only where it is clearly not 1, since it takes many more rows than the intercept."""
    codes = np.unique(students, return_inverse=True)[1]
    found = Validation.of(labels, numbers[None], codes, False, with_curves=False).scores.get(
        "calibration_slope"
    )
    slope = max(_LEAST_SLOPE, found.value) if found and not found.low <= 1 <= found.high else 1.0
    if not saved.outcome.is_binary:
        return Update(slope, float(np.mean(labels - slope * numbers)), None)
    from scipy.optimize import brentq  # slow to import

    floor = LINEAR_FLOOR if saved.model.is_linear else _FLOOR
    reach = 40 * (1 + slope)
    return Update(
        slope,
        brentq(lambda shift: Update(slope, shift, floor)(numbers).mean() - labels.mean(), -reach, reach),
        floor,
    )


def _threshold(saved: SavedModel, update: Update, labels: Labels) -> float:
    """A base rate becomes the new one. A number or a cost is a risk, and stays. Any other flags the same rows."""
    settings = saved.recipe.settings
    if not saved.outcome.is_binary or settings.cost_ratio is not None:
        return saved.model.threshold
    if settings.threshold == AT_BASE_RATE:
        return float(labels.mean())
    if settings.threshold == TUNED or settings.imbalance != "none":
        return float(update(np.array(saved.model.threshold)))
    return saved.model.threshold


def _expected(checked: Checked, numbers: Floats) -> Expected:
    """Each fold is recalibrated on the others."""
    saved, labels, students, outcome = (
        checked.saved,
        checked.tested.labels,
        checked.tested.students,
        checked.saved.outcome,
    )
    folds = assign_folds(
        students, labels > np.median(labels) if outcome.kind == "marks" else labels, FOLDS, seed=0
    )
    held_out, rules = np.empty(len(labels)), np.empty((len(labels), *outcome.rule_shape))
    for test in (folds == fold for fold in range(FOLDS)):
        update = _update(saved, numbers[~test], labels[~test], students[~test])
        held_out[test] = update(numbers[test])
        rules[test] = outcome.rule_of(update(numbers[~test]), labels[~test]) or _threshold(
            saved, update, labels[~test]
        )
    predicted = (saved.recipe.flagging.flags if outcome.is_binary else outcome.decide)(held_out, rules)
    tested = replace(
        checked.tested, probabilities=held_out[None], predicted=predicted[None], folds=folds[None]
    )
    groups = tuple(map(GroupReport.of, sliced_by(tested, checked.groupings, WINDOW, seed=0)))
    rate, what = (
        float(predicted.mean()) * outcome.is_binary,
        f"each of {FOLDS} folds of the new students in turn",
    )
    return Expected(tested.scores, rate, len(labels), what, None, groups, tested.validation)
