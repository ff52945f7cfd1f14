"""Words on a page. Most of Streamlit's labels are Markdown, so users' text passes through here."""

import logging
import re
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import streamlit as st

from fsmetrics.discovery.settings import DiscoveryOptions
from fsmetrics.engine.settings import Settings
from fsmetrics.errors import OUT_OF_MEMORY, InputError, Remedy
from fsmetrics.files import disk_problem
from fsmetrics.scoring.metrics import METRICS, without_synonyms
from fsmetrics.scoring.of_numbers import LEVEL_METRICS, MARK_METRICS
from fsmetrics.scoring.outcome import BINARY, terms_for
from fsmetrics.spec import settings_of
from fsmetrics.tables.options import ReadOptions, Roles

UNEXPECTED = "Something went wrong in fsmetrics"
_WORD_JOINER = "\u2060"


def as_text(text: object) -> str:
    """Markdown that shows exactly this text: no image, link, formula, icon or emoji comes of it."""
    # Links, emoji and arrows are found after escapes are undone, so an invisible character breaks them up.
    broken = re.sub(
        r"(:(?=[^\s\d])|@|www(?=\.)|[-=](?=>)|[<>~](?=[-=]))",
        rf"\1{_WORD_JOINER}",
        " ".join(str(text).split()),
    )
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", broken)


_FIRST_SCREEN = ("classifiers", "metrics", "groups", "test_on", "leave_out")
_PLACES = {
    Settings: "under Advanced settings on the Run page",
    Roles: "on the Data page",
    ReadOptions: "under Reading options, below the upload",
    DiscoveryOptions: "on the page Discover features",
}


def where_to_change(remedies: Sequence[Remedy]) -> str:
    """Where the controls of these settings are."""
    return " ".join(
        f"'{item.title}' is {'on the Run page' if item.name in _FIRST_SCREEN else place}."
        for option in dict.fromkeys(remedy.option for remedy in remedies)
        for part, place in _PLACES.items()
        if (item := settings_of(part).get(option)) and option not in ("kinds", "missing_in")
    )


def for_a_page(error: InputError) -> str:
    return f"{error} {where_to_change(error.remedies)}".strip()


def show_notes(notes: Sequence[str], title: str = "Notes", expanded: bool = False) -> None:
    if notes:
        with st.expander(f"{title} ({len(notes)})", expanded=expanded, icon=":material/info:"):
            st.markdown("\n".join(f"- {as_text(note)}" for note in notes))


def show_warnings(warnings: Sequence[str], most: int = 4) -> None:
    for warning in warnings[:most]:
        st.warning(as_text(warning), icon=":material/warning:")
    show_notes(warnings[most:], "More warnings")


def show_failure(error: Exception) -> None:
    if isinstance(error, MemoryError):
        error = InputError(OUT_OF_MEMORY)
    if isinstance(error, InputError | OSError):
        st.error(
            as_text(disk_problem(error) if isinstance(error, OSError) else for_a_page(error)),
            icon=":material/error:",
        )
        return
    # The error's own text might quote student data, so only its kind and place are logged.
    logging.getLogger("fsmetrics").error(
        "%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__))
    )
    st.error(
        f"{UNEXPECTED} ({type(error).__name__}). Your data and runs are safe. Reload the page, or try another."
    )


@contextmanager
def failures_shown() -> Iterator[None]:
    """A failure ends the block with a message, and the page goes on after it."""
    try:
        yield
    except Exception as error:
        show_failure(error)


METHOD_TERMS = {name: item.help for name, item in settings_of(Settings).items()}


def show_glossary(metrics: Sequence[str], settings: Settings | None = None) -> None:
    """`settings` may define some of them."""
    described = settings.known_metrics if settings else MARK_METRICS | LEVEL_METRICS | METRICS
    outcome = settings.outcome if settings else BINARY
    known = without_synonyms({name: described[name] for name in metrics if name in described}).values()
    with st.expander("What the metrics mean", icon=":material/menu_book:"):
        rows = (
            f"| **{as_text(metric.title)}** | {metric.explanation} | {as_text(metric.formula)} |"
            for metric in known
        )
        st.markdown("\n".join(["| Metric | Meaning | Formula |", "|---|---|---|", *rows]))
        st.caption(
            terms_for(outcome) + " The base rate is the share of rows that are positive." * outcome.is_binary
        )
