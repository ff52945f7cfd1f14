"""The columns that dates give: durations, gaps, hour of day and day of week."""

from itertools import combinations

import pandas as pd

from fsmetrics.discovery.logs.columns import is_date, level_codes, numbers


def date_columns(log: pd.DataFrame, student: str) -> dict[str, tuple[pd.Series, tuple[str, ...]]]:
    """Each new column by name, with the dates that it comes from."""
    dates = {name: pd.Series(numbers(log[name]), log.index) for name in log.columns if is_date(log[name])}
    made: dict[str, tuple[pd.Series, tuple[str, ...]]] = {}
    if not dates:
        return made
    students = pd.Series(level_codes(log[student])[0], log.index)
    for start, end in combinations(dates, 2):
        made[f"seconds from {start} to {end}"] = dates[end] - dates[start], (start, end)
    for name, seconds in dates.items():
        gaps = seconds[students >= 0].sort_values(kind="stable").groupby(students).diff()
        made[f"seconds since the previous {name}"] = gaps.reindex(log.index), (name,)
        made[f"hour of {name}"] = log[name].dt.hour.astype("float64"), (name,)
        made[f"weekday of {name}"] = log[name].dt.day_name(), (name,)
    return {name: column for name, column in made.items() if name not in log.columns}
