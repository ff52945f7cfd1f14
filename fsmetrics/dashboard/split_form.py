"""Choose whom the models are tested on."""

from typing import Any

import streamlit as st

from fsmetrics.dashboard.loading import data_of, kept
from fsmetrics.engine.column_splitters import MOST_LEVELS
from fsmetrics.engine.spec import StudySpec
from fsmetrics.errors import InputError
from fsmetrics.tables.labels import label_values
from fsmetrics.workflows.splitting import splittable_columns

_RANDOM, _HELD_BACK, _EACH = "Students at random", "A later year or class", "Each school or course in turn"


def split_form(spec: StudySpec, key: str) -> dict[str, Any]:
    """The settings `test_on` and `leave_out`."""
    now, ways = spec.settings, [_RANDOM, _HELD_BACK, _EACH]
    levels = kept(
        lambda: _levels(spec), "levels", spec.source, spec.roles, spec.discovery, sources=spec.sources
    )
    first, second, third = st.columns(3)
    usual = _HELD_BACK if now.test_on else _EACH if now.leave_out else _RANDOM
    hint = "Testing on a later year or on another school shows whether a result carries over."
    way = first.selectbox("Test on", ways, ways.index(usual), key=f"{key}-way", help=hint)
    if way == _RANDOM:
        return {"test_on": {}, "leave_out": None}
    if not levels:
        raise InputError(f"No column has 2 to {MOST_LEVELS} values. Test on students at random.")
    index = list(levels).index(now.split_column) if now.split_column in levels else None
    name = second.selectbox("Column that tells them apart", levels, index, key=f"{key}-column")
    if name is None:
        st.info("Choose the column, such as the year or the school. It will be no feature.")
        st.stop()
    if way == _EACH:
        return {"test_on": {}, "leave_out": name}
    start = [value for value in now.test_on.get(name, ()) if value in levels[name]] or levels[name][-1:]
    values = third.multiselect("Values to test on", levels[name], start, key=f"{key}-{name}", wrap=True)
    return {"test_on": {name: tuple(values)}, "leave_out": None}


def _levels(spec: StudySpec) -> dict[str, list[str]]:
    columns = splittable_columns(data_of(spec)).items()
    return {name: label_values(column) for name, column in columns if 2 <= column.nunique() <= MOST_LEVELS}
