"""Choose the groups of a study, or add groups to one that has finished."""

from dataclasses import replace

import pandas as pd
import streamlit as st

from fsmetrics.dashboard.shell.loading import data_of, kept
from fsmetrics.engine.settings import Settings
from fsmetrics.errors import InputError
from fsmetrics.recipe.record import Recipe
from fsmetrics.tables.grouping import EACH, MOST_VALUES_UNBANDED
from fsmetrics.workflows.groups import group_columns

_EVEN, _GIVEN, _VALUES = "Bands of equal size", "Bands that I choose", "A group for each value"


def columns_of(recipe: Recipe) -> pd.DataFrame:
    data = replace(recipe, settings=Settings())
    return kept(lambda: group_columns(data_of(recipe)), "group columns", data, sources=recipe.sources)


def _offered(recipe: Recipe) -> list[str]:
    return [name for name in columns_of(recipe) if name not in (recipe.roles.label, recipe.roles.student)]


def groups_control(recipe: Recipe, key: str) -> tuple[str, ...]:
    return tuple(
        st.multiselect(
            "Groups to compare",
            list(dict.fromkeys([*_offered(recipe), *recipe.settings.groups])),
            recipe.settings.groups,
            key=f"{key}-groups",
            placeholder="None, or columns such as gender",
            help="They change no model. You can add more, and choose a number's bands, once the run has finished.",
            wrap=True,
            width=480,
        )
    )


def new_groups(recipe: Recipe) -> str | None:
    """Controls for one more column. Once the button is pressed, what to group by."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.selectbox("Column", _offered(recipe), None, key="groups-column", width=260)
        column, way, starts = columns_of(recipe).get(name), _EVEN, ""
        if pd.api.types.is_numeric_dtype(column) and column.nunique() > 2:
            ways = [_VALUES, _GIVEN] if column.nunique() <= MOST_VALUES_UNBANDED else [_EVEN, _GIVEN, _VALUES]
            way = st.selectbox("Groups", ways, key=f"groups-way-{name}", width=240)
        if way == _GIVEN:
            hint = "With spaces between them."
            starts = st.text_input(
                "Bands start at", placeholder="18 21 25", help=hint, key="groups-starts", width=200
            )
        if not st.button("Add these groups", type="primary", disabled=name is None):
            return None
    if way == _GIVEN:
        return ":".join([str(name), *_numbers(starts)])
    return f"{name}:{EACH}" if way == _VALUES and column.nunique() > MOST_VALUES_UNBANDED else name


def _numbers(text: str) -> list[str]:
    words = [word.rstrip(",;") for word in text.split()]
    if not words or pd.to_numeric(pd.Series(words), errors="coerce").isna().any():
        raise InputError(
            "Type the numbers at which bands start, with spaces between them, such as 18 21.5 25."
        )
    return words
