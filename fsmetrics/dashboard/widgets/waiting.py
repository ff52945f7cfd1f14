"""Show background work until it is done."""

import time
from collections.abc import Sequence

import streamlit as st

from fsmetrics import paths
from fsmetrics.dashboard.shell.messages import as_text, failures_shown
from fsmetrics.dashboard.shell.state import manager, server_settings, workspace
from fsmetrics.execution.progress import duration_text
from fsmetrics.service.runner_control import wake_runner

_POLL_SECONDS = 0.5
_NEARLY_DONE_SECONDS = 1.0


def finished(*run_ids: str) -> bool:
    """Whether all these runs are done. If not, the page shows their progress, or why they stopped."""
    statuses = {run_id: manager().status(run_id) for run_id in run_ids}
    stopped = {
        run_id: status for run_id, status in statuses.items() if status.state in ("cancelled", "failed")
    }
    if any(status.is_active for status in statuses.values()):
        poll_seconds = 2.0 if server_settings().classroom else _POLL_SECONDS
        st.fragment(_progress, run_every=poll_seconds)(run_ids, _early_results(run_ids))
    elif stopped:
        if message := next((status.message for status in stopped.values() if status.state == "failed"), None):
            st.error(as_text(message), icon=":material/error:")
        else:
            st.info("Cancelled. The work done so far is kept, so you can resume.")
        if st.button("Resume", icon=":material/play_arrow:", key=f"resume-{run_ids[0]}"):
            for run_id in stopped:
                manager().resume(run_id)
            st.rerun()
    return all(status.state == "finished" for status in statuses.values())


def _early_results(run_ids: Sequence[str]) -> int | None:
    """Changes when a single run has more early results for the page to show."""
    try:
        return workspace().partial_path(run_ids[0]).stat().st_mtime_ns if len(run_ids) == 1 else None
    except FileNotFoundError:
        return None


def _progress(run_ids: Sequence[str], shown: int | None) -> None:
    with failures_shown():
        active = [status.progress for status in map(manager().status, run_ids) if status.is_active]
        if not active or _early_results(run_ids) != shown:
            st.rerun()
        wake_runner(paths.home())
        share = 1 - sum(1 - progress.share for progress in active) / len(run_ids)
        left = max(progress.seconds_left or 0 for progress in active)
        decimals = (left > 60) + (left > 600)  # so that a long run is seen to move
        text = f"{active[0].stage}: {share:.{decimals}%}" + (
            f", about {duration_text(left)} left" if left else ""
        )
        with st.container(horizontal=True, vertical_alignment="center", border=True):
            st.progress(min(1.0, max(0.0, share)), as_text(text))
            if st.button("Cancel", key=f"cancel-{run_ids[0]}"):
                for run_id in run_ids:
                    manager().cancel(run_id)
                st.rerun()
        if 0 < left < _NEARLY_DONE_SECONDS and not server_settings().classroom:
            _watch_for_the_end(run_ids)


def _watch_for_the_end(run_ids: Sequence[str]) -> None:
    """Until the next poll, so that results don't wait for it."""
    for _ in range(10):
        time.sleep(_POLL_SECONDS / 12)
        if not any(manager().status(run_id).is_active for run_id in run_ids):
            st.rerun()
