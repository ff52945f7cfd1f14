"""A few log rows that show how a feature is computed."""

import numpy as np
import pandas as pd

from fsmetrics.arrays import Ints
from fsmetrics.discovery.computing import Computer
from fsmetrics.discovery.definitions import Aggregate, aggregates_in, columns_in
from fsmetrics.discovery.fitted import DiscoveredFeature
from fsmetrics.discovery.sentences import sentence

_MOST_ROWS = 12
_IDEAL_ROWS = 5
_ROWS_CONSIDERED = 200


def worked_example(feature: DiscoveredFeature, computer: Computer) -> pd.DataFrame:
    """One small group's rows: the columns read, each inner feature, and last the feature itself.

    The index is the log's row number. `attrs["rows_in_group"]` exceeds the length if the group was cut.
    """
    data, definition = computer.data, feature.definition
    rows = _small_group(feature, computer)
    shown = rows[:_MOST_ROWS]
    names = [data.student, *data.outcome_keys, *([computer.time] if computer.time else [])]
    table = data.log.iloc[shown][list(dict.fromkeys([*names, *columns_in(definition)]))]
    for inner in reversed(list(aggregates_in(definition))[1:]):
        table[sentence(inner, data.student)] = computer.per_row(inner)[shown]
    if data.outcome_keys:
        table["on this row"] = computer.per_row(definition)[shown]
    values = np.append(np.nan_to_num(computer.per_outcome(definition), nan=feature.fill), np.nan)
    table[feature.name] = values[data.outcome_of_row[shown]]
    table.attrs["rows_in_group"] = len(rows)
    return table


def _small_group(feature: DiscoveredFeature, computer: Computer) -> Ints:
    definition, outcomes = feature.definition, computer.data.outcome_of_row
    valued = np.flatnonzero(~np.isnan(computer.per_row(definition)) & (outcomes >= 0))
    considered = valued[:: len(valued) // _ROWS_CONSIDERED + 1] if len(valued) else np.arange(1)
    if isinstance(definition, Aggregate):
        groups = [computer.rows_seen(definition, row) for row in considered]
        if definition.past_only:
            groups = [np.append(rows, row) for rows, row in zip(groups, considered, strict=True)]
        groups = [rows for rows in groups if len(rows)] or [considered[:1]]
    elif computer.data.outcome_keys:
        groups = [np.flatnonzero(outcomes == outcomes[row]) for row in considered]
    else:
        groups = [considered[:_IDEAL_ROWS]]
    return min(groups, key=lambda rows: abs(np.log(len(rows) / _IDEAL_ROWS)))
