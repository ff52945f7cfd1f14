"""Give a table's columns their roles."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from fsmetrics.dashboard.widgets.setting_controls import setting_control
from fsmetrics.tables.ids import identifies_groups
from fsmetrics.tables.labels import label_values, obvious_positive
from fsmetrics.tables.options import Roles
from fsmetrics.tables.reading import Table
from fsmetrics.tables.roles import is_for_splitting, unfit_columns

NUMBER, MEDIAN, CUT, VALUES = "As a number", "Above the median", "Above a number", "Chosen values"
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
        start = (
            initial
            if label == initial.label
            else Roles(label, split="median" if is_for_splitting(table.frame[label]) else None)
        )
        positive, split = label_rule(table.frame[label], start.positive, start.split, f"{key}-{label}")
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
    return Roles(
        label,
        student,
        positive,
        split,
        tuple(exclude),
        (*include, *quantities, *vouched_for),
        pool_levels,
        is_independent,
    )


def _quantities(numbered: list[str], initial: Roles, key: str) -> list[str]:
    usual = [name for name in numbered if name in initial.include]
    hint = "These numbers are named like ids of groups, so they are categories unless chosen here."
    return st.multiselect(
        "Include as quantities", numbered, usual, key=f"{key}-quantities", placeholder="None", help=hint
    )


def label_rule(
    column: pd.Series,
    positive: Sequence[str],
    split: str | float | None,
    key: str,
    may_stay_numeric: bool = False,
) -> tuple[tuple[str, ...], str | None]:
    """The positive values, or the split."""
    way = VALUES
    if is_for_splitting(column):
        ways = [NUMBER] * may_stay_numeric + [MEDIAN, CUT, VALUES]
        usual = VALUES if positive else ways[0] if split is None else MEDIAN if split == "median" else CUT
        way = st.selectbox(
            "Use the outcome" if may_stay_numeric else "Which rows are positive?",
            ways,
            ways.index(usual),
            key=f"{key}-way",
        )
    if way == CUT:
        start = float(column.median() if split in (None, "median") else split)
        return (), str(st.number_input("Positive above", value=start, format="%g", key=f"{key}-cut"))
    if way != VALUES:
        return (), "median" if way == MEDIAN else None
    values = label_values(column)[:_MOST_VALUES_OFFERED]
    wanted = positive or [obvious_positive(column) or ""]
    usual_values = [value for value in values if value in wanted]
    hint = "The rows that the model should flag. All other values count as negative."
    return tuple(
        st.multiselect(
            "Positive values",
            values,
            usual_values,
            key=f"{key}-values",
            placeholder="Choose one or more",
            help=hint,
            wrap=True,
        )
    ), None
