"""Give a table's columns their roles."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from fsmetrics.dashboard.widgets.setting_controls import setting_control
from fsmetrics.tables.ids import identifies_groups
from fsmetrics.tables.labels import MOST_ORDERED_LEVELS, is_plainly_a_number, label_values, obvious_positive
from fsmetrics.tables.options import Roles
from fsmetrics.tables.reading import Table
from fsmetrics.tables.roles import is_for_splitting, unfit_columns

NUMBER, LEVELS, MEDIAN, CUT, VALUES = (
    "As a number",
    "Ordered levels",
    "Above the median",
    "Above a number",
    "Chosen values",
)
_MOST_VALUES_OFFERED = 500


def column_choice(
    label: str, columns: Sequence[str], value: str | None, key: str, none: str = "", hint: str | None = None
) -> str | None:
    """With `none`, that text stands for no column."""
    options: list[str | None] = [None, *columns] if none else list(columns)
    index = options.index(value) if value in options else 0
    return st.selectbox(
        label,
        options,
        index,
        lambda name: none if name is None else name,
        key=key,
        help=hint,
        placeholder=none or None,
    )


def roles_form(table: Table, initial: Roles, key: str) -> Roles:
    columns, (left, right) = list(table.kinds), st.columns(2)
    with left:
        label = str(column_choice("Label: the column to predict", columns, initial.label, f"{key}-label"))
        rule = label_rule(
            table.frame[label], initial if label == initial.label else Roles(label), f"{key}-{label}"
        )
    with right:
        hint = "All of a student's rows stay in one fold, so that a model is always tested on students it hasn't seen."
        student = column_choice(
            "Student column", columns, initial.student, f"{key}-student", "None: each row is a student", hint
        )
        unfit = [name for name in unfit_columns(table) if name not in (label, student)]
        usual = [
            name
            for name in columns
            if name in initial.exclude or (name in unfit and name not in initial.include)
        ]
        left_out = st.multiselect(
            "Columns to leave out",
            columns,
            usual,
            key=f"{key}-out-{student}",
            placeholder="None",
            help="Leave out anything that is only known after the label is. "
            "Ids and free text start here; remove one to include it.",
            wrap=True,
        )
        numbered = [
            name for name in columns if table.kinds[name] == "number" and identifies_groups(table, name)
        ]
        quantities = _quantities(numbered, initial, key) if numbered else []
    with left:
        pool_levels = setting_control(initial, "pool_levels", key)
    exclude, include = (
        [name for name in left_out if name not in unfit],
        [name for name in unfit if name not in left_out],
    )
    vouched_for = [
        name for name in initial.include if name in columns and name not in (*unfit, *numbered, *left_out)
    ]
    is_independent = student is None and (initial.independent_rows or initial.student is not None)
    return replace(
        rule,
        label=label,
        student=student,
        exclude=tuple(exclude),
        include=(*include, *quantities, *vouched_for),
        pool_levels=pool_levels,
        independent_rows=is_independent,
    )


def _quantities(numbered: list[str], initial: Roles, key: str) -> list[str]:
    usual = [name for name in numbered if name in initial.include]
    hint = "These numbers are named like ids of groups, so they are categories unless chosen here."
    return st.multiselect(
        "Include as quantities", numbered, usual, key=f"{key}-quantities", placeholder="None", help=hint
    )


def label_rule(column: pd.Series, start: Roles, key: str, of_a_discovery: bool = False) -> Roles:
    """With only the fields that say how the label is read. A discovery takes any number as it is, and no levels."""
    is_number, values = is_for_splitting(column), label_values(column)[:_MOST_VALUES_OFFERED]
    may_order = not of_a_discovery and (is_number or 2 < len(values) <= MOST_ORDERED_LEVELS)
    ways = [NUMBER] * is_number + [LEVELS] * may_order + [MEDIAN, CUT] * is_number + [VALUES]
    is_plain = of_a_discovery or is_plainly_a_number(column)
    given = {
        NUMBER: start.as_number,
        LEVELS: start.levels,
        MEDIAN: start.split == "median",
        CUT: start.split,
        VALUES: start.positive,
    }
    usual = next(
        (way for way in ways if given[way]), VALUES if not is_number else NUMBER if is_plain else None
    )
    way: str | None = VALUES
    if len(ways) > 1:
        hint = "The first ways keep the whole label. The others make it a yes or a no."
        way = st.selectbox("Predict it", ways, usual and ways.index(usual), key=f"{key}-way", help=hint)  # type: ignore[arg-type]
    if way == LEVELS:
        return Roles(levels=_levels(column, values, start.levels, key))
    if way == CUT:
        cut = float(column.median() if start.split in (None, "median") else str(start.split))
        return Roles(split=str(st.number_input("Positive above", value=cut, format="%g", key=f"{key}-cut")))
    if way != VALUES:
        return Roles(
            split="median" if way == MEDIAN else None,
            as_number=way == NUMBER and (start.as_number or not is_plain),
        )
    wanted = start.positive or [obvious_positive(column) or ""]
    hint = "The rows that the model should flag. All other values count as negative."
    style: dict[str, Any] = {
        "key": f"{key}-values",
        "placeholder": "Choose one or more",
        "help": hint,
        "wrap": True,
    }
    return Roles(
        positive=tuple(st.multiselect("Positive values", values, [v for v in values if v in wanted], **style))
    )


def _levels(column: pd.Series, values: list[str], start: Sequence[str], key: str) -> tuple[str, ...]:
    """Words give no order, so the user picks them in turn."""
    if is_plainly_a_number(column):
        thirds = " ".join(
            dict.fromkeys(f"{value:g}" for value in column.quantile([1 / 3, 2 / 3], interpolation="higher"))
        )
        hint = "With spaces between them. The lowest level lies below the first."
        typed = st.text_input("Levels start at", " ".join(start) or thirds, key=f"{key}-starts", help=hint)
        return tuple(word.rstrip(",;") for word in typed.split()) or tuple(thirds.split())
    usual = [value for value in start if value in values] or values * is_for_splitting(column)
    return tuple(
        st.multiselect(
            "Levels, lowest first",
            values,
            usual,
            key=f"{key}-levels",
            placeholder="Choose each in turn",
            wrap=True,
        )
    )
