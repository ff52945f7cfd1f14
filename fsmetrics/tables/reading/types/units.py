"""What a column's numbers count, and how they come into the unit that a training file had."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fsmetrics.errors import InputError
from fsmetrics.tables.reading.cells import matching

DURATIONS = "durations in seconds"
VARIOUS_TOTALS = "marks out of various totals"
TIME_UNITS = {"D": "days?|d", "h": "hours?|hrs?|h", "min": "minutes?|mins?|m", "s": "seconds?|secs?|s"}
MOST_EXTRA_CREDIT = 1.5


def marks_out_of(totals: np.ndarray) -> str:
    """The unit of marks with these totals."""
    return f"marks out of {totals[0]:g}" if (totals == totals[0]).all() else VARIOUS_TOTALS


def quantity(unit: str) -> tuple[str, float]:
    """What a unit measures, with its seconds for a time, or its full marks for a share."""
    for symbol, spellings in TIME_UNITS.items():
        if re.fullmatch(spellings, "s" if unit == DURATIONS else unit, re.IGNORECASE):
            return "time", pd.Timedelta(f"1{symbol}").total_seconds()
    if marks := re.fullmatch(r"%|marks out of ([\d.]+)", unit):
        return "share", float(marks[1] or 100)
    return f"count of {unit.casefold().removesuffix('s')}", 1


def converted(name: str, numbers: np.ndarray, unit: str, wanted: str) -> np.ndarray:
    """Numbers in the training unit. '' stands for bare numbers."""
    (measure, size), (wanted_measure, wanted_size) = quantity(unit), quantity(wanted)
    if measure == wanted_measure:
        if size == wanted_size:
            return numbers
        return numbers * float(size) / wanted_size if measure == "time" else numbers * wanted_size / size
    if not unit:
        high = np.nanmax(numbers)
        may_be_shares = 0 < high <= 1 < wanted_size and (wanted == "%" or (numbers % 1 > 0).any())
        exceed = wanted != "%" and high > MOST_EXTRA_CREDIT * wanted_size
        certain = wanted_measure != "share" or not (may_be_shares or exceed)
    elif not wanted:
        certain = measure not in ("time", "share") and unit != VARIOUS_TOTALS
    else:
        certain = wanted == VARIOUS_TOTALS and unit.startswith("marks")
    if not certain:
        raise unconvertible(name, unit, wanted)
    return numbers


def unconvertible(name: str, unit: str, wanted: str) -> InputError:
    """The refusal of a column whose values may count something else than they did in training."""
    return InputError(
        f"Column '{name}' holds {in_words(unit)}, but the training data held {in_words(wanted)}, and no "
        "conversion is certain. Write the values as the training data did."
    )


def in_words(unit: str) -> str:
    """What a column with this unit holds."""
    if unit == DURATIONS:
        return "durations such as '1 hour 5 mins'"
    return unit if unit.startswith("marks ") else f"values in '{unit}'" if unit else "bare numbers"


# A padded first number or a year belongs to a month, as in 09/24 and 9/2024.
_POINTS = r"^(?P<points>-?(?:0|[1-9]\d*)(?:[.,]\d+)?)(?: ?/ ?| out of | of )(?P<total>[1-9]\d{0,2}(?:[.,]\d+)?|1000)$"
_PART = rf"\d{{1,6}}(?:\.\d{{1,6}})? ?(?:{'|'.join(TIME_UNITS.values())})"
_IN_WORDS = rf"(?i:{_PART}(?:,? ?{_PART}){{0,3}})"
_ONE_LETTER = r"(?i:[\d.]+ ?[dhms])"  # A class may be called 7d, and 5 m may be metres.
_ISO = r"P(?:\d{1,4}D)?T(?:\d{1,4}H)?(?:\d{1,4}M)?(?:\d{1,6}(?:\.\d{1,6})?S)?"
_THREE_PARTS = r"-?(?:\d{1,4} days?,? )?\d{1,5}:[0-5]\d:[0-5]\d(?:\.\d{1,6})?"
_TWO_PARTS = r"\d{1,4}:[0-5]\d"


def may_be_measures(values: pa.Array) -> bool:
    """A quick look at a few values, which spares most columns of words the full one."""
    sample = values[:: max(1, len(values) // 12)].to_pylist()
    return any(re.match(r"(-|PT?)?\d[\d., ]*+[A-Za-z:/]", value) for value in sample)


def find_points(values: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The 7.25 of each '7.25 / 10', null for other values; and each total."""
    parts = pc.extract_regex(values, _POINTS)
    points, totals = (pc.struct_field(parts, name) for name in ("points", "total"))
    scored, out_of = (pc.replace_substring(texts, ",", ".").cast(pa.float64()) for texts in (points, totals))
    plausible = pc.less_equal(scored, pc.multiply(out_of, MOST_EXTRA_CREDIT))
    return pc.if_else(plausible, points, None), out_of.to_numpy(zero_copy_only=False)


def have_two_parts(values: pa.Array) -> np.ndarray:
    """Which are like 12:30, which may count hours or minutes."""
    return matching(values, _TWO_PARTS)


def find_seconds(values: pa.Array, clock: str | None, expected: bool) -> np.ndarray:
    """Lengths of time in seconds; NaN for other values. `clock` says how to read 12:30.

    Values such as 5m and 7d count only where a time is `expected`.
    """
    if clock:
        completed = r"\0:00" if clock == "h:mm" else r"0:\0"
        values = pc.replace_substring_regex(values, f"^{_TWO_PARTS}$", completed)
    recognised = matching(values, f"{_IN_WORDS}|{_ISO}|{_THREE_PARTS}")
    seconds = np.full(len(values), np.nan)
    if not recognised.any() or (not expected and matching(values.filter(recognised), _ONE_LETTER).all()):
        return seconds
    texts = pd.Series(values.filter(recognised).to_pylist(), dtype=object)
    in_words = matching(values.filter(recognised), _IN_WORDS)
    for unit, spellings in TIME_UNITS.items():
        texts[in_words] = texts[in_words].str.replace(
            rf"(?i)(?<=\d) ?(?:{spellings})(?![a-z])", unit, regex=True
        )
    seconds[recognised] = pd.to_timedelta(texts, errors="coerce").dt.total_seconds()
    return seconds
