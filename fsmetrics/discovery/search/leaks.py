"""Warnings about the ways in which a feature can look better than it is."""

import numpy as np
import pandas as pd

from fsmetrics.discovery.features.computing import Computer
from fsmetrics.discovery.features.definitions import (
    Aggregate,
    Definition,
    Relative,
    aggregates_in,
    name_of,
    steps_in,
)
from fsmetrics.discovery.logs.columns import first_rows, is_steady, level_codes
from fsmetrics.discovery.logs.rows import LogRows
from fsmetrics.discovery.search.guessing import is_label
from fsmetrics.discovery.search.rounds import FoundFeatures
from fsmetrics.discovery.search.scoring import Target
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.errors import listed

_TELLING_KEY = 0.25
_NEARLY_PERFECT = 0.98
_NEARLY_ALWAYS = 0.9
_FEWEST_REPEATS = 20


def leak_warnings(found: FoundFeatures, target: Target) -> list[str]:
    return [
        *_later_rows(found),
        *repeated_attempts(found.computer.rows, found.settings),
        *_telling_keys(found, target),
        *_copies_of_the_outcome(found),
    ]


def repeated_attempts(rows: LogRows, settings: DiscoverySettings) -> list[str]:
    """Successive rows on one item that nearly always have the same result are one attempt, written several times."""
    data = rows.data
    if not settings.past_only or data.outcome_keys or rows.times is None or rows.looks_from is None:
        return []
    students, results = rows.levels(data.student)[0], rows.levels(settings.outcome)[0]
    order = np.lexsort((rows.times, students))
    before, after = order[:-1], order[1:]
    sees = (students[before] == students[after]) & (rows.times[before] < rows.looks_from[after])
    sees &= (results[before] >= 0) & (results[after] >= 0)
    before, after = before[sees], after[sees]
    agree = results[before] == results[after]
    for name in data.log:
        if name in (settings.outcome, data.student, rows.time) or not is_label(data, name):
            continue
        codes = rows.levels(name)[0]
        same = (codes[before] == codes[after]) & (codes[after] >= 0)
        enough = max(_FEWEST_REPEATS, 0.05 * len(same)) <= same.sum() < len(same)
        # A column that restates the outcome also agrees with it, but then a change in it changes the outcome.
        if (
            enough
            and agree[same].mean() >= max(_NEARLY_ALWAYS, agree[~same].mean() + 0.2)
            and agree[~same].mean() > 0.1
        ):
            return [
                f"Rows seem to repeat an attempt: {same.sum():,} follow a row of the same {data.student} and {name}, "
                f"and {agree[same].mean():.0%} of those have its outcome. Such a row sees its own result. "
                f"Name the attempt's columns: {listed([data.student, name])}."
            ]
    return []


def _later_rows(found: FoundFeatures) -> list[str]:
    computer, data = found.computer, found.computer.data
    students, results = (level_codes(column)[0] for column in (data.students, data.outcome))
    if data.outcome_keys or (data.students.duplicated().any() and is_steady(results, students)):
        if data.timing.as_of is not None:
            return []
        protection = " Past-only mode doesn't protect it." if found.settings.past_only else ""
        return [
            "One outcome stands for many log rows, so a feature can see rows later than the moment at which you "
            f"would predict it, and may only say who stayed to the end.{protection} To forecast, give an as-of time."
        ]
    names = [
        name_of(item.definition)
        for item in found.winners
        if any(_may_see_later_rows(computer, step) for step in steps_in(item.definition))
    ]
    if not names:
        return []
    remedy = "use past-only mode" if computer.time else "name the time column and use past-only mode"
    return [
        f"Some features can see rows later than the outcome: {listed(names, 3)}. "
        f"They describe the outcome, but may not forecast it. To forecast each row's outcome, {remedy}."
    ]


def _may_see_later_rows(computer: Computer, level: Definition) -> bool:
    """An outcome row dates from its last log row. Without times, any row outside it may be later."""
    if not isinstance(level, Aggregate | Relative) or level.past_only:
        return False
    groups, outcomes = computer.rows.codes(level.keys), computer.rows.outcome_of_row
    if computer.rows.times is None:
        return not is_steady(outcomes, groups)
    times = pd.Series(computer.rows.times)
    later = times.groupby(groups).transform("max") > times.groupby(outcomes).transform("max")
    return bool((later & (groups >= 0) & (outcomes >= 0)).any())


def _telling_keys(found: FoundFeatures, target: Target) -> list[str]:
    computer, warnings = found.computer, []
    # Only a group that pools students can stand in for its key.
    pooled = [level.keys for item in found.winners for level in aggregates_in(item.definition)]
    if computer.data.timing.as_of is not None and all(computer.data.student in keys for keys in pooled):
        return []
    outcomes, y = computer.rows.outcome_of_row, pd.Series(target.values)
    for key in found.settings.keys or ():
        codes = computer.rows.levels(key)[0]
        if key == computer.data.student or not is_steady(codes, outcomes):
            continue
        by_level = y.groupby(codes[first_rows(outcomes)])
        spare = len(y) - by_level.ngroups
        if spare < by_level.ngroups:
            continue
        # Adjusted R squared: many levels explain much by chance.
        explained = 1 - np.square(y - by_level.transform("mean")).sum() / spare / y.var()
        if explained >= _TELLING_KEY:
            warnings.append(
                f"The key '{key}' alone predicts the outcome: it explains {explained:.0%} of its variance. "
                f"A feature may only be telling one {key} from another. To avoid that, exclude the key, "
                "or search each student's own rows only."
            )
    return warnings


def _copies_of_the_outcome(found: FoundFeatures) -> list[str]:
    names = [name_of(item.definition) for item in found.winners if item.line.predictiveness > _NEARLY_PERFECT]
    if not names:
        return []
    return [
        f"Some features predict the outcome almost perfectly: {listed(names, 3)}. "
        "If a column records the outcome in another form, exclude it."
    ]
