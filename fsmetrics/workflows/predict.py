"""Score new rows with a saved model: the list to act on or, if they have labels, how well it does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from fsmetrics.arrays import Flags, Floats
from fsmetrics.deployment.distrust import distrust
from fsmetrics.deployment.doubts import Doubt, doubts_about, marks_of, without_new_codes, without_values
from fsmetrics.deployment.drift import drift_table, drift_warnings
from fsmetrics.deployment.evaluation import Checked
from fsmetrics.deployment.expected import Tested, judges_of, sliced_by
from fsmetrics.deployment.reasons import reasons_for
from fsmetrics.deployment.saved import NEEDS_REFIT, SavedModel
from fsmetrics.deployment.scored_rows import ScoredRows, unscored_warnings
from fsmetrics.deployment.summaries import effective_students
from fsmetrics.errors import InputError, counted, listed
from fsmetrics.scoring.calibration import WINDOW
from fsmetrics.scoring.decision_rule import DecisionRule, ranks_of
from fsmetrics.tables.aligning import aligned_columns
from fsmetrics.tables.features import feature_matrix
from fsmetrics.tables.options import Roles
from fsmetrics.workflows.groups import groupings_of
from fsmetrics.workflows.new_rows import NewRows

_NO_VALUES = "no value in any column that the model reads"


@dataclass(frozen=True)
class Scoring:
    """What `predict` and `evaluate` share. Arrays have one value for each of the new rows."""

    rows: NewRows
    columns: pd.DataFrame
    scored: Flags
    probabilities: Floats
    """NaN where a row is not scored."""
    doubts: list[Doubt]
    drift: pd.DataFrame
    warnings: list[str]

    @property
    def unscored(self) -> pd.DataFrame:
        """`row`, `student` or `line` where known, and `why`."""
        why = pd.concat([pd.Series(_NO_VALUES, self.rows.frame.index[~self.scored], "str"), self.rows.absent])
        return pd.DataFrame({"row": why.index, **self.rows.whose(why.index), "why": why.array})


def score_rows(saved: SavedModel, rows: NewRows) -> Scoring:
    aligned = aligned_columns(rows.frame, saved.model.features, saved.levels)
    aligned, coded = without_new_codes(saved, aligned)
    columns, blank = aligned.columns, without_values(saved, aligned.columns)
    if blank.all():
        raise InputError(
            f"No row can be scored: the new data have no values in {listed(columns)}, which the model reads. "
            "Fill them in, or choose another file."
        )
    scored = ~blank
    doubts = [*rows.doubts, *coded, *doubts_about(saved, aligned, scored), *_doubts_about_ids(saved, rows)]
    probabilities = np.full(len(columns), np.nan)
    matrix = feature_matrix(columns[scored], saved.model.features)
    probabilities[scored] = saved.model.predict(matrix)
    drift = drift_table(saved.latest_summaries, columns, _independent_students(saved, rows))
    warnings = [*drift_warnings(drift, saved.titles), *(doubt.warning for doubt in doubts), *rows.warnings]
    return Scoring(rows, columns, scored, probabilities, doubts, drift, warnings)


def predict_rows(saved: SavedModel, rows: NewRows, flagging: DecisionRule | None = None) -> ScoredRows:
    """`flagging` takes the place of the model's own."""
    flagging = flagging or saved.recipe.flagging
    scoring, count = score_rows(saved, rows), len(rows.frame)
    scored = scoring.scored
    outcome, own = saved.outcome, scoring.probabilities[scored]
    numbers, predicted = saved.decided(own, flagging)
    flagged, ranks = np.zeros(count, bool), np.zeros(count, np.int64)
    ranks[scored] = ranks_of(own if outcome.is_binary else -own)
    first: dict[str, Any] = {"row": rows.frame.index}
    if outcome.is_binary:
        flagged[scored] = predicted
        first |= {"probability": scoring.probabilities, "predicted": _where_scored(flagged, scored)}
        sides, order = 1.0 * flagged, f"the row most likely to be positive: {saved.record.label_rule}"
    else:
        shown = pd.DataFrame(outcome.columns(numbers, predicted), np.flatnonzero(scored)).reindex(
            range(count)
        )
        first |= {str(name): column.array for name, column in shown.items()}
        sides = np.nan_to_num(np.sign(scoring.probabilities - saved.base_rate))
        order = f"the row with the lowest predicted {saved.record.label.column}"
    ties = list(_tie_at_the_cut(scoring.probabilities, flagged))
    last = {
        **rows.whose(rows.frame.index),
        "rank": _where_scored(ranks, scored),
        **reasons_for(saved, scoring.columns, sides),
        "warning": marks_of([*scoring.doubts, *ties, Doubt(~scored, f"not scored: {_NO_VALUES}", "")], count),
    }
    keys = {key: rows.frame[key].array for key in rows.keys if key not in first}
    # A gradebook's key may be named like one of ours, and must not be overwritten.
    taken = keys.keys() - ({"student"} & {rows.student})
    last = {f"{name}_2" if name in taken else name: values for name, values in last.items()}
    return ScoredRows(
        pd.DataFrame(first | keys | last),
        scoring.unscored,
        scoring.drift,
        f"{saved.flagging_sentence(flagging)} Rank 1 is {order}.",
        [*saved.chance_warnings, *scoring.warnings, *(tie.warning for tie in ties)],
        [*rows.notes, *([] if saved.record.training else [NEEDS_REFIT])],
        saved.base_rate,
        outcome,
        distrust(saved, scoring.columns[scored], scoring.drift),
    )


def _where_scored(values: np.ndarray, scored: Flags) -> np.ndarray | pd.arrays.IntegerArray:
    whole = values.astype(np.int64)
    return whole if scored.all() else pd.arrays.IntegerArray(whole, ~scored)


def _independent_students(saved: SavedModel, rows: NewRows) -> float:
    """Without ids, students are taken to have as many rows each as in training."""
    if rows.ids is not None:
        return effective_students(rows.student_codes)
    in_training = max((summary.students for summary in saved.summaries.values()), default=saved.record.rows)
    return len(rows.frame) * in_training / saved.record.rows


def _doubts_about_ids(saved: SavedModel, rows: NewRows) -> Iterator[Doubt]:
    if (ids := rows.ids) is None:
        return
    own, training = ids[rows.frame.index], saved.record.training
    if (nameless := own.isna().to_numpy()).any():
        yield Doubt(nameless, "no id", f"The id is blank in {counted(int(nameless.sum()), 'row')}.")
    had_one_row_each = training and saved.student and training.students == saved.record.rows
    if had_one_row_each and (repeated := own.duplicated(keep=False).to_numpy() & ~nameless).any():
        warning = (
            f"Training had one row for each student, but these ids repeat: {listed(own[repeated].unique())}."
        )
        yield Doubt(repeated, "the id repeats", warning)


def _tie_at_the_cut(probabilities: Floats, flagged: Flags) -> Iterator[Doubt]:
    tied = probabilities == probabilities[flagged].min(initial=np.inf)
    if (tied & ~flagged).any():
        warning = (
            f"{tied.sum():,} rows tie at the last place, and there is room for {(tied & flagged).sum():,} of them. "
            "Those that come first in the file were flagged; the model can't tell them apart."
        )
        yield Doubt(tied, "tied at the last place", warning)


_FEW_OF_A_CLASS = 10


def evaluate_model(
    saved: SavedModel,
    rows: NewRows,
    label: str | None = None,
    groups: Sequence[str] = (),
    flagging: DecisionRule | None = None,
) -> Checked:
    """`label` names that column, if it is not named as in training. `flagging` replaces the model's own."""
    saved = (
        replace(saved, record=replace(saved.record, recipe=replace(saved.recipe, flagging=flagging)))
        if flagging
        else saved
    )
    scoring, label = score_rows(saved, rows), label or saved.record.label.column
    frame, scored = rows.frame, scoring.scored
    if label not in frame:
        raise InputError(
            f"The new data have no column '{label}', which is the label. Give the table that holds the results, "
            "or name the label's column."
        )
    labelled = saved.record.label.applied(frame[label])
    if not (evaluated := scored & labelled.known).any():
        raise InputError(f"No row has both a score and a value in '{label}'. Choose another file.")
    # Flagged among all the scored rows, so that these are the very flags of the list to act on.
    numbers, predicted = saved.decided(scoring.probabilities[scored], saved.recipe.flagging)
    tested = Tested(
        labelled.labels[evaluated],
        pd.factorize(rows.student_codes[evaluated])[0],
        numbers[None, evaluated[scored]],
        predicted[None, evaluated[scored]],
        folds=np.zeros((1, evaluated.sum()), np.int64),
        judges=judges_of(saved.recipe.settings),
    )
    warnings = [*unscored_warnings(scoring.unscored), *labelled.warnings, *scoring.warnings]
    if unlabelled := int(frame[label][scored].isna().sum()):
        warnings.append(f"Left out {counted(unlabelled, 'row')} without a label in '{label}'.")
    warnings += _limits(saved, tested)
    notes = [*rows.notes, *([] if saved.record.training else [NEEDS_REFIT])]
    groupings = groupings_of(frame[evaluated], groups, tested.students, Roles(label, rows.student))
    sliced = sliced_by(tested, groupings, WINDOW, seed=0)
    return Checked(
        saved,
        tested,
        scoring.drift,
        scoring.unscored,
        warnings,
        notes,
        sliced,
        scoring.columns[evaluated],
        groupings,
        bool(flagging),
    )


def _limits(saved: SavedModel, tested: Tested) -> list[str]:
    """Why the scores may not be comparable with the expected ones."""
    if not saved.outcome.is_binary:
        rough = f"With {counted(len(tested.labels), 'row')}, the scores and their intervals are rough."
        return [rough] * (len(tested.labels) < 2 * _FEW_OF_A_CLASS)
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
