"""A real Dask scheduler and real worker processes, on loopback."""

import json
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from fsmetrics.errors import InputError, RunFailed
from fsmetrics.execution import cluster as cluster_module
from fsmetrics.execution.executors import Cancelled
from fsmetrics.service.manager import RunManager
from fsmetrics.storage.run_file import read_run
from fsmetrics.storage.workspace import Workspace
from fsmetrics.workflows.resources import make_executor
from tests.conftest import skip_outside_ci
from tests.service.harness import (
    assert_unbroken,
    compute,
    ended,
    finish,
    result,
    start_run_command,
    study_request,
    until,
)

# Even without a dashboard, Dask answers health checks over HTTP.
LOOPBACK = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]


class Dask:
    def __init__(self, faults):
        self.faults, self.address = faults, None

    def _start(self, *arguments, **variables):
        with (self.faults.folder / "dask.txt").open("a") as log:
            variables["DASK_TEMPORARY_DIRECTORY"] = str(self.faults.folder)
            return self.faults.python("-m", "dask", *arguments, *LOOPBACK, output=log, **variables)

    def start_scheduler(self, *flags):
        """At the same address, if there was one before. It can't import fsmetrics, and must not need to."""
        file = self.faults.folder / "scheduler.json"
        file.unlink(missing_ok=True)
        port = self.address.rpartition(":")[2] if self.address else 0
        self.scheduler = self._start(
            "scheduler", f"--port={port}", f"--scheduler-file={file}", *flags, WITHOUT_FSMETRICS="1"
        )

        def address():
            with suppress(OSError, ValueError):
                return json.loads(file.read_text())["address"]

        self.address = until(address)

    def start_workers(self, count=1, *flags, **variables):
        def registered():
            return (self.faults.folder / "dask.txt").read_text().count("Registered to:")

        before = registered()
        arguments = ("worker", self.address, "--nthreads=1", "--no-nanny", *flags)
        workers = [self._start(*arguments, **variables) for _ in range(count)]
        until(lambda: registered() >= before + count)
        return workers

    def executor(self):
        return closing(make_executor(scheduler=self.address))


@pytest.fixture
def dask(faults):
    dask = Dask(faults)
    dask.start_scheduler()
    return dask


@pytest.fixture
def background():
    threads = ThreadPoolExecutor()
    yield threads.submit
    threads.shutdown(wait=False)


def test_two_workers_give_local_results_with_progress_cancel_and_a_kill(dask, faults, tmp_path, background):
    dask.start_workers(2)
    assert finish(start_run_command(faults, "--scheduler", dask.address, "--out", tmp_path / "out"))[0] == 0
    assert_unbroken(read_run(tmp_path / "out"))
    assert {pid for pid, *_ in faults.log("computed")} == {
        worker.pid for worker in faults.alive("dask worker")
    }

    with dask.executor() as executor:
        assert executor.slots == 2
        faults.plant("hold", "nb")

        def cancel_once_both_report(progress):
            if progress.share > 0 and len(faults.log("held")) == 2:
                raise Cancelled

        with pytest.raises(Cancelled):
            compute(executor, watch=cancel_once_both_report, classifiers="nb")
        until(lambda: len(faults.log("left")) == 2)
        faults.lift("hold", "nb")

        faults.plant("raise", "patience-2")
        with pytest.raises(RunFailed, match="ZeroDivisionError: planted fault"):
            compute(executor, patience=2)
        assert "planted fault" not in (faults.folder / "dask.txt").read_text()

        faults.plant("hold", "logreg")
        run = background(compute, executor)
        faults.kill(faults.held("logreg", 2)[0])
        faults.lift("hold", "logreg")
        assert_unbroken(run.result(180))
        until(lambda: executor.slots == 1)

    faults.plant("hold", "patience-4")
    command = start_run_command(faults, "--scheduler", dask.address, "--patience=4")
    (worker,) = faults.held("patience-4")
    command.kill()
    until(lambda: [worker, "patience-4"] in faults.log("left"))


def test_the_runner_copes_with_a_changing_cluster(dask, faults):
    manager = RunManager(Workspace(), scheduler=dask.address)
    manager.queue.note_server()
    run_id = manager.submit(study_request(manager))
    assert "has no workers" in ended(manager, run_id).message

    faults.plant("hold", "logreg")
    dask.start_workers()
    manager.resume(run_id)
    faults.held("logreg")
    dask.start_workers()
    assert len(set(faults.held("logreg", 2))) == 2, "a worker that joins part-way gets work"

    for process in faults.alive("-m dask"):
        faults.kill(process.pid)
    faults.lift("hold", "logreg")
    dask.start_scheduler()
    dask.start_workers()
    assert_unbroken(result(manager, run_id))
    faults.assert_nothing_computed_twice()


def test_workers_of_another_build_are_refused_even_if_they_join_later(dask, faults):
    (sound,) = dask.start_workers()
    with dask.executor() as executor:
        faults.kill(sound.pid)
        for variable, message in (
            ("OTHER_ENGINE", r"another version of fsmetrics.*engine 0123"),
            ("WITHOUT_FSMETRICS", "can't import fsmetrics"),
        ):
            (foreign,) = dask.start_workers(**{variable: "0123"})
            with pytest.raises(InputError, match=message):
                dask.executor()
            with pytest.raises(InputError, match=message):
                compute(executor)
            faults.kill(foreign.pid)
    assert not faults.searches()


def test_a_task_that_kills_workers_and_an_outage_that_lasts(faults, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")
    dask = Dask(faults)
    dask.start_scheduler()
    dask.start_workers()
    faults.plant("crash", "nb")
    with dask.executor() as executor:
        with pytest.raises(RunFailed, match="crashed its worker"):
            compute(executor, classifiers="nb")
        monkeypatch.setattr(cluster_module, "OUTAGE_SECONDS", 1)
        with pytest.raises(InputError, match="has no workers"):
            compute(executor)
        dask.scheduler.terminate()

        def message():
            with pytest.raises(InputError) as refusal:
                compute(executor)
            return str(refusal.value)

        until(lambda: "stopped answering" in message())


def test_an_unreachable_scheduler(faults):
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unserved.getsockname()[1]}"
        command = start_run_command(faults, "--scheduler", f"tcp://{address}")
        with pytest.raises(InputError, match="can't be reached"):
            make_executor(scheduler=f"nonsense://{address}")
        code, output, errors = finish(command)
    assert (code, output) == (2, "")
    assert errors.startswith(f"Error: The Dask scheduler at 'tcp://{address}' can't be reached")


def test_tls_as_the_docs_set_it_up(faults, tmp_path):
    if not shutil.which("openssl"):
        skip_outside_ci("openssl is not installed")
    certificate, key = str(tmp_path / "cluster.pem"), str(tmp_path / "cluster.key")
    request = [
        "openssl",
        "req",
        "-x509",
        "-newkey",
        "rsa:2048",
        "-nodes",
        "-days",
        "1",
        "-subj",
        "/CN=fsmetrics",
    ]
    subprocess.run([*request, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    flags = ["--protocol=tls", "--tls-ca-file", certificate, "--tls-cert", certificate, "--tls-key", key]
    dask = Dask(faults)
    dask.start_scheduler(*flags)
    dask.start_workers(1, *flags)
    assert dask.address.startswith("tls://")
    with pytest.raises(InputError, match="TLS"):
        dask.executor()
    variables = {"CA_FILE": certificate, "CLIENT__CERT": certificate, "CLIENT__KEY": key}
    variables = {f"DASK_DISTRIBUTED__COMM__TLS__{name}": value for name, value in variables.items()}
    command = start_run_command(faults, "--scheduler", dask.address, "--out", tmp_path / "out", **variables)
    assert finish(command)[0] == 0
    assert_unbroken(read_run(tmp_path / "out"))
