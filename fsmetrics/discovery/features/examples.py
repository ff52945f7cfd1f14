"""A few log rows, and the steps that lead from them to a feature's value."""

import numpy as np
import pandas as pd

from fsmetrics.arrays import Ints
from fsmetrics.discovery.calculators import CALCULATORS
from fsmetrics.discovery.features.computing import Computer
from fsmetrics.discovery.features.definitions import (
    Aggregate,
    Column,
    Definition,
    Relative,
    columns_in,
    has_one_value,
    steps_in,
)
from fsmetrics.discovery.features.fitted import DiscoveredFeature
from fsmetrics.discovery.features.sentences import Wording
from fsmetrics.errors import counted

_MOST_ROWS = 12
_IDEAL_ROWS = 5
_ROWS_CONSIDERED = 200


def worked_example(feature: DiscoveredFeature, computer: Computer, wording: Wording) -> pd.DataFrame:
    """The rows behind one value: the columns read, each step's values, and last the feature itself.

    The index is the log's row number. `attrs["rows_in_group"]` exceeds the length if the group was cut,
    and `attrs["steps"]` works the value out in sentences.
    """
    data, definition = computer.data, feature.definition
    averaged = bool(data.outcome_keys) and not has_one_value(definition, {data.student, *data.outcome_keys})
    row, rows = _small_group(definition, computer, averaged)
    shown = rows[:_MOST_ROWS]
    names = [data.student, *data.outcome_keys, *([computer.time] if computer.time else [])]
    table = data.log.iloc[shown][list(dict.fromkeys([*names, *columns_in(definition)]))]
    steps = [
        step for step in reversed(list(steps_in(definition))) if not isinstance(step, Column) or step.levels
    ]
    for step in steps:
        if isinstance(step, Relative) and step.measure == "distance":
            table["classmates' mean"] = (computer.per_row(step.source) - computer.per_row(step))[shown]
        if step != definition or averaged:
            table[wording.on_a_row(step)] = computer.per_row(step)[shown]
    values = np.append(computer.per_outcome(definition), np.nan)
    table[feature.name] = values[data.outcome_of_row[shown]]

    said = _steps_on_a_row(definition, computer, wording, row)
    if averaged:
        each = computer.per_row(definition)[rows]
        said = [f"On one row: {text}" for text in said]
        said.append(
            f"The mean over their rows, of {_listed(each)}, is {_number(values[data.outcome_of_row[row]])}."
        )
    table.attrs = {"rows_in_group": len(rows), "steps": said}
    return table


def _steps_on_a_row(definition: Definition, computer: Computer, wording: Wording, row: int) -> list[str]:
    """From the last aggregate outward. The table's columns show the steps that are taken row by row."""
    result = f"“{wording.on_a_row(definition)}” is {_number(computer.per_row(definition)[row])}."
    if isinstance(definition, Relative):
        own, value = computer.per_row(definition.source)[row], computer.per_row(definition)[row]
        inner = _steps_on_a_row(definition.source, computer, wording, row)
        if definition.measure == "distance":
            return [*inner, f"Their classmates' mean is {_number(own - value)}, so {result}"]
        return [
            *inner,
            f"{_number(value)}% of their class is lower, counting half of those who tie, so {result}",
        ]
    if not isinstance(definition, Aggregate):
        return [result] if not isinstance(definition, Column) else []
    seen, calculator = computer.rows_seen(definition, row), CALCULATORS[definition.calculator]
    if calculator.from_now and len(seen):
        last = computer.data.log[computer.time].iloc[seen[-1]]
        return [f"The last of {counted(len(seen), 'row')} is at {last}, so {result}"]
    if definition.source is None or calculator.reads in ("time", "levels") or not len(seen):
        return [f"From {counted(len(seen), 'row')}, {result}"]
    return [f"From {_listed(computer.per_row(definition.source)[seen])}, {result}"]


def _small_group(definition: Definition, computer: Computer, averaged: bool) -> tuple[int, Ints]:
    """A row that has a value, and the rows behind that value: about five, where there is such a row."""
    outcomes = computer.data.outcome_of_row
    valued = np.flatnonzero(~np.isnan(computer.per_row(definition)[: len(outcomes)]) & (outcomes >= 0))
    considered = valued[:: len(valued) // _ROWS_CONSIDERED + 1] if len(valued) else np.arange(1)
    source = definition.source if isinstance(definition, Relative) else definition
    if averaged:
        order = np.argsort(outcomes, kind="stable")
        spans = (np.searchsorted(outcomes[order], outcomes[considered], side) for side in ("left", "right"))
        groups = [order[begin:end] for begin, end in zip(*spans, strict=True)]
    elif isinstance(source, Aggregate):
        groups = [computer.rows_seen(source, row) for row in considered]
        groups = [
            np.append(rows, row) if source.past_only or not len(rows) else rows
            for rows, row in zip(groups, considered, strict=True)
        ]
    else:
        return int(considered[0]), considered[:_IDEAL_ROWS]
    best = min(range(len(groups)), key=lambda at: abs(np.log(len(groups[at]) / _IDEAL_ROWS)))
    return int(considered[best]), groups[best]


def _listed(values: np.ndarray) -> str:
    values = values[~np.isnan(values)]
    rest = f" and {len(values) - _MOST_ROWS:,} more" if len(values) > _MOST_ROWS else ""
    return ", ".join(map(_number, values[:_MOST_ROWS])) + rest


def _number(value: float) -> str:
    return "missing" if np.isnan(value) else f"{value:.0f}" if abs(value) >= 1e4 else f"{value:.4g}"
