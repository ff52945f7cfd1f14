from functools import partial

import streamlit as st

from fsmetrics.dashboard.forms.discovery import first_guess, outcome_form, search_form
from fsmetrics.dashboard.forms.drafts import draft, keep_draft
from fsmetrics.dashboard.forms.join import join_form, joined_tables, show_matches
from fsmetrics.dashboard.forms.log import log_form
from fsmetrics.dashboard.forms.timing import timing_form
from fsmetrics.dashboard.shell.loading import kept
from fsmetrics.dashboard.shell.messages import as_text
from fsmetrics.dashboard.shell.navigation import go
from fsmetrics.dashboard.shell.state import manager
from fsmetrics.dashboard.widgets.views import show_preview
from fsmetrics.discovery.search.scoring import target_of
from fsmetrics.discovery.search.size import search_size
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.errors import counted
from fsmetrics.execution.machine import slowness
from fsmetrics.execution.progress import duration_text
from fsmetrics.recipe.record import Recipe
from fsmetrics.storage.drafts import DISCOVERY_DRAFT
from fsmetrics.tables.sources import Source, TableSet

EXAMPLE = Recipe.of_search(
    TableSet(Source.named("example:egsingle")),
    DiscoverySettings("math", "childid", time="year", past_only=True),
)


st.title("Discover features", anchor=False)
st.write("Search a raw log for summaries that predict an outcome and are easy to read, such as a mean mark.")
earlier = draft(DISCOVERY_DRAFT) or EXAMPLE
sources, tables = log_form("a log", "discover", earlier.tables)
if sources is None or tables is None:
    st.info("Choose a log that can be read: one row for each event, with a column that names the student.")
    st.stop()
show_preview(tables.log.frame.head(20))
same_log = (recipe.search for recipe in (earlier, EXAMPLE) if recipe.source.address == sources.log.address)
settings = first_guess(tables, next(same_log, None))
keep_draft(DISCOVERY_DRAFT, Recipe.of_search(sources, settings))
key = f"discovery-{sources}"
settings = join_form(sources, tables, outcome_form(tables, settings, key), key)
timing = timing_form(tables, settings, key)
joined = joined_tables(sources, tables, timing)
if joined.account:
    st.info(as_text(" ".join(joined.account)), icon=":material/event:")
show_matches(sources, tables, joined)
recipe = Recipe.of_search(
    sources, search_form(joined, timing, settings, f"{key}-{timing.outcome}-{timing.student}-{timing.on}")
)
keep_draft(DISCOVERY_DRAFT, recipe)
size = kept(partial(search_size, joined, recipe.search), "size", recipe, sources=sources.all)
size.require_feasible()
target_of(
    joined.outcome.iloc[joined.labelled], recipe.search
)  # refuses an outcome that is neither a number nor binary
with st.container(horizontal=True, vertical_alignment="center"):
    if st.button("Discover", type="primary", icon=":material/search:"):
        go("discovered", discovery=manager().submit(recipe, cpu_seconds=size.seconds, kind="discovery"))
    st.write(
        f"Up to {counted(size.candidates, 'candidate')} over {counted(size.rows, 'row')}: about "
        f"{duration_text(slowness() * size.seconds)}."
    )
