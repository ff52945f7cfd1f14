"""Many visitors' workspaces on one server."""

import os
import stat
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import pytest

from fsmetrics.errors import InputError
from fsmetrics.service import manager as manager_module
from fsmetrics.service.manager import RunManager
from fsmetrics.service.runner_control import stop_runner
from fsmetrics.service.server_settings import MEGABYTE, Limits
from fsmetrics.storage.drafts import DATA_DRAFT, STUDY_DRAFT
from fsmetrics.storage.workspace import Workspace
from fsmetrics.tables.sources import Source
from tests.samples import small_class
from tests.service.harness import CSV, assert_unbroken, result, stored_bytes, study_request, until


def visitor(token, **limits):
    return RunManager(Workspace.of_token(token), Limits(**limits))


@pytest.fixture
def no_runner(monkeypatch):
    monkeypatch.setattr(manager_module, "ensure_runner", lambda home: None)


def test_one_visitor_cannot_reach_anothers(no_runner, home):
    owner, other = visitor("owner's secret"), visitor("other")
    request = study_request(owner)
    run_id, digest = owner.submit(request), request.source.address
    DATA_DRAFT.save(owner.workspace, request.source)
    before = stored_bytes(owner.workspace.folder)

    assert not (other.listing() or other.workspace.uploads() or DATA_DRAFT.read(other.workspace))
    assert not other.status(run_id).is_active
    for guess in (run_id, f"../../{owner.workspace.name}/runs/{run_id}"):
        for act in (other.workspace.entry, other.cancel, other.delete, other.resume):
            with pytest.raises(InputError, match="no run"):
                act(guess)
        with pytest.raises(InputError, match="no run"):
            other.rename(guess, "mine")
    for guess in (digest, f"../../{owner.workspace.name}/uploads/{digest}"):
        source = replace(request.source, address=guess)
        with pytest.raises(InputError, match="deleted"):
            other.delete_upload(guess)
        with pytest.raises(InputError, match="deleted"):
            other.submit(replace(request, source=source))
    with pytest.raises(InputError, match="server's own files"):
        other.submit(replace(request, source=Source.named(owner.workspace.upload_path(digest))))
    other.delete_upload(other.upload("same.csv", CSV).digest)

    assert stored_bytes(owner.workspace.folder) == before
    assert owner.status(run_id).state == "queued"
    assert not any(
        "secret" in str(path) or b"owner's secret" in body for path, body in stored_bytes(home).items()
    )


def test_identical_runs_compute_once_even_if_the_first_is_cancelled(faults, monkeypatch):
    monkeypatch.setenv("FSMETRICS_JOBS", "2")
    faults.plant("hold", "nb")
    first, *others = visitors = [visitor(str(number)) for number in range(4)]
    first_id = first.submit(study_request(first))
    faults.held("nb", 2)
    with ThreadPoolExecutor() as threads:
        run_ids = list(threads.map(lambda manager: manager.submit(study_request(manager)), others))
    until(lambda: all("selecting" in m.listing()[0][1].progress.stage for m in visitors))
    first.cancel(first_id)
    faults.held("nb", 4)
    faults.lift("hold", "nb")
    for manager, run_id in zip(others, run_ids, strict=True):
        assert_unbroken(result(manager, run_id))
    faults.assert_nothing_computed_twice()
    assert len(faults.alive("service.runner")) <= 1


def test_a_quick_run_does_not_wait_for_a_long_one(faults):
    patient, hurried = visitor("patient"), visitor("hurried")
    faults.plant("hold", "patience-9")
    long_id = patient.submit(study_request(patient, patience=9))
    faults.held("patience-9")
    assert_unbroken(result(hurried, hurried.submit(study_request(hurried))))
    assert patient.status(long_id).state == "running"
    faults.lift("hold", "patience-9")
    assert_unbroken(result(patient, long_id), patience=9)


def test_limits_on_uploads_and_disk(no_runner):
    manager = visitor("visitor", upload_megabytes=1, uploads=2, disk_megabytes=2)
    with pytest.raises(InputError, match="up to 1 MB"):
        manager.upload("big.csv", bytes(MEGABYTE + 1))
    big = manager.upload("big.csv", bytes(MEGABYTE))
    with pytest.raises(InputError, match="yours is full"):
        manager.upload("second.csv", b"x" * MEGABYTE)
    with pytest.raises(InputError, match="yours is full"):
        manager.store(bytes(MEGABYTE), "shared run", None)
    request = study_request(manager)
    with pytest.raises(InputError, match="2 data sets"):
        manager.upload("third.csv", b"a,b")
    assert manager.upload("renamed.csv", CSV).digest == request.source.address
    manager.workspace.result_path(manager.submit(request)).write_bytes(bytes(MEGABYTE))
    with pytest.raises(InputError, match="yours is full"):
        manager.submit(request)
    manager.delete_upload(big.digest)
    manager.submit(request)


def test_limits_on_queued_work_hold_for_simultaneous_tabs(no_runner):
    manager = visitor("visitor", unfinished_runs=2, cpu_seconds_per_run=600)
    request = study_request(manager)
    with pytest.raises(InputError, match="allows 10 minutes"):
        manager.submit(request, cpu_seconds=601)

    def submit_from_a_tab(_):
        with suppress(InputError):
            return visitor("visitor", unfinished_runs=2).submit(request)

    with ThreadPoolExecutor(8) as threads:
        first, _ = filter(None, threads.map(submit_from_a_tab, range(8)))
    manager.cancel(first)
    manager.submit(request)
    for more in (lambda: manager.resume(first), lambda: manager.submit_unlisted(request)):
        with pytest.raises(InputError, match="queues 2 runs"):
            more()
    neighbour = visitor("neighbour", unfinished_runs=2)
    neighbour.submit(study_request(neighbour))


@pytest.fixture
def lax_umask():
    before = os.umask(0)
    yield
    os.umask(before)


def test_deleting_a_data_set_mid_run_erases_all_that_came_from_it(faults, home, lax_umask):
    manager = visitor("visitor")
    manager.queue.note_server()
    kept = study_request(manager, classifiers="nb")
    kept_id = manager.submit(kept)
    result(manager, kept_id)
    files_before = set(stored_bytes(manager.workspace.folder))

    table = small_class(seed=1).rename(columns={"effort": "confidential"})
    request = study_request(manager, table.to_csv(index=False).encode(), classifiers="nb")
    digest = request.source.address
    STUDY_DRAFT.save(
        manager.workspace, replace(request, roles=replace(request.roles, exclude=["confidential"]))
    )
    failed_id = manager.submit(replace(request, roles=replace(request.roles, label="missing")))
    run = result(manager, manager.submit_unlisted(request))
    faults.plant("hold", "logreg")
    manager.submit(replace(request, settings=replace(request.settings, classifiers=("nb", "logreg"))))
    faults.held("logreg")
    until(lambda: "confidential" in manager.status(failed_id).message)
    probabilities = run.predictions["probability"].to_numpy()
    traces = (b"confidential", digest.encode(), probabilities[0].tobytes())

    def found():
        return {trace for body in stored_bytes(home).values() for trace in traces if trace in body}

    assert found() == set(traces)
    for path in (home, *home.rglob("*")) if sys.platform != "win32" else ():
        with suppress(FileNotFoundError):
            assert not stat.S_IMODE(path.stat().st_mode) & 0o077, path

    manager.delete_upload(digest)
    faults.lift("hold", "logreg")  # the task may finish, and be cached, before the runner notices
    again = manager.submit(kept)
    assert result(manager, again).record.fits_computed == 0
    manager.delete(again)
    until(lambda: not manager.queue.active())
    stop_runner(home)
    assert not found()
    assert set(stored_bytes(manager.workspace.folder)) == files_before
