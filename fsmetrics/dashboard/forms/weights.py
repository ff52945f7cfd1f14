"""How a user's knowledge of the data steers discovery: weights, buckets and their own words."""

from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from fsmetrics.dashboard.widgets.setting_controls import controls_in_rows, setting_control
from fsmetrics.discovery import CALCULATORS
from fsmetrics.discovery.settings import DiscoverySettings

_NUMBERS = ("keep", "rounds", "nesting_weight", "interpretability_power")


def weights_form(
    settings: DiscoverySettings, used: DiscoverySettings, buckets: Any, key: str
) -> DiscoverySettings:
    """`used` is the settings with their guessed roles filled in."""
    with st.expander("Your domain knowledge: buckets, calculators and weights", icon=":material/tune:"):
        numbers = controls_in_rows(settings, _NUMBERS, key, across=len(_NUMBERS))
        numbers["winners"] = setting_control(settings, "winners", key)
        numbers["seed"] = st.number_input(
            "Seed",
            0,
            2**32 - 1,
            settings.seed,
            key=f"{key}-seed",
            help="Picks the held-out students.",
            width=200,
        )
        st.caption(
            "A weight from 0 to 1 says how easy something is to read. Columns with the same bucket name "
            "are searched together in the first round."
        )
        left, right = st.columns([2, 3])
        with left:
            calculators = edited_table(
                {
                    "calculator": list(CALCULATORS),
                    "use": [name in settings.calculators for name in CALCULATORS],
                    "weight": map(settings.calculator_weight, CALCULATORS),
                },
                f"{key}-calculators",
            )
        bucket_of = {column: name for name, members in buckets.items() for column in members}
        rows = [("key", name, used.key_weight(name)) for name in used.keys or ()]
        rows += [("filter", name, used.filter_weight(name)) for name in used.filters or ()]
        rows += [("value", name, float("nan")) for name in used.values or ()]
        role, names, weights = zip(*rows, strict=True)
        with right:
            columns = edited_table(
                {
                    "column": names,
                    "role": role,
                    "weight": weights,
                    "bucket": [bucket_of.get(name, "") for name in names],
                },
                f"{key}-columns-{names}",
            )
    usual = DiscoverySettings(used.outcome, used.student)
    named = columns[columns["bucket"].fillna("").str.strip() != ""].drop_duplicates("column")
    return replace(
        settings,
        **numbers,
        calculators=list(calculators.loc[calculators["use"], "calculator"]),
        calculator_weights=_changed(calculators, "calculator", usual.calculator_weight),
        key_weights=_changed(columns[columns["role"] == "key"], "column", usual.key_weight),
        filter_weights=_changed(columns[columns["role"] == "filter"], "column", usual.filter_weight),
        buckets={name.strip(): list(members["column"]) for name, members in named.groupby("bucket")},
    )


def edited_table(columns: dict[str, Any], key: str) -> pd.DataFrame:
    """The editor keeps its changes relative to the table that it first got, so that table must stay as it was."""
    if key not in st.session_state or f"{key}-start" not in st.session_state:
        st.session_state[f"{key}-start"] = pd.DataFrame(
            {name: list(values) for name, values in columns.items()}
        )
    weight = st.column_config.NumberColumn(min_value=0.01, max_value=1.0, step=0.01)
    fixed = ("calculator", "column", "role")
    return st.data_editor(
        st.session_state[f"{key}-start"],
        hide_index=True,
        disabled=fixed,
        column_config={"weight": weight},
        key=key,
        placeholder="",
    )


def _changed(table: pd.DataFrame, name: str, usual: Any) -> dict[str, float]:
    pairs = table.dropna(subset="weight")[[name, "weight"]].itertuples(index=False)
    return {item: weight for item, weight in pairs if weight != usual(item)}


def wording_form(settings: DiscoverySettings, used: DiscoverySettings, key: str) -> DiscoverySettings:
    """`used` is the settings with their guessed roles filled in."""
    pairs = used.differences or ()
    columns = [
        *(used.values or ()),
        used.time,
        *(name for pair in pairs for name in pair),
        *map(" - ".join, pairs),
    ]
    columns += [*(used.keys or ())[1:], *(used.filters or ())]
    names = list(dict.fromkeys(filter(None, columns)))
    with st.expander("Plain names and units", icon=":material/edit_note:", key=f"{key}-wording"):
        row_name = st.text_input(
            "What is one row of the log?",
            settings.row_name,
            key=f"{key}-row-name",
            help='Such as submission or click, as in "days since their last submission".',
            width=280,
        )
        table = (
            edited_table(
                {
                    "column": names,
                    "plain name": [settings.names.get(name, "") for name in names],
                    "unit": [settings.units.get(name, "") for name in names],
                },
                f"{key}-words-{names}",
            )
            .set_index("column")
            .fillna("")
        )
    return replace(settings, row_name=row_name, names=dict(table["plain name"]), units=dict(table["unit"]))
