from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from fsmetrics.dashboard.forms.drafts import is_unreadable
from fsmetrics.dashboard.shell.loading import forget_all
from fsmetrics.dashboard.shell.messages import as_text, failures_shown
from fsmetrics.dashboard.shell.navigation import go, next_step
from fsmetrics.dashboard.shell.state import address, manager, remember, workspace
from fsmetrics.dashboard.widgets.results import created_text
from fsmetrics.dashboard.widgets.waiting import finished
from fsmetrics.errors import counted
from fsmetrics.service.server_settings import MEGABYTE
from fsmetrics.service.stored_items import damaged_items, import_run


def delete_control(
    label: str, item: str, question: str, confirm: str, delete: Callable[[], None], run_ids: Sequence[str]
) -> None:
    """`item` is an id. Without it as key, the open popover would pass to whatever takes this one's place."""
    with st.popover(label, key=f"ask-delete-{item}"):
        st.markdown(as_text(question))
        if st.button(confirm, key=f"delete-{item}", type="primary"):
            delete()
            remember(**{name: None for name, value in address().items() if value in run_ids})
            forget_all()
            st.rerun()


def show_damaged_items() -> None:
    items = damaged_items(manager())
    if items:
        st.subheader("Damaged files", anchor=False)
    for item in items:
        with st.container(
            horizontal=True, vertical_alignment="center", border=True, key=f"damaged-{item.id}"
        ):
            st.markdown(f"**{as_text(item.name)}**  \n{as_text(item.problem)}", width="stretch")
            with_runs = ", with its runs and its cached results" if item.kind == "data set" else ""
            question = f"Delete '{item.name}'{with_runs}?"
            delete_control(
                f"Delete {item.kind}", f"damaged-{item.id}", question, "Delete it for good", item.delete, []
            )


# For each kind of run: the page that shows it, and its name in that page's address.
SHOWN_BY = {
    "study": ("summary", "run"),
    "discovery": ("discovered", "discovery"),
    "model": ("model", "model"),
}
RUNS_LISTED = 15


st.title("Stored runs", anchor=False)
listing = manager().listing()
if not listing:
    st.info("You have no runs yet. Start from a table of your own, or from an example.")
    next_step("data", "Choose data")
show_all = len(listing) > RUNS_LISTED and st.toggle(f"Show all {len(listing)}")
for entry, status in listing if show_all else listing[:RUNS_LISTED]:
    state = "damaged" if status.damage else status.state
    with st.container(border=True, key=f"run-{entry.id}"):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                f"**{as_text(entry.name)}**  \n{entry.kind.capitalize()} · {state} · {created_text(entry)}",
                width="stretch",
            )
            if st.button("Open", key=f"open-{entry.id}"):
                page, parameter = SHOWN_BY[entry.kind]
                go(page, **{parameter: entry.id})
            with (
                st.popover("Rename", key=f"ask-name-{entry.id}"),
                st.form(f"rename-{entry.id}", border=False),
                failures_shown(),
            ):
                name = st.text_input("New name", entry.name)
                if st.form_submit_button("Save"):
                    manager().rename(entry.id, name)
                    st.rerun()
            question = f"Delete '{entry.name}', of {created_text(entry)}?"
            delete = partial(manager().delete, entry.id)
            delete_control("Delete", entry.id, question, "Delete this run for good", delete, [entry.id])
        if status.damage and (status.damage != status.message or not entry.recipe):
            st.warning(as_text(status.damage), icon=":material/warning:")
        if status.state != "finished" and (entry.recipe or not status.damage):
            finished(entry.id)

show_damaged_items()

st.subheader("Open a colleague's run", anchor=False)
if file := st.file_uploader("A file from the Export page, or run.zip from an output folder"):
    with failures_shown():
        go("summary", run=import_run(manager(), file.name, file.getvalue()))

st.subheader("Your data sets", anchor=False)
limits = manager().limits
st.caption(
    f"Your uploads and runs take {workspace().bytes_used() / MEGABYTE:,.1f} MB"
    + (f" of {limits.disk_megabytes} MB." if limits else ".")
)
entries = workspace().entries()
for upload in workspace().uploads():
    derived = [entry.id for entry in entries if upload.digest in entry.uploads]
    with st.container(horizontal=True, vertical_alignment="center", border=True, key=f"data-{upload.digest}"):
        state = " · could not be read, and goes once you choose another file" * is_unreadable(upload.digest)
        st.markdown(as_text(upload.name) + state, width="stretch")
        question = f"Delete '{upload.name}', with its {counted(len(derived), 'run')} and its cached results?"
        delete = partial(manager().delete_upload, upload.digest)
        delete_control("Delete data set", upload.digest, question, "Delete it all for good", delete, derived)
