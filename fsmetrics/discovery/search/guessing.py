"""What a log's columns look like: names of things, row counters, values on one scale, and groups of peers."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from fsmetrics.discovery.logs.columns import is_date, is_number, is_steady, numbers, words_of
from fsmetrics.discovery.logs.joined import Joined
from fsmetrics.discovery.logs.rows import LogRows

UNIT_NAME = re.compile(
    r"(?i)(class|course|exercise|item|lesson|module|problem|question|school|section|session|skill|unit)"
)
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|code|pk|key)([\W_]|$)|\w{3}id$|^[usc]id$)|[a-z](I[Dd]|PK)")
_MOMENT_WORDS = {"date", "day", "week", "due", "deadline", "submitted", "opened", "closed", "released"}
_MARK_WORDS = {"score", "mark", "marks", "grade", "points", "pretest", "posttest"}
_FEWEST_COUNTED_ROWS = 20
_WIDEST_MEAN_GAP = 50
_MOST_DIFFERENCES = 3
_FEWEST_PEERS = 5


def is_label(data: Joined, name: str) -> bool:
    """Whether the column names things, rather than measuring them."""
    column = data.log[name]
    if not is_number(column) or any(name == key for found in data.matches for key, _ in found.pairs):
        return True
    named_so = UNIT_NAME.fullmatch(name) or (_ID_NAME.search(name) and column.nunique() > 2)
    return bool(named_so) and pd.api.types.is_numeric_dtype(column) and not (column % 1 > 0).any()


def is_counter(rows: LogRows, name: str) -> bool:
    """Whether the column numbers the rows of the file, or those of each student from the same start."""
    column = rows.data.log[name]
    if not pd.api.types.is_numeric_dtype(column) or len(column) < _FEWEST_COUNTED_ROWS:
        return False
    values = numbers(column)
    if not (np.floor(values) == values).all():
        return False
    students = rows.levels(rows.data.student)[0][: len(values)]
    if (values == values.min()).sum() <= students.max() and not column.is_unique:
        return False  # some student lacks the start

    order = np.lexsort((values, students))
    follows, values = np.diff(students[order]) == 0, values[order]
    steps, firsts = np.diff(values)[follows], values[np.append(True, ~follows)]
    if column.is_unique:
        # Rows that were cut or held out leave gaps.
        in_order = column.is_monotonic_increasing and np.ptp(values) < _WIDEST_MEAN_GAP * len(values)
        return bool(in_order or np.ptp(values) < len(values) or (len(steps) and (steps == 1).mean() >= 0.95))
    return bool(len(steps) >= len(firsts) and (steps == 1).mean() >= 0.95 and np.ptp(firsts) == 0)


def guess_differences(
    log: pd.DataFrame, values: Sequence[str], time: str | None, units: Mapping[str, str]
) -> list[tuple[str, str]]:
    """Pairs on one scale: by their units, or else by their names when their ranges overlap."""
    if time and is_date(log[time]):
        due = [name for name in log if is_date(log[name]) and {"due", "deadline"} & set(words_of(name))]
        dated, names = [(time, name) for name in due if name != time], list(values)
    else:
        dated, names = [], list(dict.fromkeys([*([time] if time else []), *values]))

    def scale(name: str) -> str | None:
        words = set(words_of(name))
        return "moment" if name == time or words & _MOMENT_WORDS else "mark" if words & _MARK_WORDS else None

    def share_a_scale(a: str, b: str) -> bool:
        if a in units and b in units:
            return units[a] == units[b]
        if scale(a) is None or scale(a) != scale(b):
            return False
        (a_low, a_high), (b_low, b_high) = (np.nanpercentile(numbers(log[name]), [1, 99]) for name in (a, b))
        return bool(a_low <= b_high and b_low <= a_high)

    return [*dated, *(pair for pair in combinations(names, 2) if share_a_scale(*pair))][:_MOST_DIFFERENCES]


def guess_peers(rows: LogRows, keys: Sequence[str]) -> list[str]:
    """The outcome's keys (the course), the finest key that varies within a student, and the finest that doesn't."""
    data = rows.data
    students = rows.levels(data.student)[0]
    course = [key for key in data.outcome_keys if not is_steady(students, rows.levels(key)[0])]
    own = rows.codes([data.student, *data.outcome_keys])
    finest: dict[bool, tuple[int, str]] = {}
    for key in keys:
        if key == data.student or key in data.outcome_keys:
            continue
        groups, members = (int(rows.codes([*course, key, *more]).max()) + 1 for more in ([], [data.student]))
        if members >= _FEWEST_PEERS * groups > 0:
            steady = is_steady(rows.levels(key)[0], own)
            finest[steady] = max(finest.get(steady, (0, key)), (groups, key))
    return [*course, *(key for _, key in finest.values())]
