"""Quantities written in several parts: points out of a total, and lengths of time."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fsmetrics.tables.reading.cells import matching
from fsmetrics.tables.reading.types.units import MOST_EXTRA_CREDIT, TIME_UNITS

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
