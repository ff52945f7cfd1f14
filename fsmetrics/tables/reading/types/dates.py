"""Dates and times in their usual spellings."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from fsmetrics.tables.reading.cells import TextColumn, matching

_MONTH_NAMES = (
    "january januar janvier enero janeiro ene",
    "february februar février febrero fevereiro fev",
    "march märz mars marzo março",
    "april avril abril abr",
    "may mai mayo maio",
    "june juni juin junio junho",
    "july juli juillet julio julho",
    "august août agosto ago",
    "september sept septembre septiembre setembro set",
    "october oktober okt octobre octubre outubro out",
    "november novembre noviembre novembro",
    "december dezember dez décembre diciembre dezembro dic",
)
_MONTHS = {
    name: f"m{month}" for month, names in enumerate(_MONTH_NAMES, 1) for name in [names[:3], *names.split()]
}
# For a date's three fields, in which a month's name has become m1 to m12. dateutil would swap day and month unasked.
_PLAIN_FORMATS = ("%Y %m %d", "%d m%m %Y", "%d m%m %y", "m%m %d %Y", "m%m %d %y")
_FORMATS = {"day-first": ("%d %m %Y", "%d %m %y"), "month-first": ("%m %d %Y", "%m %d %y")}
_NAME = r"[a-zäéûç]{3,10}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
_DATE = "|".join(
    [
        r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}",
        r"\d{4}年\d{1,2}月\d{1,2}日",
        r"\d{1,2}[-/.] ?\d{1,2}[-/.] ?\d{4}",
        r"\d{1,2}/\d{1,2}/\d\d|\d\d-\d\d-\d\d|\d\d\.\d\d\.\d\d",
        rf"{_DAY}[-/ ]?{_NAME}[-/, ]*(?:\d{{4}}|\d\d)",
        rf"{_NAME}[- ]{_DAY}[-, ]+(?:\d{{4}}|\d\d)",
    ]
)
_MOMENT = (
    rf"(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(?P<date>{_DATE})"
    r"(?:(?:[T_:]|,? +(?:at )?)(?P<time>(?:[01]?\d|2[0-4])[:.][0-5]?\d(?:[:.](?:[0-5]?\d|60))?)"
    r"(?:[.,](?P<fraction>\d{1,9}))?"
    "[ \xa0\u202f]?"
    r"(?P<half>[ap]\.?m\.?)? ?(?:(?P<zone>Z|UTC|GMT|(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?)"
    r"|(?P<zone_name>(?-i:[A-Z]{2,4}T|MES?Z|MSK|[A-Z][a-z]+/[A-Za-z_/]+)))?"
    r"(?: \([^()]{1,60}\))?)?$"
)
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,6})?)?)?")
_SHORT_ISO = r"\d\d-(?:0[1-9]|1[0-2])-(?:[0-2]\d|3[01])"
_LOOKS_LIKE_DATE = re.compile(_MOMENT, re.ASCII)
# Units to a day, and Excel's number for day 0: for Excel, Unix seconds and Unix milliseconds.
_DAY_COUNTS = ((1, 0), (86_400, 25_569), (86_400_000, 25_569))
# Two-digit years below this are in the 2000s, as POSIX has it.
CENTURY_TURN = 69


def looks_like_date(cell: str) -> bool:
    return bool(_LOOKS_LIKE_DATE.match(cell))


@dataclass(frozen=True)
class Moments:
    """A column's distinct values as dates, read in each order; NaT where that gives no date."""

    by_order: dict[str, np.ndarray]
    offset: int | None = None
    """The commonest of those from UTC, in seconds. None if no value has one."""
    zone_names: tuple[str, ...] = ()
    """These give no offset, as CST and IST each stand for several."""
    short_years: bool = False
    may_start_with_year: bool = False

    @property
    def recognised(self) -> np.ndarray:
        return self.fits("day-first") | self.fits("month-first")

    def fits(self, order: str) -> np.ndarray:
        return ~np.isnat(self.by_order[order])

    @property
    def evident_orders(self) -> set[str]:
        """The orders that some value can only be read in."""
        day, month = self.fits("day-first"), self.fits("month-first")
        only = {"day-first": day & ~month, "month-first": month & ~day}
        return {order for order, values in only.items() if values.any()}

    def ambiguous(self) -> np.ndarray:
        day, month = self.by_order["day-first"], self.by_order["month-first"]
        return self.fits("day-first") & self.fits("month-first") & (day != month)


def iso_moments(texts: pa.Array) -> np.ndarray | None:
    """None unless all are ISO dates or times without a zone."""
    if not _ISO.fullmatch(texts[0].as_py()):
        return None
    try:
        return texts.cast(pa.timestamp("us")).to_numpy(zero_copy_only=False).copy()
    except pa.ArrowInvalid:
        return None


def find_moments(values: pa.Array) -> Moments | None:
    """None if the values don't look like dates."""
    sample = values[:: max(1, len(values) // 12)].to_pylist()
    if not any(map(looks_like_date, sample)):
        return None
    if (moments := iso_moments(values)) is not None:
        return Moments({"day-first": moments, "month-first": moments})
    parts = pc.extract_regex(values, _MOMENT)
    dates, times, halves, zones = (
        TextColumn.of(pc.struct_field(parts, name)) for name in ("date", "time", "half", "zone")
    )
    fractions = pc.utf8_rpad(pc.struct_field(parts, "fraction").fill_null(""), 9, "0").cast(pa.int64())
    clock = _spans(times) + (fractions.to_numpy() // 1000).astype("m8[us]")
    half, noon = pd.Series(halves.strings()).str[:1].str.lower(), np.timedelta64(12, "h")
    clock[(half == "a") & (clock >= noon)] -= noon
    clock[(half == "p") & (clock < noon)] += noon
    clock -= _spans(zones)
    written = [re.findall(r"\d+|[a-zäéûç]{3,}", text.lower()) for text in dates.values.to_pylist()]
    texts = [" ".join(_MONTHS.get(field, field) for field in fields) for fields in written]
    by_order = {
        order: dates.spread(_days(texts, *_PLAIN_FORMATS, *formats)) + clock
        for order, formats in _FORMATS.items()
    }
    return Moments(
        by_order,
        offset=_commonest_offset(zones),
        zone_names=tuple(filter(None, pc.unique(pc.struct_field(parts, "zone_name")).to_pylist())),
        short_years=any(len(fields[0]) != 4 and len(fields[-1]) == 2 for fields in written),
        may_start_with_year=bool(matching(dates.values, _SHORT_ISO).all()),
    )


def _days(texts: list[str], *formats: str) -> np.ndarray:
    """By whichever format fits; NaT if none does."""
    return np.fmin.reduce(
        [pd.to_datetime(texts, format=one, errors="coerce").as_unit("us") for one in formats]
    )


def _spans(clocks: TextColumn) -> np.ndarray:
    """Times of day and offsets from UTC, as lengths of time; 0 where there is none."""
    pattern = r"(-)?(\d\d?)(?:(?:[:.]|(?=\d\d$))(\d\d?))?(?:[:.](\d\d?))?$"
    fields = pd.Series(clocks.values.to_pylist(), dtype="str").str.extract(pattern)
    seconds = fields[[1, 2, 3]].astype(float).fillna(0).to_numpy() @ [3600, 60, 1]
    return clocks.spread(np.where(fields[0].isna(), seconds, -seconds)).astype("m8[s]")


def may_be_serials(name: str, numbers: np.ndarray) -> bool:
    """Whether these may be Excel's day numbers or Unix times: by the column's name, or as a few recent years."""
    low, high = np.nanmin(numbers), np.nanmax(numbers)
    if not re.search(r"(?<![a-z])(date|day|time|timestamp|datetime)(?![a-z])", name.lower()):
        recent = any(
            40_000 <= (low / day + start) < (high / day + start) < 48_000 for day, start in _DAY_COUNTS
        )
        return recent and len(numbers) >= 20 and high < 1.05 * low
    return any(least <= low and high < most for least, most in ((25_000, 60_000), (5e8, 3e9), (5e11, 3e12)))


def from_serials(numbers: np.ndarray) -> tuple[np.ndarray, str] | None:
    """Numbers that the user calls dates, and what they were taken to count; None if nothing fits."""
    low, high = np.nanmin(numbers), np.nanmax(numbers)
    if low >= 1000_01_01 and high <= 2999_12_31:
        days = _days([f"{number:.0f}" for number in numbers], "%Y%m%d")
        return None if (np.isnat(days) != np.isnan(numbers)).any() else (days, "year, month and day")
    for least, most, start, milliseconds, meaning in (
        (10_000, 80_000, "1899-12-30", 86_400_000, "Excel's day numbers"),
        (1e8, 1e10, "1970-01-01", 1000, "seconds since 1970"),
        (1e11, 1e13, "1970-01-01", 1, "milliseconds since 1970"),
    ):
        if least <= low and high < most:
            return np.datetime64(start, "us") + np.round(numbers * milliseconds).astype("m8[ms]"), meaning
    return None


def _commonest_offset(zones: TextColumn) -> int | None:
    if not any(zones.values.to_pylist()):
        return None
    return int(
        pd.Series(_spans(zones)[pd.Series(zones.strings()).fillna("") != ""]).mode()[0].total_seconds()
    )
