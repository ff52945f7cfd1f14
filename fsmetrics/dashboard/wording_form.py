"""The user's own words for their columns, from which the features' sentences are made."""

from dataclasses import replace

import streamlit as st

from fsmetrics.dashboard.levers_form import edited_table
from fsmetrics.discovery import DiscoverySettings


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
