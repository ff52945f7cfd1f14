"""The run that the result pages show, as it is on screen."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from fsmetrics.dashboard.shell.loading import from_file
from fsmetrics.dashboard.shell.messages import as_text
from fsmetrics.dashboard.shell.navigation import link
from fsmetrics.dashboard.shell.state import address, manager, page_view, remember, workspace
from fsmetrics.dashboard.widgets.focus import as_on_screen
from fsmetrics.dashboard.widgets.waiting import finished
from fsmetrics.engine.suiting import for_outcome
from fsmetrics.errors import InputError
from fsmetrics.recipe.record import Recipe
from fsmetrics.reporting.wording import data_in_brief
from fsmetrics.results.run import Run
from fsmetrics.storage.run_file import EXAMPLE_ID, EXAMPLE_NAME, EXAMPLE_PATH, read_run
from fsmetrics.storage.workspace import Entry
from fsmetrics.tables.sources import Source


@dataclass(frozen=True)
class ShownRun:
    id: str
    name: str
    run: Run
    """With the aim and the model in focus, so that every view, download and button follows them."""
    stored: Run
    is_finished: bool

    @property
    def recipe(self) -> Recipe | None:
        recipe, settings = recipe_of_run(self.id, self.run), self.run.recipe.settings
        if recipe is None:
            return None
        return replace(recipe, settings=for_outcome(recipe.settings, settings.outcome)).with_settings(
            aim=settings.aim, margin=settings.margin
        )


def recipe_of_run(run_id: str, run: Run) -> Recipe | None:
    """What would compute it again; None if its data are not here."""
    if run_id == EXAMPLE_ID:
        return replace(run.recipe, source=Source.named(run.recipe.source.name))
    recipe = workspace().entry(run_id).recipe
    return recipe if recipe and all(map(workspace().holds, recipe.sources)) else None


def entry_titles(entries: Sequence[Entry]) -> dict[str, str]:
    return {entry.id: f"{entry.name} · {created_text(entry)}" for entry in entries}


def created_text(entry: Entry) -> str:
    return f"{entry.created.astimezone():%d %b, %H:%M:%S}"


def study_titles(finished_only: bool = False) -> dict[str, str]:
    """By id: the workspace's studies, newest first, and then the example."""
    listing = manager().listing()
    entries = [
        entry
        for entry, status in listing
        if entry.kind == "study" and (status.state == "finished" or not finished_only)
    ]
    return entry_titles(entries) | {EXAMPLE_ID: EXAMPLE_NAME}


def finished_run(run_id: str) -> Run:
    return from_file(read_run, EXAMPLE_PATH if run_id == EXAMPLE_ID else workspace().result_path(run_id))


def run_name(run_id: str) -> str:
    return EXAMPLE_NAME if run_id == EXAMPLE_ID else workspace().entry(run_id).name


def pick_by_address(label: str, parameter: str, titles: dict[str, str], **style: Any) -> str:
    """A choice of stored run that the page's address carries. Without one there, the first is shown."""
    wanted = address().get(parameter)
    if wanted is not None and wanted not in titles:
        with suppress(InputError):
            if not (entry := workspace().entry(wanted)).listed:
                titles = entry_titles([entry]) | titles
    if wanted is not None and wanted not in titles:
        st.warning("The run in this link is not here. It may have been deleted, so another is shown.")
    shown = wanted if wanted in titles else next(iter(titles))
    chosen = st.selectbox(
        label, titles, list(titles).index(shown), titles.__getitem__, key=f"pick-{parameter}-{shown}", **style
    )
    remember(**{parameter: chosen or None})
    if chosen != shown:
        st.rerun()  # the links above must carry the new choice
    return chosen


def open_run(title: str, partial: bool = True) -> ShownRun:
    """A result page's heading and its run. The page ends here if there is nothing to show."""
    heading, picker = st.container(key="run-heading").columns([3, 2], vertical_alignment="center")
    heading.title(title, anchor=False)
    with picker:
        run_id = pick_by_address("Run", "run", study_titles(), label_visibility="collapsed")
    is_finished = run_id == EXAMPLE_ID or finished(run_id)
    run = finished_run(run_id) if is_finished else _partial_run(run_id) if partial else None
    if run is None:
        if manager().status(run_id).is_active:
            st.caption(
                "Results appear here by themselves. You can close this tab: the run goes on, under Stored."
            )
        link("runs")
        st.stop()
    heading.caption(as_text(data_in_brief(run)))
    if not is_finished:
        done = ", ".join(run.titles.of(run.classifiers))
        st.info(
            as_text(f"This run is unfinished. Results so far: {done}. The confidence intervals come last.")
        )
    shown = ShownRun(run_id, run_name(run_id), as_on_screen(run_id, run), run, is_finished)
    page_view().subject = shown.name if is_finished else f"unfinished {shown.name}"
    return shown


def _partial_run(run_id: str) -> Run | None:
    try:
        return from_file(read_run, workspace().partial_path(run_id))
    except InputError:  # there is none yet, or the finished run has just replaced it
        return None
