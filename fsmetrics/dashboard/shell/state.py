"""Whose workspace this is, and what they are looking at. Both live in the page's address, to survive a reload."""

import re
import secrets
from dataclasses import dataclass

import streamlit as st

from fsmetrics.files import private_folder
from fsmetrics.service.manager import RunManager
from fsmetrics.service.server_settings import Limits, ServerSettings
from fsmetrics.storage.workspace import Workspace

_PARAMETERS = ("workspace", "run", "other", "discovery", "model")
"""Only random ids and the filters' numbers go in an address, never a name from the data."""
_FILTER_VALUE = re.compile(r"[\w.-]{1,1000}")


@dataclass
class PageView:
    """What the page that is being drawn has said of itself so far."""

    page: str
    subject: str = ""
    """What it is about, such as a run's name. Downloads are named after it."""


def begin_page_view(page: str) -> None:
    st.session_state["page view"] = PageView(page)


def page_view() -> PageView:
    return st.session_state["page view"]


def server_settings() -> ServerSettings:
    return ServerSettings.from_environment()


def address() -> dict[str, str]:
    return st.session_state.setdefault("address", {})


def remember(**values: str | None) -> None:
    """Put these in the address; None takes one out. What belonged to one run leaves with it."""
    if "run" in address() and values.get("run", address()["run"]) != address()["run"]:
        values = {"focus": None, "model": None} | values
    for name, value in values.items():
        if value is None:
            address().pop(name, None)
            st.query_params.pop(name, None)
        else:
            address()[name] = value
            if st.query_params.get(name) != value:
                st.query_params[name] = value


def sync_address() -> None:
    """What the address says wins, and what it lacks is put back. Filters are read from it once, on arrival."""
    given = st.query_params.to_dict()
    if "address" not in st.session_state:
        filters = {name: value for name, value in given.items() if name not in _PARAMETERS}
        address().update({name: value for name, value in filters.items() if _FILTER_VALUE.fullmatch(value)})
    earlier = address().get("workspace")
    values = address() | {name: given[name] for name in _PARAMETERS if name in given}
    token = _issued_token(values.get("workspace")) if server_settings().classroom else None
    if earlier not in (None, token):
        for key in st.session_state.keys() - {"new workspace"}:
            del st.session_state[key]
    remember(**values | {"workspace": token})


def _issued_token(token: str | None) -> str:
    """Only the server makes tokens, so that none is guessable."""
    if token is not None and Workspace.of_token(token).folder.is_dir():
        return token
    st.session_state["new workspace"] = "for a lost link" if token else "for a bare address"
    token = secrets.token_urlsafe(24)
    private_folder(Workspace.of_token(token).folder)
    return token


def workspace() -> Workspace:
    return Workspace.of_token(address()["workspace"]) if server_settings().classroom else Workspace()


def manager() -> RunManager:
    settings = server_settings()
    return RunManager(workspace(), Limits() if settings.classroom else None, settings.scheduler)
