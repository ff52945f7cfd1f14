"""Give the log's columns their roles, guessing those that the settings leave open."""

from dataclasses import replace

from fsmetrics.arrays import Ints
from fsmetrics.discovery.logs.columns import is_date, is_number, is_steady
from fsmetrics.discovery.logs.joined import Joined
from fsmetrics.discovery.logs.rows import LogRows
from fsmetrics.discovery.search.guessing import (
    UNIT_NAME,
    guess_differences,
    guess_peers,
    is_counter,
    is_label,
)
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.errors import InputError, require_known

_MOST_GUESSED_KEYS = 6
_MOST_GUESSED_FILTERS = 4
_MOST_LEVELS_OF_A_TRAIT = 4
_MOST_LEVELS_OF_A_FILTER = 200


def guess_roles(data: Joined, settings: DiscoverySettings) -> DiscoverySettings:
    """The settings with every role filled in, and checked against the data."""
    log = data.log
    settings = _with_student(settings, data.student)
    for name in settings.named_columns():
        require_known(name, dict.fromkeys([*log.columns, settings.outcome]), "column")
    for name in [*(settings.values or ()), *(name for pair in settings.differences or () for name in pair)]:
        if name != settings.outcome:
            _require_numbers(data, name)
    for a, b in settings.differences or ():
        if is_date(log[a]) != is_date(log[b]):
            raise InputError(f"Only one of '{a}' and '{b}' holds dates. Subtract columns on one scale.")
    hidden = {
        settings.outcome,
        settings.student,
        *settings.exclude,
        *(set(data.untimed) - set(settings.known)),
    }
    free = [name for name in log if not hidden & {name, *data.from_dates.get(name, ())}]
    time, rows = _time(data, settings, free), LogRows(data, None)

    bucketed = {name for names in settings.buckets.values() for name in names}
    free = [name for name in free if name in bucketed or _is_worth_a_guess(rows, name, time)]
    labels = [name for name in free if is_label(data, name) and name not in (*(settings.values or ()), time)]
    keys = _guess_keys(rows, labels, bucketed) if settings.keys is None else settings.keys
    filters = _guess_filters(rows, labels, settings) if settings.filters is None else settings.filters
    values, differences, peers = settings.values, settings.differences, settings.peers
    if values is None:
        values = [name for name in free if is_number(log[name]) and name not in {*labels, *keys, *filters}]
        if settings.past_only and not data.outcome_keys and settings.outcome not in settings.exclude:
            values.append(settings.outcome)
    if differences is None:
        measured = [
            name
            for name in values
            if name not in (settings.outcome, *data.from_dates) and is_number(log[name])
        ]
        clock = time if time and time not in hidden and not is_counter(rows, time) else None
        differences = guess_differences(
            log.drop(columns=list(hidden), errors="ignore"), measured, clock, settings.units
        )
    if settings.values is None:
        # A due date is something to be late for. Its mean or total says nothing about a student.
        values = [name for name in values if (time, name) not in differences or name in bucketed]
    if peers is None:
        peers = () if settings.own_rows_only else guess_peers(rows, keys)
    keys = [settings.student, *keys]
    return replace(
        settings, keys=keys, values=values, filters=filters, time=time, differences=differences, peers=peers
    )


def _time(data: Joined, settings: DiscoverySettings, free: list[str]) -> str | None:
    log = data.log
    time = settings.time or data.time or next((name for name in free if is_date(log[name])), None)
    if time is None:
        if settings.past_only:
            raise InputError("Past-only mode needs to know which rows came first. Name the time column.")
        return None
    if log[time].nunique() <= 1 and not data.time:
        if settings.past_only:
            raise InputError(
                f"The time '{time}' has one value, so no row is earlier than another. Choose another column."
            )
        return None
    _require_numbers(data, time)
    return time


def _require_numbers(data: Joined, name: str) -> None:
    if not (is_number(data.log[name]) or is_date(data.log[name])):
        raise InputError(
            f"The column '{name}' holds text, so it can't be a value or the time. Use it as a key or a filter."
        )


def _with_student(settings: DiscoverySettings, student: str) -> DiscoverySettings:
    """The user may have named the student as the outcome table does."""
    keys = settings.keys and [key for key in settings.keys if key != settings.student]
    exclude = [name for name in settings.exclude if name not in (student, settings.student)]
    return replace(settings, student=student, keys=keys, exclude=exclude)


def _is_worth_a_guess(rows: LogRows, name: str, time: str | None) -> bool:
    column, dates = rows.data.log[name], rows.data.from_dates.get(name, ())
    from_a_second_date = len(dates) == 1 and dates != (time,)
    if name == time or from_a_second_date or is_date(column) or column.nunique() <= 1:
        return False
    return is_label(rows.data, name) or not is_counter(rows, name)


def _logged_codes(rows: LogRows, name: str) -> tuple[Ints, int]:
    """The level codes without the stand-ins, and the number of their levels."""
    codes = rows.levels(name)[0][: len(rows.data.log)]
    return codes, int(codes.max(initial=-1)) + 1


def _guess_keys(rows: LogRows, labels: list[str], bucketed: set[str]) -> list[str]:
    data, students = rows.data, _logged_codes(rows, rows.data.student)[0]
    keys = []
    for name in labels:
        codes, levels = _logged_codes(rows, name)
        # A second id would put students into the saved look-ups, and a trait such as gender is only recoded.
        is_trait = levels <= _MOST_LEVELS_OF_A_TRAIT and not UNIT_NAME.search(name)
        if is_steady(codes, students) and (is_trait or is_steady(students, codes)):
            continue
        if 2 * levels <= len(codes) and name not in data.from_dates:
            keys.append(name)
    keys.sort(key=lambda name: name not in data.outcome_keys)
    return keys[:_MOST_GUESSED_KEYS] + [name for name in labels if name in bucketed]


def _guess_filters(rows: LogRows, labels: list[str], settings: DiscoverySettings) -> list[str]:
    """Text columns that vary within a student, and so can pick out some of their rows."""
    data, students = rows.data, _logged_codes(rows, rows.data.student)[0]
    # Whoever names both the keys and the values has chosen the columns to search.
    chosen = settings.named_columns() if settings.keys and settings.values else labels
    sizes = {}
    for name in labels:
        if name in chosen and name not in data.outcome_keys and not is_number(data.log[name]):
            codes, levels = _logged_codes(rows, name)
            if levels <= min(_MOST_LEVELS_OF_A_FILTER, len(codes) / 4) and not is_steady(codes, students):
                sizes[name] = levels
    return sorted(sizes, key=sizes.__getitem__)[:_MOST_GUESSED_FILTERS]
