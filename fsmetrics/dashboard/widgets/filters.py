"""Controls whose choice lasts from page to page, and across a reload.

The address carries an option's position and never its name, which may come from the user's data. A control's
key is its name in the address, so it must be our own words. Controls with one key share one choice.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import streamlit as st

from fsmetrics.dashboard.shell.state import address, page_view, remember


def choice(
    label: str,
    options: Sequence[Any],
    title: Any = str,
    key: str = "",
    usual: Any = None,
    hint: str | None = None,
    widget: Callable[..., Any] | None = None,
    optional: bool = False,
    shown: Sequence[Any] = (),
    **style: Any,
) -> Any:
    """One of the options. `widget` may be st.pills, st.segmented_control, st.radio or st.select_slider.

    `shown` is their order on screen, if it is not that of their places in an address.
    """
    options = list(options)
    if widget is None:
        longest = max(len(label), *(len(title(option)) for option in options))
        style.setdefault("width", min(260, max(125, 60 + 8 * longest)))
    lasting = _lasting(
        key or label,
        usual if usual in options or optional else options[0],
        fits=lambda value: value in options,
        write=lambda value: str(options.index(value)),
        read=lambda text: options[int(text)],
    )
    return (widget or st.selectbox)(label, shown or options, format_func=title, help=hint, **lasting, **style)


def part_choice(label: str, parts: Sequence[str], usual: str | None = None, key: str = "") -> str:
    """Which part of the page to show."""
    style: dict[str, Any] = {"widget": st.segmented_control, "required": True, "wrap": True}
    style["label_visibility"] = "visible" if key else "collapsed"
    return choice(label, parts, str, key or f"{page_view().page}-part", usual, **style)


def several(
    label: str,
    options: Sequence[Any],
    title: Any = str,
    key: str = "",
    usual: Sequence[Any] = (),
    are_ids: bool = False,
    **style: Any,
) -> list[Any]:
    """Any of the options. The ids of runs go in the address as they are, since their list changes."""
    options = list(options)
    tokens = options if are_ids else [str(position) for position in range(len(options))]
    earlier = _chosen().get(_parameter(key or label), usual)
    lasting = _lasting(
        key or label,
        [value for value in earlier if value in options],
        fits=lambda values: all(value in options for value in values),
        write=lambda values: "_".join(tokens[options.index(value)] for value in values) or "_",
        read=lambda text: [options[tokens.index(token)] for token in text.split("_") if token in tokens],
    )
    return st.multiselect(label, options, format_func=title, **lasting, **style)


def number(
    label: str, least: Any, most: Any, usual: Any, step: Any, key: str = "", typed: bool = False, **style: Any
) -> Any:
    """A slider or, if `typed`, a box."""
    parameter = _parameter(key or label)
    # A choice from a run with a wider range is kept, and shown as the nearest that this one has.
    nearest = min(most, max(least, _chosen().get(parameter, usual)))
    lasting = _lasting(key or label, nearest, lambda value: least <= value <= most, str, type(usual))
    if st.session_state.get(f"range-{parameter}") != (least, most):
        # With another range it is a new widget to Streamlit, which starts at the lowest value unless told again.
        st.session_state[f"range-{parameter}"] = (least, most)
        st.session_state[lasting["key"]] = st.session_state[lasting["key"]]
    return (st.number_input if typed else st.slider)(label, least, most, step=step, **lasting, **style)


def switch(label: str, usual: bool = False, key: str = "", **style: Any) -> bool:
    lasting = _lasting(key or label, usual, lambda _: True, lambda value: str(int(value)), "1".__eq__)
    return st.checkbox(label, **lasting, **style)


def set_choice(key: str, value: Any) -> None:
    """Choose for the user, as a button that leads to another page may."""
    _chosen()[_parameter(key)] = value


def chosen(key: str, options: Sequence[Any], usual: Any) -> Any:
    """What a `choice` with this key holds, on a page that may not show it."""
    value = _recalled(_parameter(key), lambda text: options[int(text)])
    return value if value in options else usual


def chosen_number(key: str, least: float, most: float, usual: float) -> float:
    value = _recalled(_parameter(key), float)
    return value if value is not None and least <= value <= most else usual


def _recalled(parameter: str, read: Callable[[str], Any]) -> Any:
    if parameter not in _chosen() and parameter in address():
        with suppress(ValueError, IndexError):
            _chosen()[parameter] = read(address()[parameter])
    return _chosen().get(parameter)


def _chosen() -> dict[str, Any]:
    """Only what the user chose: a control that was left alone follows each run's own default."""
    return st.session_state.setdefault("chosen", {})


def _parameter(key: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", key.lower()))


def _lasting(
    key: str, usual: Any, fits: Callable[[Any], bool], write: Callable[[Any], str], read: Callable[[str], Any]
) -> dict[str, Any]:
    """Gives the widget its value, and returns the arguments that tie it to the address."""
    parameter, widget_key = _parameter(key), f"choice-{key}"
    _recalled(parameter, read)
    applies = parameter in _chosen() and fits(_chosen()[parameter])
    value = _chosen()[parameter] if applies else usual
    remember(**{parameter: write(value) if applies else None})
    # On another page it is a new widget to Streamlit, which starts empty unless told its value again.
    has_moved = st.session_state.get(f"page-of-{parameter}") != page_view().page
    st.session_state[f"page-of-{parameter}"] = page_view().page
    if has_moved or widget_key not in st.session_state or st.session_state[widget_key] != value:
        st.session_state[widget_key] = value

    def keep() -> None:
        _chosen()[parameter] = st.session_state[widget_key]
        if fits(_chosen()[parameter]):  # before the page's links are drawn, so that they carry it
            remember(**{parameter: write(_chosen()[parameter])})

    return {"key": widget_key, "on_change": keep, "persist_state": "session"}
