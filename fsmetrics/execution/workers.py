"""Our child processes, and a parent's handle on a worker. It imports little, so workers start before the engine."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from subprocess import DEVNULL, PIPE
from typing import IO, Any, cast

from fsmetrics import paths
from fsmetrics.errors import OUT_OF_MEMORY, InputError, RunFailed

_NICENESS = 10
_KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**24), "MALLOC_TRIM_THRESHOLD_": str(2**26)}
"""Or glibc hands each working array back to the system, which has to clear it again for the next."""
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def start_module(
    module: str, *arguments: str, variables: Mapping[str, str] | None = None, **streams: Any
) -> "subprocess.Popen[bytes]":
    """Start one of our modules as a process outside our group, so that Ctrl-C in a terminal doesn't reach it.

    multiprocessing won't do: spawning re-runs the caller's script, and forking a server hangs it.
    """
    environment = {**_KEEP_MEMORY, **os.environ, **ONE_THREAD, **(variables or {})}
    if not paths.IS_INSTALLED:
        environment["PYTHONPATH"] = os.pathsep.join(
            filter(None, [str(paths.ROOT), os.environ.get("PYTHONPATH")])
        )
    if sys.platform == "win32":
        apart = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
        streams["creationflags"] = apart | subprocess.BELOW_NORMAL_PRIORITY_CLASS
    command = [sys.executable, "-P", "-m", module, *arguments]
    return subprocess.Popen(command, env=environment, start_new_session=True, **streams)


def available_cores() -> int:
    """Within a container's quota."""
    from joblib import cpu_count  # it imports NumPy, which help has no need of

    return int(cpu_count())


def give_way() -> None:
    """Let pages have the processor before this process does. On Windows it was started that way."""
    if sys.platform != "win32":
        os.nice(max(0, _NICENESS - os.nice(0)))
        # Linux may share time between sessions first, and each child has a session of its own.
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(_NICENESS))


POLL_SECONDS = 0.2
_LONGEST_MESSAGE = 400
_MOST_AHEAD = 8
"""The job may turn out to be small, or cached."""
_ahead: list["Worker"] = []


class WorkerDied(Exception):
    pass


def task_failure(error: Exception) -> InputError | RunFailed:
    """What a worker sends back for an error. A task holds arrays, so the message can't quote an id or a name."""
    if isinstance(error, MemoryError):
        return RunFailed(OUT_OF_MEMORY)
    text = " ".join(str(error).split())
    text = text if len(text) <= _LONGEST_MESSAGE else f"{text[:_LONGEST_MESSAGE]}…"
    if isinstance(error, InputError):
        return InputError(text)
    remedy = "Try the back end 'sklearn'; to see where it fails, call compare_metrics in Python with jobs=1."
    if isinstance(error, OSError):
        remedy = "Check the free disk space, which compiling the kernels needs, then try again."
    cause = f"{type(error).__name__}: {text}".rstrip(".: ")
    return RunFailed(f"A task failed with {cause}. Finished tasks are kept. {remedy}")


class Worker:
    def __init__(self, *readying: str) -> None:
        """`readying` is what `compiling.get_ready_in_turn` takes, for the worker to call before its first task."""
        self.process = start_module(
            "fsmetrics.execution.worker", str(os.getpid()), *readying, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
        )
        self._orders = cast(IO[bytes], self.process.stdin)
        self._replies: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        # A reply that was cut short can raise nearly anything.
        with cast(IO[bytes], self.process.stdout) as pipe, suppress(Exception):
            while True:
                self._replies.put(pickle.load(pipe))
        self._replies.put(("died", None))

    def _send(self, order: Any) -> None:
        try:
            pickle.dump(order, self._orders, protocol=5)  # which doesn't copy arrays
            self._orders.flush()
        except (OSError, ValueError):  # a dead or closed worker is noticed by its listener
            pass
        except Exception as error:
            self._replies.put(("error", task_failure(error)))

    def call(
        self, function: Callable[..., Any], arguments: tuple[Any, ...], report: Callable[[float], None]
    ) -> Any:
        # A worker that is still compiling reads nothing, and meanwhile we must hear of any cancelling.
        threading.Thread(target=self._send, args=[(function, arguments)], daemon=True).start()
        share = 0.0
        while True:
            try:
                kind, value = self._replies.get(timeout=POLL_SECONDS)
            except Empty:
                kind, value = "progress", share
            if kind == "result":
                return value
            if kind != "progress":
                raise WorkerDied if kind == "died" else value
            report(share := value)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self._orders.close()


def start_ahead(flags: Mapping[str, list[str]]) -> None:
    """Start the workers that a command with these flags will want. Any that it doesn't take end with it."""
    jobs, backend = flags.get("--jobs", [""])[-1], flags.get("--backend", ["compiled"])[-1]
    count = int(jobs) if jobs.isdecimal() else available_cores()
    if count > 1 and "--scheduler" not in flags and backend == "compiled":
        named = ",".join(flags.get("--classifiers") or flags.get("--classifier") or ())
        with suppress(OSError):
            _ahead.extend(Worker(str(turn), named) for turn in range(min(count, _MOST_AHEAD)))


def next_worker() -> Worker:
    return _ahead.pop(0) if _ahead else Worker()
