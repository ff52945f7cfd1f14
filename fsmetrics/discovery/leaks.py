"""Warnings about the ways in which a feature can look better than it is."""

import numpy as np
import pandas as pd

from fsmetrics.discovery.columns import first_rows, is_steady
from fsmetrics.discovery.computing import Computer
from fsmetrics.discovery.definitions import Aggregate, aggregates_in, name_of
from fsmetrics.discovery.search import Shortlist
from fsmetrics.discovery.targets import Target
from fsmetrics.errors import listed

_TELLING_KEY = 0.25
_NEARLY_PERFECT = 0.98


def leak_warnings(found: Shortlist, target: Target) -> list[str]:
    return [*_later_rows(found), *_telling_keys(found, target), *_copies_of_the_outcome(found)]


def _later_rows(found: Shortlist) -> list[str]:
    computer, warnings = found.computer, []
    names = [
        name_of(item.definition)
        for item in found.winners
        if any(_may_see_later_rows(computer, level) for level in aggregates_in(item.definition))
    ]
    if names:
        remedy = "use past-only mode" if computer.time else "name the time column and use past-only mode"
        warnings.append(
            f"Some features can see rows later than the outcome: {listed(names, 3)}. "
            f"They describe the outcome, but may not forecast it. To forecast, {remedy}."
        )
    if computer.data.outcome_keys:
        warnings.append(
            "The outcome table doesn't say when each outcome was decided, so a feature can see log rows "
            "later than that. To forecast, first cut the log at the moment of prediction."
        )
    return warnings


def _may_see_later_rows(computer: Computer, level: Aggregate) -> bool:
    """An outcome row dates from its last log row. Without times, any row outside it may be later."""
    if level.past_only:
        return False
    groups, outcomes = computer.codes(level.keys), computer.data.outcome_of_row
    if computer.times is None:
        return not is_steady(outcomes, groups)
    times = pd.Series(computer.times)
    later = times.groupby(groups).transform("max") > times.groupby(outcomes).transform("max")
    return bool((later & (groups >= 0) & (outcomes >= 0)).any())


def _telling_keys(found: Shortlist, target: Target) -> list[str]:
    computer, warnings = found.computer, []
    outcomes, y = computer.data.outcome_of_row, pd.Series(target.values)
    for key in found.settings.keys or ():
        codes = computer.levels(key)[0]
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


def _copies_of_the_outcome(found: Shortlist) -> list[str]:
    names = [name_of(item.definition) for item in found.winners if item.line.predictiveness > _NEARLY_PERFECT]
    if not names:
        return []
    return [
        f"Some features predict the outcome almost perfectly: {listed(names, 3)}. "
        "If a column records the outcome in another form, exclude it."
    ]
