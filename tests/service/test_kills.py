"""Kill each process in turn. The run must resume, repeat nothing that was finished, and leave nothing behind."""

import signal
import sys

import pytest

from fsmetrics.service.runner_control import ensure_runner, is_running
from fsmetrics.storage.workspace import Entry
from tests.service.harness import (
    assert_unbroken,
    ended,
    finish,
    result,
    start_run_command,
    study_request,
    until,
)

SERVER = """
import sys, time
from fsmetrics.service.manager import RunManager
from fsmetrics.storage.workspace import Workspace
manager = RunManager(Workspace())
manager.queue.note_server()
manager.resume(sys.argv[1])
time.sleep(600)
"""


def assert_clean_end(manager, faults, run_id):
    assert_unbroken(result(manager, run_id))
    faults.assert_all_end()
    faults.assert_nothing_computed_twice()
    assert not list(manager.workspace.home.rglob(".draft-*"))
    assert not manager.workspace.partial_path(run_id).exists()


def submit_from_a_server(manager, faults):
    request = study_request(manager)
    entry = Entry.new("run", "study", request)
    manager.workspace.save_entry(entry)
    return faults.python("-c", SERVER, entry.id), entry.id


def test_a_run_outlives_its_server(manager, faults):
    faults.plant("hold", "logreg")
    server, run_id = submit_from_a_server(manager, faults)
    faults.held("logreg")
    server.kill()  # and left unreaped, as a careless parent would
    faults.lift("hold", "logreg")
    assert_clean_end(manager, faults, run_id)


def test_an_idle_runner_warms_up_and_stays_only_while_a_server_lives(manager, faults, home):
    server, run_id = submit_from_a_server(manager, faults)
    until(lambda: {name for _, name in faults.log("warmed")} >= {"nb", "logreg", "svm", "rf"})
    assert manager.status(run_id).state == "finished" and is_running(home)
    server.kill()
    faults.assert_all_end()


def test_the_server_and_the_runner_are_killed_together(manager, faults, home):
    faults.plant("hold", "logreg")
    server, run_id = submit_from_a_server(manager, faults)
    faults.held("logreg")
    faults.kill(server.pid)
    for runner in faults.alive("service.runner"):
        runner.kill()
    faults.assert_all_end()
    faults.lift("hold", "logreg")
    until(lambda: not is_running(home))  # a killed process is a zombie before its last thread drops the lock
    ensure_runner(home)
    assert_clean_end(manager, faults, run_id)


def test_the_runner_is_killed_at_every_stage_of_one_run(manager, faults):
    points = ("nb", "logreg", "intervals", "result.zip")
    for point in points:
        faults.plant("hold", point)
    run_id = manager.submit(study_request(manager))
    for point in points:
        faults.held(point)
        doomed = faults.alive()
        for runner in faults.alive("service.runner"):
            runner.kill()
        until(lambda doomed=doomed: not set(doomed) & set(faults.alive()))
        faults.lift("hold", point)
    assert_clean_end(manager, faults, run_id)


def test_a_worker_is_killed(manager, faults, monkeypatch):
    monkeypatch.setenv("FSMETRICS_JOBS", "2")
    faults.plant("hold", "logreg")
    run_id = manager.submit(study_request(manager))
    faults.kill(faults.held("logreg", 2)[0])
    faults.lift("hold", "logreg")
    assert_clean_end(manager, faults, run_id)


@pytest.mark.parametrize(
    ("fault", "message"), [("crash", "crashed its worker"), ("raise", "ZeroDivisionError: planted fault.")]
)
def test_a_task_that_always_fails_takes_only_its_own_run(manager, faults, fault, message):
    faults.plant(fault, "patience-2")
    doomed, sound = (manager.submit(study_request(manager, patience=patience)) for patience in (2, 3))
    status = ended(manager, doomed)
    assert status.state == "failed" and message in status.message
    assert_clean_end(manager, faults, sound)


def test_a_run_that_always_ends_the_runner_takes_only_itself(manager, faults):
    faults.plant("crash", "intervals-seed-1")
    faults.plant("hold", "intervals-seed-0")  # the sound run stays unfinished through every crash
    doomed = manager.submit(study_request(manager, classifiers="nb", seed=1))
    sound = manager.submit(study_request(manager, classifiers="nb"))
    status = ended(manager, doomed)
    assert status.state == "failed" and "background process ended" in status.message
    faults.lift("hold", "intervals-seed-0")
    assert_unbroken(result(manager, sound), classifiers="nb")


def test_the_command_is_killed_at_every_stage_of_one_run(manager, faults):
    for point, count in (("logreg", 2), ("result.zip", 1)):
        faults.plant("hold", point)
        command = start_run_command(faults, "--jobs=2")
        faults.held(point, count)
        command.kill()
        faults.assert_all_end()
        faults.lift("hold", point)
    assert list(manager.workspace.home.rglob(".draft-*"))
    assert finish(start_run_command(faults, "--jobs=2"))[0] == 0
    assert_clean_end(manager, faults, manager.listing()[0][0].id)


@pytest.mark.skipif(sys.platform == "win32", reason="Ctrl-C can't be sent to one process")
@pytest.mark.parametrize(("point", "jobs"), [("logreg", 1), ("logreg", 2), ("result.zip", 1)])
def test_ctrl_c_ends_the_command_quietly(manager, faults, point, jobs):
    faults.plant("hold", point)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a child inherits "ignore"
    try:
        command = start_run_command(faults, f"--jobs={jobs}")
    finally:
        signal.signal(signal.SIGINT, previous)
    faults.held(point)
    command.send_signal(signal.SIGINT)
    assert finish(command)[0] == 130
    faults.assert_all_end()
    assert not manager.listing() and not list(manager.workspace.home.rglob(".draft-*"))
