"""Run tasks on a Dask cluster. No other module imports Dask."""

import logging
import operator
import pickle
import threading
import time
import warnings
from contextlib import suppress
from pkgutil import resolve_name
from typing import Any
from uuid import uuid4

from dask.task_spec import Task as DaskTask
from distributed import Client, Future, KilledWorker, get_worker
from threadpoolctl import threadpool_limits

from fsmetrics import __version__
from fsmetrics.engine.tasks import ReportShare, Task, TaskResult, run_task, warm_up_for
from fsmetrics.engine.version import engine_version
from fsmetrics.errors import InputError, RunFailed, listed
from fsmetrics.execution.executors import Cancelled, crashed_repeatedly
from fsmetrics.execution.workers import POLL_SECONDS, task_failure

BUILD = f"{__version__} (engine {engine_version()})"
"""A worker computes only for a client of the same build."""
CONNECT_SECONDS = 5.0
FIRST_WORKER_SECONDS = 3.0
OUTAGE_SECONDS = 120.0
"""How long a run that is under way waits for its scheduler, or any worker, to come back."""
_ANSWER_SECONDS = 60.0
_LOOK_SECONDS = 0.5
_REPORT_SECONDS = 0.5


class Cluster:
    """Dask places tasks, and repeats those of a lost worker. This adds progress, cancelling and reconnecting."""

    is_local = False

    def __init__(self, address: str) -> None:
        # Dask logs a traceback for faults that get a plain message here, and any wide table is a "large graph".
        for name in ("distributed.client", "distributed.batched"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        warnings.filterwarnings("ignore", "Sending large graph", UserWarning)
        self.address, self.slots = address, 1
        self._shares: dict[str, float] = {}
        self._closed = threading.Event()
        self._client: Client | None = None
        self._scheduler_id: str | None = None
        self._last_usable = time.monotonic()
        try:
            self._check_start()
        except BaseException:
            self.close()
            raise
        threading.Thread(target=self._keep_in_touch, daemon=True).start()

    def run(self, task: Task, report: ReportShare, expected_seconds: float) -> TaskResult:
        # As bytes, which the scheduler passes on unread and a worker of another build never opens.
        payload = pickle.dumps(task)
        while True:
            self._check_outage()
            client = self._client
            if client is not None and client.status == "running":
                try:
                    outcome = self._attempt(client, payload, report)
                except KilledWorker:
                    raise crashed_repeatedly(task) from None
                if isinstance(outcome, Exception):
                    self._check_builds(client)
                    raise outcome
                if outcome is not None:
                    return outcome
            report(0.0)
            self._closed.wait(POLL_SECONDS)

    def close(self) -> None:
        self._closed.set()
        self._disconnect()

    def _attempt(self, client: Client, payload: bytes, report: ReportShare) -> TaskResult | Exception | None:
        """The result, the task's error, or None if the connection was lost."""
        key, ended = f"fsmetrics-{uuid4().hex}", threading.Event()
        # Named and not imported, so that the scheduler needs no fsmetrics.
        function = DaskTask(None, resolve_name, f"{__name__}:{run_on_worker.__name__}")
        try:
            future = client.submit(operator.call, function, BUILD, payload, client.id, key=key)
        except Exception:
            if client.status == "running":
                raise
            return None
        self._shares[key] = 0.0
        try:
            future.add_done_callback(lambda _: ended.set())
            while client is self._client:
                if future.done():
                    with suppress(TimeoutError):  # its worker died with the result, and Dask repeats it
                        return _outcome(future)
                self._check_outage()
                report(self._shares[key])
                ended.wait(POLL_SECONDS)
                ended.clear()
            return None
        finally:
            del self._shares[key]
            future.release()  # which is how the worker learns to stop

    def _hear_progress(self, event: tuple[float, tuple[str, float]]) -> None:
        _, (key, share) = event
        if key in self._shares:
            self._shares[key] = share

    def _check_start(self) -> None:
        try:
            client = self._connect()
            deadline = time.monotonic() + FIRST_WORKER_SECONDS
            while not (threads := self._count_threads(client)) and time.monotonic() < deadline:
                time.sleep(POLL_SECONDS)
        except Exception as error:  # Dask raises many kinds for a bad address or certificate
            raise InputError(
                f"The Dask scheduler at '{self.address}' can't be reached: {str(error).rstrip('.') or 'no answer'}. "
                "Check that it is running, its address (such as tcp://127.0.0.1:8786) and any TLS settings, "
                "or leave the scheduler out to compute on this machine."
            ) from error
        if not threads:
            raise self._no_workers()
        self._check_builds(client)

    def _check_builds(self, client: Client) -> None:
        try:
            builds = client.run(
                resolve_name, f"{__name__}:BUILD", on_error="return", callback_timeout=_ANSWER_SECONDS
            )
        except (OSError, RuntimeError):
            return  # each task checks for itself too
        remedy = (
            f"Install fsmetrics {__version__} there, with this machine's library versions, and restart them."
        )
        if lacking := [worker for worker, build in builds.items() if isinstance(build, ImportError)]:
            raise InputError(f"These Dask workers can't import fsmetrics: {listed(lacking, 3)}. {remedy}")
        if others := {
            worker: build for worker, build in builds.items() if isinstance(build, str) and build != BUILD
        }:
            raise InputError(
                f"These Dask workers have another version of fsmetrics: {listed(others, 3)}. "
                f"They have {listed(sorted(set(others.values())), 3)}, and this machine has '{BUILD}'. {remedy}"
            )

    def _check_outage(self) -> None:
        if self._closed.is_set():
            raise Cancelled
        if time.monotonic() - self._last_usable > OUTAGE_SECONDS:
            if self._client is not None:
                raise self._no_workers()
            raise InputError(
                f"The Dask scheduler at '{self.address}' stopped answering. "
                "Start it and its workers again, then resume the run. Finished tasks are kept."
            )

    def _no_workers(self) -> InputError:
        return InputError(
            f"The Dask scheduler at '{self.address}' has no workers. "
            f"Start some with 'dask worker {self.address} --nthreads 1', then try again."
        )

    def _keep_in_touch(self) -> None:
        while not self._closed.wait(_LOOK_SECONDS):
            try:
                self._count_threads(self._client or self._connect())
            except Exception:
                self._disconnect()
        self._disconnect()  # it may have connected while it was being closed

    def _connect(self) -> Client:
        client = Client(self.address, timeout=CONNECT_SECONDS, set_as_default=False)
        self._client, self._scheduler_id = client, None
        client.subscribe_topic(client.id, self._hear_progress)
        return client

    def _count_threads(self, client: Client) -> int:
        """Raises if the scheduler is gone, or is a new one that knows nothing of our tasks."""
        scheduler: Any = client.scheduler
        identity = client.sync(scheduler.identity, n_workers=0, callback_timeout=_ANSWER_SECONDS)
        if self._scheduler_id not in (None, identity["id"]):
            raise ConnectionResetError
        self._scheduler_id = identity["id"]
        if threads := identity["total_threads"]:
            self.slots, self._last_usable = threads, time.monotonic()
        return threads

    def _disconnect(self) -> None:
        client, self._client = self._client, None
        if client is not None:
            with suppress(Exception):
                client.close(timeout=CONNECT_SECONDS)


def _outcome(future: Future) -> TaskResult | Exception | None:
    try:
        return future.result(timeout=_ANSWER_SECONDS)
    except (KilledWorker, TimeoutError):
        raise
    except Exception as error:
        return task_failure(error) if future.status == "error" else None


def run_on_worker(build: str, payload: bytes, topic: str) -> TaskResult | Exception:
    """An error is returned and not raised, since Dask would log its text and the task's arguments."""
    if build != BUILD:
        return RunFailed("A Dask worker has another version of fsmetrics. Restart it with this one.")
    worker = get_worker()
    key, reported = worker.get_current_task(), 0.0

    def report(share: float) -> None:
        nonlocal reported
        # Dask can't stop a running task. It only marks one that no client wants any more.
        state = worker.state.tasks.get(key)
        if state is None or state.state == "cancelled":
            raise Cancelled
        if time.monotonic() - reported > _REPORT_SECONDS:
            reported = time.monotonic()
            worker.log_event(topic, (key, float(share)))

    try:
        task = pickle.loads(payload)
        warm_up_for(task)
        threadpool_limits(1)  # for good, since undoing it would reach tasks on the worker's other threads
        return run_task(task, report)
    except Exception as error:
        return task_failure(error)
