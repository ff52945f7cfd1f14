"""Whole numbers that name things, such as courses or occupations. They are read as categories."""

import numpy as np
import pandas as pd

from fsmetrics.errors import Remedy
from fsmetrics.tables.findings import Finding
from fsmetrics.tables.ids import words_in

_NAMING = words_in(
    "code cd zip zipcode postcode occupation nationality nacionality citizenship country ethnicity race religion "
    "region county district campus faculty department dept major mode type category marital"
)
_NAMING_ALONE = words_in("course school programme program module teacher tutor instructor section degree")
"""With other words, as in 'enjoy course', these may be rated."""
_NAMING_WITH_GAPS = {
    *_NAMING_ALONE,
    "qualification",
    "status",
    "subject",
    "job",
    "state",
    "language",
    "class",
}
_QUANTITIES = words_in(
    "count counts n num number no of total sum mean avg size score scores mark marks grade gpa age income hours "
    "minutes seconds days weeks time clicks views fee fees tuition points credits units rate ratio pct percent year "
    "years salary wage price cost distance enrolment enrollment rank percentile weight length rating amount date day "
    "duration attempts absences population"
)
_MOST_CODES = 200
_MOST_UNNAMED_CODES = 50


def coded_category(column: pd.Series) -> list[Finding]:
    name, counts = str(column.name), column.value_counts().sort_index()
    values = counts.index.to_numpy(np.float64)
    if (
        not 2 < len(values) <= min(_MOST_CODES, counts.sum() / 3)
        or (values % 1).any()
        or not 0 <= values[0] < values[-1] < 1e15
    ):
        return []
    words = [word.rstrip("0123456789") for word in words_in(name)] or [""]
    has_gaps = np.ptp(values) + 1 > 1.25 * len(values)
    is_named = words[-1] in _NAMING or "marital" in words or (words[-1] in _NAMING_WITH_GAPS and has_gaps)
    is_named |= len(words) == 1 and words[0] in _NAMING_ALONE
    if (set(words).intersection(_QUANTITIES) and (words[-1] != "code" or "of" in words)) or not (
        is_named or _are_scattered(counts)
    ):
        return []
    cause = f"The {len(values)} numbers in '{name}' look like codes, and not quantities."
    undo = Remedy("kinds", {name: "number"}, f"Keep '{name}' as a quantity")
    return [
        Finding(
            "mended",
            (name,),
            cause,
            "It is read as a category.",
            (undo,),
            Remedy("kinds", {name: "category"}),
        )
    ]


def _are_scattered(counts: pd.Series) -> bool:
    """A quantity fills its range, thins out gradually or comes in round steps. Codes are common but far apart."""
    common = counts.index[counts >= 5].to_numpy(np.int64)
    if (
        not 4 <= len(common) <= len(counts) <= _MOST_UNNAMED_CODES
        or counts[counts >= 5].sum() < 0.9 * counts.sum()
    ):
        return False
    gaps = np.diff(counts.index.to_numpy(np.int64))
    is_round = (common % 5 == 0).mean() >= 0.7 or np.gcd.reduce(common) >= 3
    is_uneven = np.abs(np.diff(np.log(gaps))).max() > np.log(8)
    return bool(np.ptp(common[common > 0][:-1]) > 10 * len(counts) and is_uneven and not is_round)
