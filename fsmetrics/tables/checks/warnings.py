"""Warnings about a data set before a run. Each check is a small function that yields findings."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from fsmetrics.arrays import Flags
from fsmetrics.errors import Remedy, counted, listed
from fsmetrics.tables.checks.codes import code_warnings
from fsmetrics.tables.dataset import Dataset
from fsmetrics.tables.findings import Finding
from fsmetrics.tables.ids import looks_like_id
from fsmetrics.tables.reading import Table

_ROWS_PER_LEVEL = 5
"""With fewer rows to a level, any column would seem to fix the label."""
_ROWS_PER_FOLD = 5


def check_data(table: Table, dataset: Dataset, outer_folds: int = 4) -> list[Finding]:
    return [
        *_giveaways(dataset),
        *_left_out(dataset),
        *_ungrouped_students(table, dataset),
        *code_warnings(dataset),
        *_constants(dataset),
        *_heavy_missingness(dataset),
        *_rare_class(dataset, outer_folds),
    ]


def _giveaways(dataset: Dataset) -> Iterator[Finding]:
    advice = "Leave it out, unless it is really known before the label is."
    for name, column in dataset.columns.items():
        codes, levels = pd.factorize(column, use_na_sentinel=False)
        rows, positives = np.bincount(codes), np.bincount(codes, weights=dataset.labels)
        few_levels = 1 < len(levels) <= max(2, len(column) / _ROWS_PER_LEVEL)
        auc = _auc_alone(column, dataset.labels)
        if auc > 0.999 or (few_levels and _entropy_left(rows, positives) < 0.05):
            cause = "gives the label away: it copies or recodes it"
        elif auc > 0.95:
            cause = f"nearly gives the label away: alone, it reaches an AUC of {auc:.2f}"
        elif (share := _share_settled(rows, positives)) > 0.4:
            cause = (
                f"partly gives the label away: its values for {share:.0%} of the rows go with one class only"
            )
        else:
            continue
        yield Finding("giveaway", (name,), f"'{name}' {cause}.", advice, (Remedy("exclude", (name,)),))


def _auc_alone(column: pd.Series, labels: Flags) -> float:
    """Of a number on its own, in whichever direction is better."""
    known = labels[column.notna().to_numpy()]
    positives, negatives = int(known.sum()), int((~known).sum())
    if not pd.api.types.is_numeric_dtype(column) or min(positives, negatives) < _ROWS_PER_LEVEL:
        return 0.5
    wins = column.dropna().rank().to_numpy()[known].sum() - positives * (positives + 1) / 2
    return 0.5 + abs(wins / (positives * negatives) - 0.5)


def _entropy_left(rows: np.ndarray, positives: np.ndarray) -> float:
    """The share of the label's uncertainty that remains once the level is known."""
    rates, base = positives / rows, positives.sum() / rows.sum()
    return float(np.average(_entropy(rates), weights=rows) / _entropy(base))


def _entropy(rates: np.ndarray) -> np.ndarray:
    """Without SciPy, whose import would hold up the start of every search."""
    return -np.log(rates**rates * (1 - rates) ** (1 - rates))


def _share_settled(rows: np.ndarray, positives: np.ndarray) -> float:
    """The share of rows in one-class levels that are too large for that to be luck."""
    base = positives.sum() / rows.sum()
    settled = ((positives == 0) & (rows * base >= 10)) | ((positives == rows) & (rows * (1 - base) >= 10))
    return float(rows[settled].sum() / rows.sum())


def _left_out(dataset: Dataset) -> Iterator[Finding]:
    for reason in dict.fromkeys(dataset.unfit.values()):
        names = tuple(name for name, why in dataset.unfit.items() if why == reason)
        cause = f"{listed(names, len(names))}: left out of the features, because {reason}."
        yield Finding(
            "unfit", names, cause, "If it is a real feature, include it.", (Remedy("include", names),)
        )


def _ungrouped_students(table: Table, dataset: Dataset) -> Iterator[Finding]:
    if dataset.roles.student is None:
        repeating = [
            n for n in table.frame if looks_like_id(table, n) and not table.frame[n].dropna().is_unique
        ]
        if repeating:
            yield Finding(
                "repeated-ids",
                tuple(repeating),
                f"No student column is chosen, but ids repeat in {listed(repeating)}. Rows of one student may "
                "leak across folds and flatter the scores.",
                "Choose the student column if there is one.",
                (Remedy("student", repeating[0]),),
            )


def _constants(dataset: Dataset) -> Iterator[Finding]:
    constant = [name for name, column in dataset.columns.items() if column.nunique(dropna=False) == 1]
    if constant:
        yield Finding(
            "constant",
            tuple(constant),
            f"{listed(constant, len(constant))}: constant, so of no use as a feature.",
        )


def _heavy_missingness(dataset: Dataset) -> Iterator[Finding]:
    missing = dataset.columns.isna().mean()
    if sparse := list(missing.index[(missing > 0.4) & (missing < 1)]):
        cause = f"{listed(sparse)}: missing in over 40% of the rows."
        yield Finding("missing", tuple(sparse), cause, "Missing numbers are filled with the median.")


def _rare_class(dataset: Dataset, outer_folds: int) -> Iterator[Finding]:
    for name, rows in (("positive", dataset.labels), ("negative", ~dataset.labels)):
        students = len(np.unique(dataset.students[rows]))
        if rows.sum() < _ROWS_PER_FOLD * outer_folds or students < outer_folds:
            cause = (
                f"Too few {name}s for {outer_folds} folds: {counted(int(rows.sum()), 'row')} from "
                f"{counted(students, 'student')}. Scores will be noisy."
            )
            yield Finding("rare-class", (dataset.roles.label,), cause, "Use fewer folds or another split.")
