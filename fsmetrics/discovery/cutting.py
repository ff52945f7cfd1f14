"""Cut a log at the moment of prediction."""

import numpy as np
import pandas as pd

from fsmetrics.arrays import Floats
from fsmetrics.discovery.columns import is_date, is_number, numbers
from fsmetrics.discovery.timing import Attrition, Timing, span_of
from fsmetrics.errors import InputError


def time_column(log: pd.DataFrame, named: str | None) -> str:
    time = named or next((name for name in log if is_date(log[name])), None)
    if time is None:
        raise InputError("An as-of time needs to know when each log row happened. Name the time column.")
    return time


def cut(
    log: pd.DataFrame, time: str, moments: Floats | float, timing: Timing
) -> tuple[pd.DataFrame, Attrition]:
    """The rows at or before their moments, and how many were not."""
    times = numbers(log[time])
    known, later = times <= moments, times > moments
    if not known.any():
        raise InputError(
            f"No log row is at or before {timing.moment}: '{time}' runs {span_of(log[time])}. "
            "Give an as-of time on that scale."
        )
    kept = log[known]
    for name in log:
        if not (is_number(log[name]) or is_date(log[name])):
            kept[name] = _without_later_words(kept[name], log[name][~known])
    return kept, Attrition(later_rows=int(later.sum()), untimed_rows=int((~known & ~later).sum()))


def _without_later_words(kept: pd.Series, dropped: pd.Series) -> pd.Series:
    """A column that is text only because of a word in a later row is numbers, as it was at the time."""
    texts, later = (pd.Series(column.dropna().unique(), dtype=str) for column in (kept, dropped))
    plain = r"-?(0|[1-9]\d{0,14})(\.\d+)?"
    if len(texts) and texts.str.fullmatch(plain).all() and not later.str.fullmatch(plain).all():
        return pd.to_numeric(kept.astype(object).where(kept.notna(), np.nan))
    return kept
