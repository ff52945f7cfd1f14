"""Features by plain pandas groupby: slow and obvious, to check the engine against."""

from functools import partial

import numpy as np
import pandas as pd

from fsmetrics.discovery.features.definitions import Aggregate, Column, Difference, Relative

REDUCERS = {
    "mean": lambda values: values.mean(),
    "sum": lambda values: values.sum(min_count=1),
    "max": lambda values: values.max(),
    "min": lambda values: values.min(),
    "count": lambda values: values.count(),
    "std": lambda values: values.std(ddof=1),
    "log-gap": lambda values: np.log1p(values.dropna().sort_values().diff()).mean(),
    "since-last": lambda values: values.max(),
    "trend": lambda values, times: slope(times[values.index], values),
    "distinct": lambda values: values.nunique(),
    "share": lambda values: values.mean(),
    "none": lambda values: values.count() == 0,
}


def slope(times, values):
    known = times.notna() & values.notna()
    return np.polyfit(times[known], values[known], 1)[0] if times[known].nunique() > 1 else np.nan


def per_row(log, definition):
    """The definition's value on each row of a log that is indexed from 0 and has a column `time`."""
    if isinstance(definition, Column):
        return log[definition.column].astype(float)
    if isinstance(definition, Difference):
        return log[definition.column] - log[definition.minus]
    if isinstance(definition, Relative):
        return among_peers(log, definition)
    values = per_row(log, definition.source) if definition.source else pd.Series(1.0, index=log.index)
    if definition.filter:
        values = values.where(log[definition.filter.column] == definition.filter.level)
    reduce = REDUCERS[definition.calculator]
    if definition.calculator == "trend":
        reduce = partial(reduce, times=log["time"])
    result, times = np.full(len(log), float(reduce(values[:0]))), log["time"].to_numpy()
    for _, group in values.groupby([log[key] for key in definition.keys]):
        rows = group.index.to_numpy()
        if definition.past_only:
            result[rows] = [reduce(group[times[rows] < time]) for time in times[rows]]
        else:
            result[rows] = reduce(group)
    if definition.calculator == "since-last":
        return pd.Series((times if definition.past_only else np.nan) - result)
    return pd.Series(result)


def among_peers(log, relative):
    source, values = relative.source, per_row(log, relative.source)
    if relative.past_only:
        return values - per_row(log, Aggregate("mean", source, relative.keys, past_only=True))
    keys = list(relative.keys)
    units = list({*source.keys, *keys}) if isinstance(source, Aggregate) else None
    table = log.assign(value=values).dropna(subset=["value", *(units or keys)])
    peers, result = table.drop_duplicates(units) if units else table, pd.Series(np.nan, log.index)
    for level, rows in table.groupby(keys):
        others, own = (
            peers["value"][(peers[keys] == list(level)).all(axis=1)].to_numpy(),
            rows[["value"]].to_numpy(),
        )
        percentiles = 100 * ((others < own).mean(axis=1) + (others == own).mean(axis=1) / 2)
        result[rows.index] = own[:, 0] - others.mean() if relative.measure == "distance" else percentiles
    return result
