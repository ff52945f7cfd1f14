"""Tables and results, kept in memory between page views. Keys are our own: Streamlit's hash of a table is a sample."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import streamlit as st

from fsmetrics.dashboard.shell.state import workspace
from fsmetrics.engine.settings import Settings
from fsmetrics.recipe.record import Recipe
from fsmetrics.tables.reading import Table
from fsmetrics.tables.sources import Source
from fsmetrics.workflows.study import PreparedStudy, prepare_study
from fsmetrics.workflows.study_data import StudyData, read_data

Loaded = TypeVar("Loaded")
_MINUTES_KEPT = 20


@st.cache_resource(max_entries=200, ttl=60 * _MINUTES_KEPT, show_spinner=False)
def _kept(key: str, _make: Callable[[], Any]) -> Any:
    return _make()


def kept(make: Callable[[], Loaded], *key: Any, sources: list[Source] | None = None) -> Loaded:
    """What `make` gives, made once for this key (plain values and records) and this state of the sources' files."""
    stamps = [_stamp(workspace().path_of(source)) for source in sources or ()]
    return _kept(repr([key, stamps]), make)


def kept_for(whole: object, make: Callable[[], Loaded], *key: Any) -> Loaded:
    """Made once for this very object. That is kept too, so that no other can take its id."""
    return kept(lambda: (make(), whole), id(whole), *key)[0]


def forget_all() -> None:
    _kept.clear()


def _stamp(path: Path | None) -> Any:
    return [str(path), path.stat().st_mtime_ns] if path is not None and path.exists() else None


def from_file(read: Callable[[Path], Loaded], path: Path) -> Loaded:
    return kept(lambda: read(path), read.__name__, _stamp(path))


def table_of(source: Source) -> Table:
    with st.spinner("Reading the file"):
        return kept(lambda: workspace().load(source), "table", source, sources=[source])


def data_of(recipe: Recipe) -> StudyData:
    data = replace(recipe, settings=Settings())
    return kept(lambda: read_data(data, table_of), "data", data, sources=recipe.sources)


def prepared(recipe: Recipe) -> PreparedStudy:
    with st.spinner("Checking the folds"):
        return kept(lambda: prepare_study(recipe, data_of(recipe)), "study", recipe, sources=recipe.sources)
