"""When the prediction is made: which log rows are known by then, and who has already left."""

from dataclasses import dataclass
from datetime import datetime
from math import isfinite

import numpy as np
import pandas as pd

from fsmetrics.arrays import Flags, Floats
from fsmetrics.discovery.logs.columns import SECONDS_PER_DAY, is_date, is_number, numbers
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.errors import InputError, counted
from fsmetrics.tables.reading.types.dates import from_serials

_FIRST_SERIAL = 20_000
"""No course lasts this many days."""


@dataclass(frozen=True)
class Timing:
    """Without `as_of`, the whole log is known."""

    as_of: str | None = None
    """A number or an ISO date on the time's scale. With `start`, the days since it."""
    start: str | None = None
    until: str | None = None
    keep_inactive: bool = False
    is_local: bool = False
    """Times with a zone keep the log's own offset. Features of earlier formats had them in UTC."""

    @classmethod
    def of(cls, settings: DiscoverySettings) -> "Timing":
        keep_inactive = settings.keep_inactive or settings.as_of is not None
        return cls(settings.as_of, settings.start, settings.until, keep_inactive, is_local=True)

    @property
    def moment(self) -> str:
        """The as-of time in words."""
        if self.start:
            return f"day {self.as_of} after '{self.start}'"
        is_a_whole_day = _as_number(str(self.as_of)) is None and ":" not in str(self.as_of)
        return f"{self.as_of} 00:00" if is_a_whole_day else str(self.as_of)

    def limit(self, times: pd.Series) -> float:
        """The latest time that is known, as `numbers` gives it. With `start`, the span since the start."""
        text, name = str(self.as_of), times.name
        if not (is_date(times) or is_number(times)):
            raise InputError(
                f"The column '{name}' holds text, so it can't be the time. Choose numbers or dates."
            )
        number = _as_number(text)
        if self.start or not is_date(times):
            if number is None:
                scale = f"counts days from '{self.start}'" if self.start else f"is on the scale of '{name}'"
                raise InputError(f"The as-of time '{text}' is not a number, but it {scale}. Give a number.")
            return number * (SECONDS_PER_DAY if is_date(times) else 1.0)
        date = None if number is not None else _as_date(text)
        if date is None:
            raise InputError(
                f"The as-of time '{text}' is not a date, but '{name}' holds dates, {span_of(times)}. "
                "Give one as YYYY-MM-DD, or name a start column to count days from."
            )
        if date.tz is None:
            date = date.tz_localize(times.dt.tz)
        elif times.dt.tz is None:
            raise InputError(f"The as-of time '{text}' has a time zone, but '{name}' has none. Leave it out.")
        return float(date.timestamp())

    def moments(self, times: pd.Series, outcomes: pd.DataFrame) -> Floats:
        """The moment of prediction for each outcome row, and last for the log rows that have none."""
        limit = self.limit(times)
        if not self.start:
            return np.full(len(outcomes) + 1, limit)
        return np.append(_on_scale(outcomes[self.start], times) + limit, np.nan)

    def ended(self, times: pd.Series, outcomes: pd.DataFrame) -> Flags:
        """Which outcome rows ended at or before their moment of prediction."""
        if not self.until or outcomes[self.until].isna().all():
            return np.zeros(len(outcomes), dtype=bool)
        ends, first = _real_ends(outcomes[self.until], times), np.nanmin(numbers(times))
        if self.start and is_date(times) and is_number(ends):
            return numbers(ends) * SECONDS_PER_DAY <= self.limit(times)
        if is_number(times) and is_number(ends) and ends.notna().any():
            size = max(1, np.nanmax(np.abs(numbers(times))))
            if ends.min() > 100 * size or 0 < 100 * ends.max() < first:
                raise InputError(
                    f"The column '{self.until}' runs {span_of(ends)}, but '{times.name}' runs {span_of(times)}, so "
                    "they count different things. Write when each student left on the scale of the time column."
                )
        return _on_scale(ends, times) <= self.moments(times, outcomes)[:-1]


@dataclass(frozen=True)
class Attrition:
    """What was cut from the log, and who was left out or kept."""

    later_rows: int = 0
    untimed_rows: int = 0
    """Log rows without a time or, with a start column, without an outcome row that has a start."""
    ended: int = 0
    unstarted: int = 0
    """Outcome rows without a start."""
    inactive: int = 0
    """Outcome rows without a log row, whether kept or not."""

    def sentences(self, timing: Timing, time: str | None) -> list[str]:
        """Fit for a methods section."""
        said = []
        if timing.as_of is not None:
            lacking = "a time or a start" if timing.start else "a time"
            untimed = f", as well as {self.untimed_rows:,} without {lacking}" if self.untimed_rows else ""
            said.append(
                f"Predictions were made as of {timing.moment}, by '{time}'. Before any feature was computed, "
                f"we cut {counted(self.later_rows, 'later log row')}{untimed}."
            )
        if timing.until:
            said.append(
                f"We left out {counted(self.ended, 'outcome row')} that had ended by then, by '{timing.until}'."
            )
        if self.unstarted:
            said.append(f"We left out {counted(self.unstarted, 'outcome row')} without a '{timing.start}'.")
        if self.inactive:
            rows = counted(self.inactive, "outcome row")
            said.append(
                f"We kept {rows} without a log row, with counts of 0."
                if timing.keep_inactive
                else f"We left out {rows} without a log row, so the results say nothing of inactive students."
            )
        return said


def as_point(as_of: str) -> float | datetime:
    """A valid as-of time, as something to sort and plot."""
    number = _as_number(as_of)
    return datetime.fromisoformat(as_of).replace(tzinfo=None) if number is None else number


def span_of(times: pd.Series) -> str:
    style = "%Y-%m-%d" if is_date(times) else "g"
    known = times.dropna() if is_date(times) else pd.Series(numbers(times)).dropna()
    return f"from {known.min():{style}} to {known.max():{style}}" if len(known) else "all missing"


def _real_ends(ends: pd.Series, times: pd.Series) -> pd.Series:
    """Systems write 'never' as 0, or as 1970 and before. Beside dates, large numbers are Unix's or Excel's."""
    if is_number(ends) and is_date(times) and ends.max() >= _FIRST_SERIAL:
        serials = numbers(ends.where(ends > 0))
        if (found := from_serials(serials)) is None:
            raise InputError(
                f"The column '{ends.name}' holds neither days nor dates. Write it as '{times.name}' is."
            )
        ends = pd.Series(found[0], ends.index, name=ends.name)
        ends = ends.dt.tz_localize("UTC") if "1970" in found[1] and times.dt.tz else ends
    is_calendar = is_date(ends) or (is_number(times) and np.nanmin(numbers(times)) >= _FIRST_SERIAL)
    return ends.where(numbers(ends) > (SECONDS_PER_DAY if is_date(ends) else 0)) if is_calendar else ends


def _on_scale(column: pd.Series, times: pd.Series) -> Floats:
    if not (is_date(column) if is_date(times) else is_number(column)):
        kind = "dates" if is_date(times) else "numbers"
        raise InputError(
            f"The column '{column.name}' is not on the scale of '{times.name}', which holds {kind}. "
            f"Choose a column of {kind}."
        )
    if is_date(column) and column.dt.tz is None:  # a bare date is one of the log's own
        column = column.dt.tz_localize(times.dt.tz, ambiguous="NaT", nonexistent="shift_forward")
    return numbers(column)


def _as_number(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if isfinite(number) else None


def _as_date(text: str) -> pd.Timestamp | None:
    try:
        return pd.Timestamp(datetime.fromisoformat(text))
    except ValueError:
        return None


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
