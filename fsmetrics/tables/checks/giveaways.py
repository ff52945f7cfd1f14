"""Columns that give the label away. Only the user knows whether one is really known before the label is."""

from collections.abc import Collection, Iterator

import numpy as np
import pandas as pd

from fsmetrics.arrays import Flags
from fsmetrics.errors import Remedy
from fsmetrics.tables.dataset import Dataset
from fsmetrics.tables.findings import Finding

_ROWS_PER_LEVEL = 5
"""With fewer rows to a level, any column would seem to fix the label."""
_FEWEST_EXPECTED, _MOST_NUMBERED_LEVELS = 10, 20


def giveaways(dataset: Dataset, outcome: pd.Series, vouched_for: Collection[str] = ()) -> Iterator[Finding]:
    """`outcome` is the label's column as it came. A column that the user has included gets only a note."""
    whose = pd.DataFrame({"student": dataset.students, "label": dataset.labels})
    cuts = [dataset.labels > place for place in range(len(dataset.levels) - 1)] or [dataset.classes]
    has_repeats = whose["student"].duplicated().any()
    for name, column in dataset.columns.items():
        # A value that one student's rows repeat is one piece of evidence.
        rows = ~whose.assign(value=column.to_numpy()).duplicated().to_numpy() if has_repeats else slice(None)
        told = (_how_it_tells(column[rows], classes[rows], outcome[rows]) for classes in cuts)
        if found := max(filter(None, told), key=lambda found: found[1], default=None):
            how, is_sure = found
            how += " in telling some of the label's values from the others" * (
                "AUC" in how and not dataset.is_binary
            )
            is_asked = is_sure and name not in (*dataset.roles.include, *vouched_for)
            advice = "Exclude it, or include it if it is really known before the label is."
            answers = (
                Remedy("exclude", (name,), f"Leave '{name}' out"),
                Remedy("include", (name,), f"'{name}' is known beforehand"),
            )
            if not is_asked:
                advice, answers = "Leave it out, unless it is really known before the label is.", answers[:1]  # type: ignore[assignment]
            yield Finding(
                "question" if is_asked else "note", (str(name),), f"'{name}' {how}.", advice, answers
            )


def _how_it_tells(column: pd.Series, labels: Flags, outcome: pd.Series) -> tuple[str, bool] | None:
    codes, levels = pd.factorize(column, use_na_sentinel=False)
    rows, positives = np.bincount(codes), np.bincount(codes, weights=labels)
    most = _MOST_NUMBERED_LEVELS if pd.api.types.is_numeric_dtype(column) else np.inf
    few_levels = 1 < len(levels) <= np.clip(len(column) / _ROWS_PER_LEVEL, 2, most)
    auc, is_enough = _auc_alone(column, labels), min(labels.sum(), (~labels).sum()) >= _ROWS_PER_LEVEL
    if auc > 0.995 or (
        few_levels and (_entropy_left(rows, positives) < 0.2 or _cuts_into_bands(codes, outcome))
    ):
        return "gives the label away: it copies or recodes it", is_enough
    if auc > 0.95:
        return f"nearly gives the label away: alone, it reaches an AUC of {auc:.2f}", False
    if _is_filled_for_one_class(labels[column.notna().to_numpy()], labels):
        return "gives the label away: it is filled in for one class only", True
    if (share := _share_settled(rows, positives)) > 0.4:
        return (
            f"partly gives the label away: its values for {share:.0%} of the rows go with one class only",
            False,
        )
    return None


def _cuts_into_bands(codes: np.ndarray, outcome: pd.Series) -> bool:
    """As letter grades do with a mark."""
    if not pd.api.types.is_numeric_dtype(outcome) or outcome.nunique() <= 2:
        return False
    ends = outcome.groupby(codes).agg(["min", "max", "size"]).sort_values(["min", "max"])
    return bool(
        (ends["min"].to_numpy()[1:] > ends["max"].to_numpy()[:-1]).all()
        and ends["size"].max() <= len(codes) - _FEWEST_EXPECTED
    )


def _is_filled_for_one_class(given: Flags, labels: Flags) -> bool:
    """Such as the day on which a student left."""
    commoner = given.mean() > 0.5 if len(given) else True
    expected_others = len(given) * (labels != commoner).mean()
    return bool(expected_others >= _FEWEST_EXPECTED and (given != commoner).sum() <= 0.05 * expected_others)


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
    """The share of rows in one-class levels that are too large for that to be chance."""
    base = positives.sum() / rows.sum()
    settled = ((positives == 0) & (rows * base >= 10)) | ((positives == rows) & (rows * (1 - base) >= 10))
    return float(rows[settled].sum() / rows.sum())
