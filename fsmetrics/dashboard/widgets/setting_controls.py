"""The control of any setting, from its declaration."""

from collections.abc import Sequence
from dataclasses import replace
from math import inf, isfinite
from typing import Any

import streamlit as st

from fsmetrics.engine.settings import Settings
from fsmetrics.engine.suiting import models_for
from fsmetrics.scoring.decision_rule import AT_BASE_RATE, BY_COST, TUNED
from fsmetrics.scoring.metrics import without_synonyms
from fsmetrics.spec import settings_of


def setting_control(
    spec: Any, name: str, key: str, offered: Sequence[str] = (), is_free: bool = False
) -> Any:
    """It starts at the spec's value. Without choices of its own it has those `offered`, and any typed if `is_free`."""
    item, value = settings_of(spec)[name], getattr(spec, name)
    if isinstance(spec, Settings) and name in ("classifiers", "metrics", "judges"):
        item = replace(
            item,
            choices=models_for(spec.outcome)
            if name == "classifiers"
            else without_synonyms(spec.outcome.metrics, value),
        )
        item = replace(
            item,
            help=item.help.partition(" For marks")[0],
            title=item.title if spec.outcome.is_binary else item.title.replace("Classifiers", "Models"),
        )
    style: dict[str, Any] = {"key": f"{key}-{name}", "help": item.help}
    if item.kind is bool:
        return st.checkbox(item.title, value, **style)
    if item.choices is not None and item.holds_several:
        known = [choice for choice in value if choice in item.choices]
        picked = st.pills(
            item.title,
            item.choices,
            selection_mode="multi",
            default=known,
            wrap=True,
            format_func=item.title_of,
            **style,
        )
        return tuple(choice for choice in item.choices if choice in picked)
    style["placeholder"] = "Detect" if is_free and not item.holds_several else "None"
    if item.holds_several:
        options = list(dict.fromkeys([*offered, *value]))
        return tuple(
            st.multiselect(item.title, options, value, accept_new_options=is_free, wrap=True, **style)
        )
    if name == "threshold":
        offered, value, is_free = (
            (AT_BASE_RATE, "0.5", TUNED, *[BY_COST] * bool(spec.cost_ratio)),
            str(value),
            True,
        )
        style["key"] += f"-{spec.cost_ratio is None}"  # a first cost ratio sets it afresh
    if item.kind is str:
        options = list(dict.fromkeys([*(item.choices or offered), *filter(None, [value])]))
        index, may_type = options.index(value) if value else None, is_free and item.choices is None
        return st.selectbox(item.title, options, index, item.title_of, accept_new_options=may_type, **style)
    least, most = (item.kind(end) if isfinite(end) else None for end in item.bounds or (-inf, inf))
    if item.kind is float and item.default is None:
        style |= {"step": 1.0, "format": "%g"}
    return st.number_input(item.title, least, most, value, **style)


def controls_in_rows(
    spec: Any, names: Sequence[str], key: str, across: int, columns: Sequence[str] = ()
) -> dict[str, Any]:
    values = {}
    for start in range(0, len(names), across):
        for cell, name in zip(st.columns(across, vertical_alignment="bottom"), names[start:], strict=False):
            with cell:
                values[name] = setting_control(spec, name, key, columns)
    return values
