"""Judge a saved model on new, labelled rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from fsmetrics.deployment.evaluation import Checked
from fsmetrics.deployment.expected import Tested, sliced_by
from fsmetrics.deployment.saved import NEEDS_REFIT, SavedModel
from fsmetrics.deployment.scored_rows import unscored_warnings
from fsmetrics.errors import InputError, counted
from fsmetrics.scoring.calibration import WINDOW
from fsmetrics.tables.options import Roles
from fsmetrics.workflows.groups import groupings_of
from fsmetrics.workflows.new_rows import NewRows
from fsmetrics.workflows.predict import score_rows

_FEW_OF_A_CLASS = 10


def evaluate_model(
    saved: SavedModel, rows: NewRows, label: str | None = None, groups: Sequence[str] = ()
) -> Checked:
    """`label` names that column, if it is not named as in training."""
    scoring, label = score_rows(saved, rows), label or saved.record.label.column
    frame, scored = rows.frame, scoring.scored
    if label not in frame:
        raise InputError(
            f"The new data have no column '{label}', which is the label. Give the table that holds the results, "
            "or name the label's column."
        )
    labelled = saved.record.label.applied(frame[label])
    if not (judged := scored & labelled.known).any():
        raise InputError(f"No row has both a score and a value in '{label}'. Choose another file.")
    # Flagged among all the scored rows, so that these are the very flags of the list to act on.
    flagged = np.zeros(len(frame), bool)
    flagged[scored] = saved.recipe.flagging.flags(scoring.probabilities[scored], saved.model.threshold)
    tested = Tested(
        labelled.labels[judged],
        pd.factorize(rows.student_codes[judged])[0],
        scoring.probabilities[None, judged],
        flagged[None, judged],
        folds=np.zeros((1, judged.sum()), np.int64),
    )
    warnings = [*unscored_warnings(scoring.unscored), *labelled.warnings, *scoring.warnings]
    if unlabelled := int(frame[label][scored].isna().sum()):
        warnings.append(f"Left out {counted(unlabelled, 'row')} without a label in '{label}'.")
    warnings += _limits(saved, tested)
    notes = [*rows.notes, *([] if saved.record.training else [NEEDS_REFIT])]
    groupings = groupings_of(frame[judged], groups, tested.students, Roles(label, rows.student))
    sliced = sliced_by(tested, groupings, WINDOW, seed=0)
    return Checked(saved, tested, scoring.drift, scoring.unscored, warnings, notes, sliced)


def _limits(saved: SavedModel, tested: Tested) -> list[str]:
    """Why the scores may not be comparable with the expected ones."""
    positives, expected, limits = int(tested.labels.sum()), saved.expected, []
    fewest, kind = min((positives, "positive"), (len(tested.labels) - positives, "negative"))
    if fewest < _FEW_OF_A_CLASS:
        effect = "the scores and their intervals are rough" if fewest else "some scores are undefined"
        limits.append(f"With {counted(fewest, f'{kind} row')}, {effect}.")
    rate = tested.predicted.mean()
    if expected and saved.recipe.flagging.capacity and abs(rate / expected.predicted_rate - 1) > 0.1:
        limits.append(
            f"The capacity flags {rate:.1%} of these rows, but the expected scores are for "
            f"{expected.predicted_rate:.1%}. That alone moves recall, precision and the like, but not AUC."
        )
    return limits
