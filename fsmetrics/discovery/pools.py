"""What a search has to work with: keys, values on a row, and filters."""

from dataclasses import dataclass, replace

import numpy as np

from fsmetrics.discovery.columns import is_steady
from fsmetrics.discovery.definitions import Column, Difference, Filter
from fsmetrics.discovery.key_sets import KeySets
from fsmetrics.discovery.rows import LogRows
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.discovery.targets import positive_levels
from fsmetrics.errors import counted


@dataclass(frozen=True)
class Pool:
    """Columns that are searched together: one bucket, or all of them."""

    keys: tuple[str, ...]
    columns: tuple[Column | Difference, ...]
    filters: tuple[Filter, ...]


def whole_pool(rows: LogRows, key_sets: KeySets, settings: DiscoverySettings) -> tuple[Pool, list[str]]:
    """Everything that the settings' roles name, and notes on what was left out."""
    notes, filters = [], []
    columns: list[Column | Difference] = [
        Column(name) for name in settings.values or () if name != settings.outcome
    ]
    columns += [Difference(*pair) for pair in settings.differences or ()]
    if settings.outcome in (settings.values or ()):
        if why := _why_the_outcome_has_no_past(rows, key_sets, settings):
            notes.append(f"'{settings.outcome}' was not aggregated: {why}.")
        else:
            columns.append(Column(settings.outcome, positive_levels(rows.data.outcome, settings)))
    for name in settings.filters or ():
        codes, levels = rows.levels(name)
        ranked = sorted(zip(-np.bincount(codes[codes >= 0], minlength=len(levels)), levels, strict=True))
        filters += [Filter(name, level) for _, level in ranked[: settings.max_levels]]
        if len(levels) > settings.max_levels:
            tried = f"the commonest {settings.max_levels} were tried as filters"
            notes.append(f"'{name}' has {counted(len(levels), 'level')}; {tried}.")
    return Pool(tuple(settings.keys or ()), tuple(columns), tuple(filters)), notes


def split_into_buckets(whole: Pool, settings: DiscoverySettings) -> list[Pool]:
    named = [set(names) for names in settings.buckets.values()]
    if not named:
        return [whole]
    used = {*whole.keys, *(column.column for column in whole.columns), *(settings.filters or ())}
    pools = [
        Pool(
            tuple(key for key in whole.keys if key in names),
            tuple(column for column in whole.columns if column.column in names),
            tuple(found for found in whole.filters if found.column in names),
        )
        for names in [*named, used.difference(*named)]
        if names & used
    ]
    return [pool if pool.keys else replace(pool, keys=(settings.student,)) for pool in pools]


def _why_the_outcome_has_no_past(rows: LogRows, key_sets: KeySets, settings: DiscoverySettings) -> str | None:
    """Earlier outcomes must really be earlier, and not one result copied onto several rows."""
    if rows.data.outcome_keys:
        return "its table doesn't say when it became known"
    results = rows.levels(settings.outcome)[0]
    if settings.attempt:
        # The rows of one attempt never see each other, so only its first counts here.
        attempts = rows.codes([settings.student, *settings.attempt])
        is_first = np.isin(np.arange(len(attempts)), np.unique(attempts, return_index=True)[1])
        results = np.where(is_first | (attempts < 0), results, -1)
    for chosen in key_sets.among(tuple(settings.keys or ())):
        groups = np.where(results >= 0, rows.codes(chosen), -1)
        repeats = (groups >= 0).sum() - len(np.unique(groups[groups >= 0]))
        if (
            settings.student in chosen
            and repeats >= 0.1 * (results >= 0).sum()
            and is_steady(results, groups)
        ):
            return f"it never changes within one {' and '.join(chosen)}, so earlier rows would give it away"
    return None
